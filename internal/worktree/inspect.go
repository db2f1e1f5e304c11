package worktree

import (
	"context"
	"errors"

	"github.com/envgen/envgen/internal/worktree/change"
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
	// Only a phase of a session has it.
	Content string
	// Branch is set if the agent switched to a branch that existed, and the turn was judged from there.
	Branch string
}

// Inspect runs the gates on the change, and enforces the boundary. If mayWrite is set, what changes
// while the gates run is theirs. For a plain folder the gates get a nil Set. runGates may be nil.
func (s *Scan) Inspect(ctx context.Context, mayWrite bool, runGates func(change.Set)) (Inspection, error) {
	p := s.phase
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found := Inspection{Violations: []Violation{}, Warnings: []Warning{}, Undone: []string{}}
	p.presence.Touch()
	if err := errors.Join(s.claimFailed, s.rememberAuthors(s.first)); err != nil {
		return found, err
	}
	after, err := s.watchGates(ctx, mayWrite, runGates)
	if err != nil {
		return found, err
	}
	if after != s.first {
		defer after.Close()
	}
	if ctx.Err() != nil {
		return found, ctx.Err()
	}
	found.Undone = undoneByGates(ctx, s.first, after)

	enforced := newEnforcement(s.comparer, after)
	defer enforced.close()
	err = enforced.run(ctx, s.first)
	var warned warnings
	enforced.warn(&warned)
	warned.addOutside(p.snapshot)
	if enforced.latest != nil {
		// What was rescued must be told, even after an interrupt.
		err = errors.Join(err, s.conclude(context.WithoutCancel(ctx), enforced, &warned, &found))
	}
	found.Violations = enforced.violations()
	found.Warnings = warned.sorted()
	return found, err
}

func (s *Scan) rememberAuthors(compared *comparison) error {
	if s.session == nil || compared == nil {
		return nil
	}
	return compared.rememberAuthors()
}

// watchGates runs the gates, and returns the comparison from after them.
func (s *Scan) watchGates(ctx context.Context, mayWrite bool, runGates func(change.Set)) (*comparison, error) {
	if runGates == nil {
		return s.first, nil
	}
	if !mayWrite || s.first == nil {
		runGates(s.Set())
		return s.first, nil
	}
	run := startGates(s.first.Diff)
	defer run.finish()
	runGates(s.Set())
	// Even an interrupted command's files must not be blamed on the agent later.
	return s.compare(context.WithoutCancel(ctx), run)
}

// conclude rescues what is gone, and describes the worktree as the gates and the reverts have left it.
func (s *Scan) conclude(ctx context.Context, enforced *enforcement, warned *warnings, found *Inspection) error {
	p := s.phase
	latest := enforced.latest
	p.judged = latest
	warned.addChanges(enforced)
	warned.addOthersOpen(s.othersOpen)
	losses, err := p.rescuer.Rescue(ctx, latest.Diff, latest.testimony)
	warned.addLosses(losses)
	if err == nil {
		p.presence.ForgetKill()
	}
	found.Changes = filesOf(latest.Diff)
	found.Fingerprint = latest.Fingerprint(ctx)
	found.Branch = latest.branch
	if s.session == nil {
		return err
	}
	content, failed := contentAsJudged(ctx, latest.Diff)
	found.Content = content
	if latest != s.first {
		err = errors.Join(err, latest.rememberAuthors())
	}
	return errors.Join(err, failed)
}
