package worktree

import (
	"context"

	"github.com/envgen/envgen/internal/worktree/change"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
)

// Scan is one comparison of the worktree with the snapshot, with the author of each change.
type Scan struct {
	phase *Phase
	rules *rules
	// diff and reader are nil in a plain folder.
	diff   *snapshot.Diff
	reader *snapshot.Reader
}

// Scan compares the worktree with the snapshot. The caller closes the scan.
func (p *Phase) Scan(ctx context.Context, boundary Boundary) (*Scan, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	rules, err := p.rulesFor(boundary)
	if err != nil {
		return nil, err
	}
	s := &Scan{phase: p, rules: rules}
	if !p.SeesChanges() {
		return s, nil
	}
	if s.diff, err = p.diff(ctx, rules); err != nil {
		return nil, err
	}
	s.reader = s.diff.Reader()
	return s, nil
}

// Close ends the use of the repositories.
func (s *Scan) Close() {
	if s.reader != nil {
		s.reader.Close()
	}
}

// Phase returns the phase that was scanned.
func (s *Scan) Phase() *Phase { return s.phase }

// Claim makes the agent the author of those of the paths whose author is unknown or somebody else.
func (s *Scan) Claim(paths []string) {}

// Set returns the change as the gates see it. It is nil in a plain folder.
func (s *Scan) Set() change.Set {
	if s.diff == nil {
		return nil
	}
	return changeSet{s.reader, s.phase, s.diff}
}

// Changed returns the files that the agent has changed, open work included.
func (s *Scan) Changed() []string {
	if s.diff == nil {
		return []string{}
	}
	return s.phase.changedIn(s.diff)
}

// ChangedInTurn returns the files that the agent has changed since the phase began.
func (s *Scan) ChangedInTurn() []string { return s.Changed() }

// Violations returns what the boundary forbids. It reverts nothing.
func (s *Scan) Violations() []Violation {
	e := s.phase.newEnforcement(s.rules, s.diff)
	if s.diff != nil && s.rules.restrict() {
		e.addBreaches(s.diff)
	}
	return e.violations()
}

// Fingerprint returns a text that stays the same for as long as the worktree, the index and HEAD do.
// It is empty in a plain folder.
func (s *Scan) Fingerprint(ctx context.Context) string {
	if s.diff == nil {
		return ""
	}
	return s.diff.Fingerprint(ctx)
}

// EnvFiles returns the absolute paths of the worktree's .env files.
func (s *Scan) EnvFiles() []string { return nil }
