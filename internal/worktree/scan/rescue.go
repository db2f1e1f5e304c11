package scan

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Loss is uncommitted work that is gone from the worktree, and of which the store keeps a copy.
type Loss struct {
	Path, Kept string
	// Staged is set for work that only the index had.
	Staged bool
	// Earlier is set if the work went in an earlier phase, which ended without a verdict that said so.
	Earlier bool
	// SetAside is set for what a revert took out of the worktree before its process was killed.
	SetAside bool
	// ID is the blob id of the content.
	ID string
}

// Rescue copies the uncommitted work that is gone to where it outlives the snapshot. It returns
// that work, and what earlier phases rescued without anyone being told. The caller tells the person.
func (d *Diff) Rescue(ctx context.Context) ([]Loss, error) {
	s := d.snapshot
	if s.inMemory != nil {
		return nil, nil
	}
	told, err := s.readRescued()
	if err != nil {
		return nil, err
	}
	untold, records := s.readUntold()
	for _, loss := range untold {
		// This very phase may have been killed, and rescued by a later one.
		told = append(slices.DeleteFunc(told, func(known Loss) bool { return known.Kept == loss.Kept }), loss)
	}
	gone, fresh, err := d.keepWiped(ctx, told)
	if len(fresh) > 0 || len(untold) > 0 {
		err = errors.Join(err, s.write(rescuedFile, slices.Concat(told, fresh)))
	}
	for i := 0; i < len(records) && err == nil; i++ {
		_ = os.Remove(records[i]) // One that stays is told twice.
	}
	// A read-only store can still be checked against, as long as nothing needs keeping.
	if marked := s.write(judgedFile, true); len(gone) > 0 {
		err = errors.Join(err, marked)
	}
	if err == nil {
		s.store.forgetKill(s.Token)
	}
	for _, loss := range told {
		if loss.Earlier && !slices.Contains(gone, loss) {
			gone = append(gone, loss)
		}
	}
	return gone, err
}

func (s *Snapshot) readRescued() (losses []Loss, err error) {
	if err = s.read(rescuedFile, &losses); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return losses, err
}

// keepWiped returns all the work that is gone, and the part of it that had no copy among known.
func (d *Diff) keepWiped(ctx context.Context, known []Loss) (gone, fresh []Loss, err error) {
	wiped, err := d.wipedWork(ctx)
	if err != nil {
		return nil, nil, err
	}
	copies := map[[2]string]Loss{}
	for _, loss := range known {
		copies[[2]string{loss.Path, loss.ID}] = loss
	}
	keep := keeper{store: d.snapshot.store}
	for _, w := range wiped {
		loss, kept := copies[[2]string{w.path, w.id}]
		if _, notThere := lstat(loss.Kept); !kept || notThere != nil {
			loss = Loss{Path: w.path, Staged: w.staged, ID: w.id}
			if loss.Kept, err = keep.write(w.path, w.write); err != nil {
				return gone, fresh, fmt.Errorf("keep the uncommitted %s, which is gone from the worktree: %w", w.path, err)
			}
			fresh = append(fresh, loss)
		}
		gone = append(gone, loss)
	}
	return gone, fresh, nil
}

// rescueUntold is Rescue for a phase that ends without a verdict. The worktree's next verdict tells of it.
func (s *Snapshot) rescueUntold(ctx context.Context) error {
	if s.inMemory != nil || s.Blind {
		return nil
	}
	if err := s.recoverRevert(); err != nil {
		return err
	}
	// Most phases touch no uncommitted work, which the manifest alone can tell.
	if err := s.loadManifest(); err != nil || len(s.touchedWork(ctx)) == 0 {
		return nil //nolint:nilerr // A snapshot that is damaged or released has nothing to give.
	}
	diff, err := s.Diff(ctx, Guard{})
	if err != nil {
		return s.keepTouched(ctx)
	}
	told, err := s.readRescued()
	if err != nil {
		return err
	}
	_, fresh, err := diff.keepWiped(ctx, told)
	return errors.Join(err, s.writeUntold(fresh), s.write(rescuedFile, slices.Concat(told, fresh)))
}

// keepTouched keeps all uncommitted work that has changed, for a repository that can no longer be read.
func (s *Snapshot) keepTouched(ctx context.Context) (err error) {
	keep := keeper{store: s.store}
	var losses []Loss
	for _, w := range s.touchedWork(ctx) {
		kept, failed := keep.write(w.path, w.write)
		if err = errors.Join(err, failed); failed == nil {
			losses = append(losses, Loss{Path: w.path, Kept: kept, ID: w.id})
		}
	}
	return errors.Join(err, s.writeUntold(losses))
}

func (s *Snapshot) writeUntold(losses []Loss) error {
	if len(losses) == 0 {
		return nil
	}
	return writeGob(filepath.Join(s.worktreeFile(untoldFolder), rand.Text()), losses)
}

// readUntold returns the losses that no verdict has told of, and the files that record them.
func (s *Snapshot) readUntold() (losses []Loss, records []string) {
	entries, _ := os.ReadDir(s.worktreeFile(untoldFolder))
	for _, entry := range entries {
		var recorded []Loss
		name := filepath.Join(s.worktreeFile(untoldFolder), entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || readGob(name, &recorded) != nil {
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
