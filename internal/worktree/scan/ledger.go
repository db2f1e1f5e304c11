package scan

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/envgen/envgen/internal/worktree/change"
)

// ledger holds the states of files that envgen, not the agent, brought about.
type ledger map[string]ledgerEntry

type ledgerEntry struct {
	Stamp stamp
	// ID is the content's, if it could be read. IDs has the earlier ones too, with "" for a deletion.
	ID  string
	IDs []string
	// Restored marks the work of a revert that a comparison would not recognise. Any other entry is a gate's.
	Restored bool
}

func (s *Snapshot) readLedger() (ledger, error) {
	entries := ledger{}
	if err := s.read(ledgerFile, &entries); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return entries, nil
}

func (l ledger) record(ctx context.Context, s *Snapshot, path string, now stamp, restored bool) {
	entry := ledgerEntry{Stamp: now, IDs: l[path].IDs, Restored: restored}
	if now.Size <= MaxCopy {
		entry.ID = s.contentID(ctx, path, now)
	}
	if (entry.ID != "" || !now.Exists) && !slices.Contains(entry.IDs, entry.ID) {
		entry.IDs = append(entry.IDs, entry.ID)
	}
	l[path] = entry
}

func (e ledgerEntry) describes(ctx context.Context, s *Snapshot, changed Change) bool {
	was, now := e.Stamp, changed.now
	switch {
	case !was.hasContent():
		return was.Exists == now.Exists && was.Mode.Type() == now.Mode.Type()
	case e.ID == "":
		return was == now
	}
	return was.Size == now.Size && was.gitMode() == now.gitMode() && s.contentID(ctx, changed.Path, now) == e.ID
}

// While gates run, the snapshot has a record that says so, and a pulse keeps its time fresh. After a
// kill, the record's time says when the gates were last known to run.
const (
	pulse = 10 * time.Millisecond
	// pulseSlack covers the time from the last pulse to the kill.
	pulseSlack = pulse + 5*time.Millisecond
)

// GateRun is a run of gates that may write to the worktree.
type GateRun struct {
	before *Diff
	// agents has the paths that were the agent's before the gates. They stay the agent's, so that
	// a formatter cannot take an unclaimed edit out of sight.
	agents        []string
	stop, stopped chan struct{}
}

// StartGates notes that gates are about to run on the change. The caller must call Finish.
func (d *Diff) StartGates() *GateRun {
	s := d.snapshot
	run := &GateRun{before: d, stop: make(chan struct{}), stopped: make(chan struct{})}
	for _, changed := range d.Changes {
		if changed.Author == change.Agent {
			run.agents = append(run.agents, changed.Path)
		}
	}
	// Without the record, as in a read-only store, what a killed gate wrote counts as the agent's.
	recorded := s.inMemory == nil && s.write(gatesFile, run.agents) == nil
	s.gatesRunning = true
	go func() {
		defer close(run.stopped)
		for ticks := time.Tick(pulse); recorded; {
			select {
			case now := <-ticks:
				recorded = os.Chtimes(s.file(gatesFile), now, now) == nil
			case <-run.stop:
				return
			}
		}
	}()
	return run
}

// Finish marks what has changed since StartGates as the work of the gates, in the diff that compare
// returns and in all later ones.
func (g *GateRun) Finish(ctx context.Context, compare func() (*Diff, error)) (*Diff, error) {
	s := g.before.snapshot
	after, err := compare()
	close(g.stop)
	<-g.stopped
	if s.gatesRunning = false; err != nil {
		return nil, err
	}
	// A gate that changes the ignore rules brings to light files that it did not write.
	return after, after.creditGates(ctx, g.agents, func(changed *Change) bool { return !g.before.ignoredNew.has(changed.Path) })
}

// creditKilledGates deals with the record of gates whose process died while they ran.
func (d *Diff) creditKilledGates(ctx context.Context) error {
	s := d.snapshot
	record, err := lstat(s.file(gatesFile))
	var agents []string
	if err != nil || s.gatesRunning || s.read(gatesFile, &agents) != nil {
		return nil //nolint:nilerr // There is no record, or none to go by.
	}
	return d.creditGates(ctx, agents, func(changed *Change) bool {
		return d.Written(changed).Before(time.Unix(0, record.written()).Add(pulseSlack))
	})
}

func (d *Diff) creditGates(ctx context.Context, agents []string, byGate func(*Change) bool) error {
	s := d.snapshot
	entries, err := s.readLedger()
	if err != nil {
		return err
	}
	credited := false
	for i := range d.Changes {
		changed := &d.Changes[i]
		if _, wasAgents := slices.BinarySearch(agents, changed.Path); !wasAgents && changed.How != "" && changed.Author == change.Agent && byGate(changed) {
			entries.record(ctx, s, changed.Path, changed.now, false)
			changed.Author, credited = change.GateCommand, true
		}
	}
	if credited {
		err = s.write(ledgerFile, entries)
	}
	if err == nil && s.inMemory == nil {
		_ = os.Remove(s.file(gatesFile)) // A read-only store has none.
	}
	return err
}

// Written returns when a file was changed. For one that is gone, it is when its folder last changed,
// which may have been later.
func (d *Diff) Written(changed *Change) time.Time {
	st := changed.now
	for path := changed.Path; !st.Exists && path != ""; {
		path = parent(path)
		st, _ = lstat(d.snapshot.abs(path))
	}
	return time.Unix(0, st.written())
}

// Undid reports whether the gates threw away one of the changes from before them: the file is as
// it was when the phase began, or a checkout has replaced it.
func (d *Diff) Undid(ctx context.Context, earlier *Change) bool {
	now := d.Find(earlier.Path)
	if now == nil || now.How == "" || now.Author == change.OthersCommits || now.Author == change.Unknown {
		return true
	}
	return now.then != nil && now.now.Size != earlier.now.Size && now.then.Index.HasContent() &&
		d.snapshot.contentID(ctx, now.Path, now.now) == now.then.Index.ID
}
