package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// Check judges one reply against a worktree, as the last turn of a phase is judged. It saves nothing.
// The error is for a call that is wrong; any other failure is in the outcome.
func Check[T any](ctx context.Context, o Options[T], worktree *gates.Phase, reply string) (*Outcome[T], error) {
	o.Settings.Retries, o.Settings.KeepSnapshot = new(shape.Retries), true
	state := &State{ID: NewID(), Settings: o.Settings}
	if earlier := Newest(worktree); earlier != nil {
		state.Sent, state.Settings.SecretEnv = earlier.Sent, earlier.Settings.SecretEnv
	}
	j := newJudge(&o, state)
	j.Worktree = worktree
	err := o.adoptPinnedTerms(worktree)
	if err == nil {
		err = j.setChecker(&o)
	}
	if err != nil {
		return nil, j.couldNotBegin(ctx, err)
	}
	if err := j.commit(j.startRow()); err != nil {
		return nil, err
	}
	return j.Turn(ctx, agent.Reply{Text: reply}), nil
}

// JudgePending judges State.Pending: the reply that Turn was given, here or in a process that died.
func (j *Judge[T]) JudgePending(ctx context.Context) *Outcome[T] {
	out := new(Outcome[T])
	var err error
	if out.Reading, out.Refusal = j.read(j.State.Pending); out.Refusal != nil {
		err = j.refuse(ctx, out)
	} else {
		err = j.check(ctx, out)
	}
	if err != nil {
		return j.abort(ctx, out, NotChecked, err)
	}
	if out.Reason == "" && j.file != nil {
		if err := j.file.clear(); err != nil {
			return j.abort(ctx, out, NotChecked, err)
		}
	}
	j.State.Pending = nil
	return j.conclude(out)
}

func (j *Judge[T]) retries() shape.Retries {
	return *cmp.Or(j.State.Settings.Retries, &j.kind.Retries)
}

func (j *Judge[T]) refuse(ctx context.Context, out *Outcome[T]) error {
	if j.isIdle(ctx, out.Refusal) {
		out.Refusal, out.Reason, out.Message = nil, Idle, "the agent changed nothing and claimed nothing"
		return j.settle(ctx, out)
	}
	if err := j.recordTurn(refusalRow(out.Refusal, j.State.Pending)); err != nil {
		return err
	}
	out.Correction = fit(j.Checker.Kind.Correction(out.Refusal), j.correctionLimit())
	cause, limit := "no valid envelope: "+out.Refusal.Problems[0].String(), j.retries().Envelope
	if !j.mayCorrect(out, j.State.EnvelopeSpent < limit, NoEnvelope, cause) {
		err := j.settle(ctx, out)
		if boundary := (&gates.Report{Boundary: out.Boundary}).Correction(); boundary != "" {
			out.Correction = boundary + "\n" + out.Correction
		}
		return err
	}
	j.State.EnvelopeSpent++
	j.correct(out, trace.Row{Budget: "envelope", Spent: j.State.EnvelopeSpent, Limit: limit, Reason: NoEnvelope, Message: cause})
	return nil
}

// isIdle reports a turn that only talked. After a failed gate it is too late for that.
func (j *Judge[T]) isIdle(ctx context.Context, refusal *envelope.Error) bool {
	if !j.State.Settings.MayIdle || j.State.GatesSpent > 0 || !j.onlyTalks(refusal) {
		return false
	}
	changed, err := j.Worktree.Changed(ctx)
	if err != nil || len(changed) > 0 {
		return false
	}
	violations, err := j.violationsInPlace(ctx)
	return err == nil && len(violations) == 0
}

func (j *Judge[T]) violationsInPlace(ctx context.Context) ([]gates.Violation, error) {
	boundary := j.Checker.Boundary
	boundary.Revert = false
	return j.Worktree.Enforce(ctx, boundary)
}

// noteViolations saves the violations before any is reverted. If this process dies after the revert,
// the next one would otherwise find none, and pass a turn that broke the boundary.
func (j *Judge[T]) noteViolations(ctx context.Context) error {
	pending, boundary := j.State.Pending, j.Checker.Boundary
	if j.store == "" || !boundary.Revert || pending.Violations != nil || boundary.Writes == nil && len(boundary.Protected) == 0 {
		return nil
	}
	found, err := j.violationsInPlace(ctx)
	if len(found) == 0 {
		return err
	}
	pending.Violations = found
	return cmp.Or(err, j.commit())
}

func (j *Judge[T]) check(ctx context.Context, out *Outcome[T]) error {
	document, revertedEarlier := out.Reading.Document(), j.State.Pending.Violations
	if err := cmp.Or(j.recordTurn(envelopeRows(document, out.Reading.Repairs)...), j.noteViolations(ctx)); err != nil {
		return err
	}
	// This is settled first, since a consumer's own gate could change the value that it is handed.
	kind := j.Checker.Kind.Shape()
	out.ClaimsSuccess = kind.SelfReport == nil || kind.SelfReport.Holds(kind.Type, document)

	report, err := j.Checker.RunReading(j.Track(ctx), j.Worktree, out.Reading)
	for _, violation := range unlisted(revertedEarlier, report.Boundary) {
		violation.Reverted, violation.Note = true, violation.Note+"; it was put back before the phase was interrupted"
		report.Boundary = append(report.Boundary, violation)
	}
	j.mask.results(report.Gates)
	out.Gates = report.Gates
	if err = errors.Join(err, j.recordTurn(gateRows(report.Gates)...), j.addFindings(out, report.Boundary, report.Warnings)); err != nil {
		return err
	}
	switch {
	case !out.ClaimsSuccess:
		out.Reason, out.Message = ReportedFailure, "the agent did not claim success: "+kind.SelfReport.String()+" does not hold"
		return nil
	case report.Passed():
		out.Reason, out.Message = Passed, confirmation(len(report.Gates))
		return nil
	}
	correction := report.CorrectionWithin(j.correctionLimit())
	if err := report.NotChecked(); err != nil {
		out.fail(NotChecked, err)
		out.Correction = correction
		return nil
	}

	// A turn with a violation never passes, so the gates always run again on what the revert left.
	reason, cause := GatesFailed, strings.Join(failedGates(report.Gates), ", ")+" did not pass"
	if len(report.Boundary) > 0 {
		reason, cause = BoundaryViolated, "the write boundary did not hold at "+pathList(report.Boundary)
	}
	out.Correction = correction
	if limit := j.retries().Gates; j.mayCorrect(out, j.State.GatesSpent < limit, reason, cause) {
		j.State.GatesSpent++
		j.State.EnvelopeSpent = 0
		j.correct(out, trace.Row{Budget: "gates", Spent: j.State.GatesSpent, Limit: limit, Reason: reason, Message: cause})
	}
	return nil
}

// mayCorrect reports whether the budgets allow another turn. If not, it gives the outcome its reason.
func (j *Judge[T]) mayCorrect(out *Outcome[T], retriesLeft bool, reason, cause string) bool {
	if !retriesLeft {
		out.Reason, out.Message = reason, cause
	} else if err := j.Overspent(); err != nil {
		out.fail(OverBudget, fmt.Errorf("%w; %s", err, cause))
	}
	return out.Reason == ""
}

func (j *Judge[T]) correct(out *Outcome[T], row trace.Row) {
	if postscript := j.postscript(); postscript != "" {
		out.Correction += "\n" + postscript
	}
	if j.State.Pending.Unprompted {
		out.Correction = j.Next() + "\n\n## Your last reply\n\n" + out.Correction
	}
	out.Correction = j.mask.text(out.Correction)
	row.Type, row.Turn, row.Text = trace.Correction, j.State.Turns, out.Correction
	j.State.Sent, out.rows = append(j.State.Sent, out.Correction), []trace.Row{row}
}

// postscript ends every message to the agent.
func (j *Judge[T]) postscript() string {
	if j.file == nil {
		return ""
	}
	return j.file.instruction()
}

func (j *Judge[T]) correctionLimit() int { return cmp.Or(j.State.Settings.MaxCorrection, math.MaxInt) }

// fit cuts whole lines from the end of a correction, whose problems come first.
func fit(correction string, limit int) string {
	const closing = "\n[Cut short.] End your reply with the whole JSON object again, in the shape that you were given.\n"
	if len(correction) <= limit {
		return correction
	}
	kept := correction[:max(0, limit-len(closing))]
	return kept[:max(0, strings.LastIndexByte(kept, '\n'))] + closing
}

// settle enforces the boundary for a phase that ends without the gates having run to the end.
func (j *Judge[T]) settle(ctx context.Context, out *Outcome[T]) error {
	violations, warnings, err := j.Worktree.Settle(context.WithoutCancel(ctx), j.Checker.Boundary)
	if err != nil {
		err = fmt.Errorf("the write boundary may not hold: %w", err)
	}
	warnings = slices.DeleteFunc(warnings, func(w gates.Warning) bool { return slices.Contains(out.Warnings, w) })
	return errors.Join(err, j.addFindings(out, unlisted(violations, out.Boundary), warnings))
}

func (j *Judge[T]) addFindings(out *Outcome[T], violations []gates.Violation, warnings []gates.Warning) error {
	out.Boundary, out.Warnings = append(out.Boundary, violations...), append(out.Warnings, warnings...)
	return j.recordTurn(slices.Concat(violationRows(violations), warningRows(warnings))...)
}

// unlisted returns the violations whose paths are not among the known ones.
func unlisted(violations, known []gates.Violation) []gates.Violation {
	paths := make(map[string]bool, len(known))
	for _, violation := range known {
		paths[violation.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(violations), func(v gates.Violation) bool { return paths[v.Path] })
}
