package worktree

import (
	"context"
	"slices"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// Scan is one comparison of the worktree with the snapshot, with the author of each change.
type Scan struct {
	*comparer
	// first is nil in a plain folder.
	first *comparison
	// othersOpen has the files in which other sessions' open work still stands.
	othersOpen []string
	// claimFailed is why a claim could not be recorded. Inspect reports it.
	claimFailed error
}

// Scan compares the worktree with the snapshot. The caller closes the scan.
func (p *Phase) Scan(ctx context.Context, boundary Boundary) (*Scan, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	c, err := newComparer(p, boundary)
	if err != nil {
		return nil, err
	}
	s := &Scan{comparer: c}
	if !p.SeesChanges() {
		return s, nil
	}
	if s.first, err = c.compare(ctx, nil); err != nil {
		return nil, err
	}
	if c.session == nil {
		return s, nil
	}
	s.othersOpen = c.session.othersOpen(ctx, s.first)
	err = c.session.noteCommits(ctx, s.first)
	// With no witness, it takes an inspection to say that the turn was not interrupted.
	if err == nil && c.witness != nil {
		err = s.first.rememberAuthors()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Peek returns the changes since the phase began that are or may be the agent's. Unlike Scan it settles
// no author, so it can be asked while a tool runs.
func (p *Phase) Peek(ctx context.Context) ([]change.File, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	c, err := newComparer(p, Boundary{})
	if err != nil {
		return nil, err
	}
	compared, err := c.compare(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer compared.Close()
	return slices.DeleteFunc(filesOf(compared.Diff), func(file change.File) bool {
		isUntouched := file.Open && compared.Find(file.Path).InTurn == nil
		return file.Incidental || isUntouched || file.Author != change.Agent && file.Author != change.Unknown
	}), nil
}

// Close ends the use of the repositories.
func (s *Scan) Close() {
	if s.first != nil {
		s.first.Close()
	}
}

// Phase returns the phase that was scanned.
func (s *Scan) Phase() *Phase { return s.phase }

// Claim makes the agent the author of those of the paths whose author is unknown or somebody else.
// The paths are clean and have slashes.
func (s *Scan) Claim(paths []string) {
	if s.first == nil {
		return
	}
	s.phase.mutex.Lock()
	defer s.phase.mutex.Unlock()
	claimed := false
	for _, path := range paths {
		claimed = s.first.claim(path) || claimed
	}
	if claimed {
		s.claimFailed = s.first.rememberAuthors()
	}
}

// Set returns the change as the gates see it. It is nil in a plain folder.
func (s *Scan) Set() change.Set {
	if s.first == nil {
		return nil
	}
	unpassed := s.othersOpen
	if s.session != nil {
		unpassed = slices.Concat(unpassed, s.session.OthersAtWork)
	}
	return changeSet{s.first.Reader(), s.first, unpassed}
}

// Changed returns the files that the agent has changed, open work included.
func (s *Scan) Changed() []string {
	return s.paths(func(changed *scan.Change) bool { return s.first.blames(changed) })
}

// ChangedInTurn returns the files that the agent has changed since the phase began.
func (s *Scan) ChangedInTurn() []string {
	return s.paths(func(changed *scan.Change) bool {
		if changed.Open {
			changed = changed.InTurn
		}
		return changed != nil && s.first.blames(changed)
	})
}

func (s *Scan) paths(wanted func(*scan.Change) bool) []string {
	paths := []string{}
	if s.first == nil {
		return paths
	}
	for _, changed := range s.first.Changes() {
		if wanted(changed) {
			paths = append(paths, changed.Path)
		}
	}
	return paths
}

// Violations returns what the boundary forbids. It reverts nothing.
func (s *Scan) Violations() []Violation {
	e := newEnforcement(s.comparer, s.first)
	if s.first != nil {
		e.addBreaches(s.first)
	}
	return e.violations()
}

// Fingerprint returns a text that stays the same for as long as the worktree, the index and HEAD do.
// It is empty in a plain folder.
func (s *Scan) Fingerprint(ctx context.Context) string {
	if s.first == nil {
		return ""
	}
	return s.first.Fingerprint(ctx)
}

// EnvFiles returns the absolute paths of the worktree's .env files, apart from those of dependencies.
func (s *Scan) EnvFiles() []string {
	if s.first == nil {
		return nil
	}
	return s.first.Now.EnvFiles()
}
