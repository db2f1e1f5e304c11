package restore

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// What says what sort of thing was lost.
type What int

const (
	// Uncommitted is content of a watched file that no commit had.
	Uncommitted What = iota
	// Staged is content that only the index had.
	Staged
	// Stashed is content of a stash that was dropped.
	Stashed
	// Ignored is a file or a folder that git ignores.
	Ignored
	// TooLarge is a file that no snapshot copies.
	TooLarge
	// Rewritten is an earlier content of a file that has too many copies to get another.
	Rewritten
	// SetAside is what a revert took out of the worktree before its process was killed.
	SetAside
)

// Loss is something that was there when a phase began, and is gone.
type Loss struct {
	Path string
	What What
	// Kept is where its copy lies. It is empty if there is none.
	Kept string
	// Earlier is set if it went in an earlier phase, which ended without a verdict that said so.
	Earlier bool
	// ID is the blob id of the content, if that is known.
	ID string
	// Stash is set for what was stashed.
	Stash gitrepo.Move
}

const (
	// These are a snapshot's records.
	rescuedRecord = "rescued"
	judgedRecord  = "judged"
	// Each of a worktree's records whose name starts so has losses that no verdict has told of.
	untoldPrefix = "untold-"
)

// Rescuer copies the work that a phase has wiped to where it outlives the snapshot.
type Rescuer struct {
	snapshot *scan.Snapshot
	// seen has the stamps of the touched files as of this process's last rescue. It is nil before the first.
	seen map[string]disk.Stamp
}

// NewRescuer returns the rescuer of a snapshot.
func NewRescuer(snapshot *scan.Snapshot) *Rescuer { return &Rescuer{snapshot: snapshot} }

// HasJudged reports whether Rescue has ever run for the snapshot.
func (r *Rescuer) HasJudged() bool { return r.snapshot.Records.Entry.Has(judgedRecord) }

// Rescue returns what is gone, and what earlier phases lost without anyone being told. The caller tells the person.
func (r *Rescuer) Rescue(ctx context.Context, diff *scan.Diff, others Others) ([]Loss, error) {
	s := r.snapshot
	if s.Records.InMemory() {
		return nil, nil
	}
	var told []Loss
	if err := s.Records.ReadIfThere(rescuedRecord, &told); err != nil {
		return nil, err
	}
	untold, records := readUntold(s)
	for _, loss := range untold {
		// This very phase may have been killed, and rescued by a later one.
		told = append(slices.DeleteFunc(told, loss.isSame), loss)
	}
	found := &finder{diff: diff, others: others}
	gone, fresh, err := r.keepWiped(ctx, found, told)
	if len(fresh) > 0 || len(untold) > 0 {
		err = errors.Join(err, s.Records.Write(rescuedRecord, slices.Concat(told, fresh)))
	}
	if err == nil {
		for _, name := range records {
			_ = s.Shared().Delete(name) // One that stays is told twice.
		}
		r.seen = touchedStamps(ctx, s)
	}
	// A read-only state folder can still be checked against.
	_ = s.Records.Write(judgedRecord, true)
	noteWriters(ctx, diff, found.movedWork)
	for _, loss := range told {
		if loss.Earlier && !slices.ContainsFunc(gone, loss.isSame) {
			gone = append(gone, loss)
		}
	}
	return gone, err
}

func (l Loss) isSame(other Loss) bool {
	return l.Path == other.Path && l.ID == other.ID && l.Kept == other.Kept
}

// keepWiped returns all that is gone, and the part of it that was not among known.
func (r *Rescuer) keepWiped(ctx context.Context, found *finder, known []Loss) (gone, fresh []Loss, err error) {
	wiped, err := found.wipedWork(ctx)
	if err != nil {
		return nil, nil, err
	}
	gone, err = keepAll(r.snapshot, wiped)
	earlier := map[[3]string]Loss{}
	for _, loss := range known {
		earlier[[3]string{loss.Path, loss.ID, loss.Kept}] = loss
	}
	for i, loss := range gone {
		if same, isKnown := earlier[[3]string{loss.Path, loss.ID, loss.Kept}]; isKnown {
			gone[i] = same
		} else {
			fresh = append(fresh, loss)
		}
	}
	return gone, fresh, err
}

// touchedStamps returns the stamps of the uncommitted files that have changed, and of the stash if it has.
func touchedStamps(ctx context.Context, s *scan.Snapshot) map[string]disk.Stamp {
	stamps := map[string]disk.Stamp{}
	m, err := s.LoadOutline()
	if err != nil {
		return stamps // A snapshot that is damaged or released has nothing to give.
	}
	for _, w := range touchedWork(ctx, s, m) {
		stamps[w.Path], _ = disk.Lstat(m.Abs(w.Path))
	}
	for _, repo := range m.Repos {
		if len(repo.Past.Stashes) > 0 && !slices.Equal(repo.Past.Stashes, repo.Stashes()) {
			stamps[repo.StashFile()], _ = disk.Lstat(repo.StashFile())
		}
	}
	return stamps
}

// Comparer compares the worktree with the snapshot. Its caller closes the diff.
type Comparer func(context.Context) (*scan.Diff, Others, error)

// RescueUntold is Rescue for a phase that ends without a verdict. The worktree's next verdict tells of it.
// It compares only if uncommitted work was touched after the last Rescue, which in most phases none is.
func (r *Rescuer) RescueUntold(ctx context.Context, compare Comparer) error {
	s := r.snapshot
	if s.Records.InMemory() || s.Blind {
		return nil
	}
	touched := touchedStamps(ctx, s)
	if len(touched) == 0 || maps.Equal(touched, r.seen) {
		return nil
	}
	diff, others, err := compare(ctx)
	if err != nil {
		return r.keepTouched(ctx)
	}
	defer diff.Close()
	var told []Loss
	if err := s.Records.ReadIfThere(rescuedRecord, &told); err != nil {
		return err
	}
	_, fresh, err := r.keepWiped(ctx, &finder{diff: diff, others: others}, told)
	return errors.Join(err, writeUntold(s, fresh), s.Records.Write(rescuedRecord, slices.Concat(told, fresh)))
}

// keepTouched keeps all uncommitted work that has changed, for a repository that can no longer be read.
func (r *Rescuer) keepTouched(ctx context.Context) error {
	m, err := r.snapshot.LoadOutline()
	if err != nil {
		return err
	}
	losses, err := keepAll(r.snapshot, touchedWork(ctx, r.snapshot, m))
	return errors.Join(err, writeUntold(r.snapshot, losses))
}

// Retell has the worktree's next verdict tell of all that was rescued so far. A process that was killed
// may have died between rescuing work and printing where it is.
func (r *Rescuer) Retell() error {
	var told []Loss
	_ = r.snapshot.Records.Read(rescuedRecord, &told) // Most snapshots have no such record.
	told = slices.DeleteFunc(told, func(loss Loss) bool { return loss.Kept != "" && !disk.Exists(loss.Kept) })
	return writeUntold(r.snapshot, told)
}

func writeUntold(s *scan.Snapshot, losses []Loss) error {
	if len(losses) == 0 {
		return nil
	}
	return s.Shared().Write(untoldPrefix+rand.Text(), losses)
}

// readUntold returns the losses that no verdict has told of, and the names of their records.
func readUntold(s *scan.Snapshot) (losses []Loss, records []string) {
	for _, name := range s.Shared().Names(untoldPrefix) {
		var recorded []Loss
		if s.Shared().Read(name, &recorded) != nil {
			continue
		}
		for _, loss := range recorded {
			loss.Earlier = true
			losses = append(losses, loss)
		}
		records = append(records, name)
	}
	return losses, records
}
