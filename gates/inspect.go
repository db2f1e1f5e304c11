package gates

import (
	"context"
	"errors"

	"github.com/envgen/envgen/internal/worktree/change"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
)

// inspection is what one look at the worktree found, apart from the gates' own results.
type inspection struct {
	Violations []Violation
	Warnings   []Warning
	// Undone has the agent's changed paths that a gate's command put back as they were before the phase.
	Undone []string
}

// Settle is Enforce together with the warnings, for a turn that gave no envelope.
func (p *Phase) Settle(ctx context.Context, boundary Boundary) ([]Violation, []Warning, error) {
	found, err := p.inspect(ctx, boundary, false, func(change.Set) {})
	return found.Violations, found.Warnings, err
}

// inspect compares the worktree with the snapshot, runs the gates on that change, and enforces the
// boundary. If mayWrite is set, what changes while the gates run is theirs. For a plain folder the
// gates get a nil Set.
func (p *Phase) inspect(ctx context.Context, boundary Boundary, mayWrite bool, runGates func(change.Set)) (inspection, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found := inspection{Violations: []Violation{}, Warnings: []Warning{}, Undone: []string{}}
	rules, err := p.rulesFor(boundary)
	if err != nil {
		return found, err
	}
	p.snapshot.Touch()
	var before, after *snapshot.Diff
	if !p.SeesChanges() {
		runGates(nil)
	} else if before, after, err = p.watchGates(ctx, rules, mayWrite, runGates); err != nil {
		return found, err
	}
	if ctx.Err() != nil {
		return found, ctx.Err()
	}
	found.Undone = p.undone(ctx, before, after)
	var warned warnings
	enforced := p.newEnforcement(rules, after)
	defer p.snapshot.RevertsTold()
	err = enforced.run(ctx, before)
	enforced.warn(&warned)
	p.warnOfOutside(&warned)
	if latest := enforced.latest; latest != nil {
		p.warnOfChanges(&warned, rules, latest, enforced.found)
		losses, failed := latest.Rescue(context.WithoutCancel(ctx))
		warned.addLosses(losses)
		latest.NoteWriters(ctx)
		err = errors.Join(err, failed)
	}
	found.Violations, found.Warnings = enforced.violations(), warned.sorted()
	return found, err
}

// watchGates runs the gates, and returns the comparisons from before and after them.
func (p *Phase) watchGates(ctx context.Context, rules *rules, mayWrite bool, runGates func(change.Set)) (before, after *snapshot.Diff, err error) {
	if before, err = p.diff(ctx, rules); err != nil {
		return nil, nil, err
	}
	reader := before.Reader()
	defer reader.Close()
	if !mayWrite {
		runGates(changeSet{reader, p, before})
		return before, before, nil
	}
	run := before.StartGates()
	runGates(changeSet{reader, p, before})
	// Even an interrupted command's files must not be blamed on the agent later.
	ctx = context.WithoutCancel(ctx)
	after, err = run.Finish(ctx, func() (*snapshot.Diff, error) { return p.diff(ctx, rules) })
	return before, after, err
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
