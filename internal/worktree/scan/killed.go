package scan

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// A process can be killed before it has told anyone what it kept, or what its agent wiped. This
// file makes sure that the worktree's next verdict tells of both.

// noteStep adds a step of a revert to the journal, before the step is taken. A step is a path in the
// worktree and the place where that file is set aside, each ended by NUL. A step without a place
// names a temporary file. A revert goes ahead even if the journal cannot be written.
func (s *Snapshot) noteStep(path, kept string) {
	if s.journal == nil && s.inMemory == nil {
		s.journal, _ = os.OpenFile(s.file(journalFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if s.journal != nil {
		_, _ = s.journal.WriteString(path + "\x00" + kept + "\x00")
	}
}

// RevertsTold says that the caller has the outcomes of all reverts, and will tell the person.
func (s *Snapshot) RevertsTold() {
	if s.journal != nil {
		_ = errors.Join(s.journal.Close(), os.Remove(s.file(journalFile))) // A journal that stays is told of twice.
		s.journal = nil
	}
}

// recoverRevert clears up after a revert whose process was killed.
func (s *Snapshot) recoverRevert() error {
	text, err := os.ReadFile(s.file(journalFile))
	if err != nil || s.journal != nil {
		return nil //nolint:nilerr // There is no journal, or it is this process's own.
	}
	var losses []Loss
	for fields := strings.Split(string(text), "\x00"); len(fields) > 2; fields = fields[2:] {
		path, kept := fields[0], fields[1]
		if _, err := lstat(kept); err == nil {
			losses = append(losses, Loss{Path: path, Kept: kept, SetAside: true})
		} else if kept == "" && strings.HasPrefix(base(path), tempPrefix) && filepath.IsLocal(path) {
			_ = os.Remove(s.abs(path)) // Most have been renamed into place.
		}
	}
	if err := s.writeUntold(losses); err != nil {
		return err
	}
	return os.Remove(s.file(journalFile))
}

// rescueKilled rescues the work that is gone in the phases whose process died. What it cannot
// rescue waits for the next snapshot.
func (st Store) rescueKilled(ctx context.Context, backend gitrepo.Backend) {
	for _, token := range st.closeKilled() {
		if s, err := st.openAnywhere(token, backend); err == nil && !s.has(endedFile) {
			// The process may have died between rescuing work and printing where it is.
			told, _ := s.readRescued()
			told = slices.DeleteFunc(told, func(loss Loss) bool { _, err := lstat(loss.Kept); return err != nil })
			if errors.Join(s.rescueUntold(ctx), s.writeUntold(told)) != nil {
				continue
			}
		}
		st.forgetKill(token)
	}
}

// forgetKill notes that a killed phase has been dealt with.
func (st Store) forgetKill(token string) {
	_ = os.Remove(st.presenceFile(token) + killedSuffix) // Most phases were not killed.
}
