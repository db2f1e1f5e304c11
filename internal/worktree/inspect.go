package worktree

import (
	"context"
	"errors"

	"github.com/envgen/envgen/internal/worktree/change"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
)

// Inspection is what one look at the worktree found, apart from the gates' own results.
type Inspection struct {
	Violations []Violation
	Warnings   []Warning
	// Undone has the agent's changed paths that a gate's command put back as they were before the phase.
	Undone []string
	// Changes has the changes of all authors, as they stand after the gates and the reverts.
	Changes []change.File
	// Fingerprint is what Scan.Fingerprint gives for as long as the worktree stays as it was judged.
	Fingerprint string
	// Content is what the function Content gives for as long as the files stay as they were judged.
	Content string
	// Branch is set if the agent switched to a branch that existed, and the turn was judged from there.
	Branch string
}

// Settle is Enforce together with the warnings, for a turn that gave no envelope.
func (p *Phase) Settle(ctx context.Context, boundary Boundary) ([]Violation, []Warning, error) {
	scan, err := p.Scan(ctx, boundary)
	if err != nil {
		return []Violation{}, []Warning{}, err
	}
	defer scan.Close()
	found, err := scan.Inspect(ctx, false, nil)
	return found.Violations, found.Warnings, err
}

// Inspect runs the gates on the change, and enforces the boundary. If mayWrite is set, what changes
// while the gates run is theirs. For a plain folder the gates get a nil Set. runGates may be nil.
func (s *Scan) Inspect(ctx context.Context, mayWrite bool, runGates func(change.Set)) (Inspection, error) {
	p := s.phase
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found := Inspection{Violations: []Violation{}, Warnings: []Warning{}, Undone: []string{}}
	p.snapshot.Touch()
	after, err := s.watchGates(ctx, mayWrite, runGates)
	if err != nil {
		return found, err
	}
	if ctx.Err() != nil {
		return found, ctx.Err()
	}
	found.Undone = p.undone(ctx, s.diff, after)
	var warned warnings
	enforced := p.newEnforcement(s.rules, after)
	defer p.snapshot.RevertsTold()
	err = enforced.run(ctx, s.diff)
	enforced.warn(&warned)
	p.warnOfOutside(&warned)
	if latest := enforced.latest; latest != nil {
		p.warnOfChanges(&warned, s.rules, latest, enforced.found)
		losses, failed := latest.Rescue(context.WithoutCancel(ctx))
		warned.addLosses(losses)
		latest.NoteWriters(ctx)
		err = errors.Join(err, failed)
		found.Changes = changeSet{nil, p, latest}.Files()
		found.Fingerprint = latest.Fingerprint(ctx)
	}
	found.Violations, found.Warnings = enforced.violations(), warned.sorted()
	return found, err
}

// watchGates runs the gates, and returns the comparison from after them.
func (s *Scan) watchGates(ctx context.Context, mayWrite bool, runGates func(change.Set)) (*snapshot.Diff, error) {
	if runGates == nil {
		return s.diff, nil
	}
	if !mayWrite || s.diff == nil {
		runGates(s.Set())
		return s.diff, nil
	}
	run := s.diff.StartGates()
	runGates(s.Set())
	// Even an interrupted command's files must not be blamed on the agent later.
	ctx = context.WithoutCancel(ctx)
	return run.Finish(ctx, func() (*snapshot.Diff, error) { return s.phase.diff(ctx, s.rules) })
}

func (p *Phase) undone(ctx context.Context, before, after *snapshot.Diff) []string {
	paths := []string{}
	if before == after {
		return paths
	}
	for i := range before.Changes {
		if changed := &before.Changes[i]; p.blames(changed) && !changed.Incidental && changed.How != "" && after.Undid(ctx, changed) {
			paths = append(paths, changed.Path)
		}
	}
	return paths
}
