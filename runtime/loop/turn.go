package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// turn is the judging of one reply, or of a turn that ended without one.
type turn[T any] struct {
	*judge[T]
	result *Result[T]
	// scan is the one look at the worktree before the gates. It is nil until it is needed.
	scan *worktree.Scan
	// correctionRow is recorded together with the step that it ends.
	correctionRow []trace.Row
}

// newTurn takes the scan if the caller has made one already. It may be nil.
func (j *judge[T]) newTurn(scan *worktree.Scan) *turn[T] {
	return &turn[T]{judge: j, result: newResult[T](), scan: scan}
}

// look returns the turn's scan.
func (t *turn[T]) look(ctx context.Context) (_ *worktree.Scan, err error) {
	if t.scan == nil {
		t.scan, err = t.scanWorktree(ctx)
	}
	return t.scan, err
}

func (j *judge[T]) scanWorktree(ctx context.Context) (*worktree.Scan, error) {
	scan, err := j.tree.Scan(ctx, j.checker.Boundary)
	if err != nil {
		return nil, err
	}
	j.mask.AddFiles(scan.EnvFiles()...) // The agent may have written one.
	return scan, nil
}

// forgetScan closes the scan, so that the next look sees the worktree as it is then.
func (t *turn[T]) forgetScan() {
	if t.scan != nil {
		t.scan.Close()
		t.scan = nil
	}
}

// judgeReply saves a reply, so that it outlives this process, and then judges it.
func (j *judge[T]) judgeReply(ctx context.Context, reply agent.Reply, scan *worktree.Scan) *Result[T] {
	r := j.record
	r.countTurn(reply)
	r.warnOfUncountedSpending(reply.Usage)
	r.Pending = &answer{Text: j.mask.Text(reply.Text), unmasked: &reply.Text}
	if j.file != nil {
		text, err := j.file.read()
		if err != nil {
			r.Pending.FileProblem = err.Error()
		}
		r.Pending.FileText = j.mask.Text(text)
		r.Pending.unmasked = &text
	}
	row := trace.Row{Type: trace.Reply, Turn: r.Turns, Text: r.Pending.Text, Session: reply.SessionID, Usage: reply.Usage}
	if err := j.commit(row); err != nil {
		return j.newTurn(scan).abort(ctx, NotChecked, err)
	}
	return j.judgePending(ctx, scan)
}

// judgePending judges the saved reply, which may be that of a process that died.
func (j *judge[T]) judgePending(ctx context.Context, scan *worktree.Scan) *Result[T] {
	t := j.newTurn(scan)
	defer t.forgetScan()
	reading, refusal := j.read(j.record.Pending)
	var err error
	if refusal != nil {
		err = t.refuse(ctx, refusal)
	} else {
		err = t.check(ctx, reading)
	}
	if err == nil && !t.result.Done && j.file != nil {
		err = j.file.clear()
	}
	if err != nil {
		return t.abort(ctx, NotChecked, err)
	}
	j.record.Pending = nil
	return t.conclude(ctx)
}

// refuse deals with a reply that has no valid envelope.
func (t *turn[T]) refuse(ctx context.Context, refusal *envelope.Error) error {
	r := t.record
	if t.isIdle(ctx, refusal) {
		t.result.end(Idle, "the agent changed nothing and claimed nothing")
		return errors.Join(t.enforceBoundary(ctx), t.warnOfOthersTests())
	}
	for i := range refusal.Problems {
		t.mask.InPlace(&refusal.Problems[i].Path, &refusal.Problems[i].Message)
	}
	t.result.refusal = refusal
	t.result.Problems = refusal.Problems
	if err := t.write(t.ofTurn(refusalRow(refusal, r.Pending.FileText))...); err != nil {
		return err
	}
	changed := t.changedFilesNote(ctx)
	t.result.Correction = fit(t.mask.Text(t.checker.Kind.Correction(refusal)), r.correctionLimit()-len(changed)) + changed

	cause := "no valid envelope: " + refusal.Problems[0].String()
	limit := r.Settings.Retries.Envelope
	if t.mayCorrect(r.EnvelopeSpent < limit, NoEnvelope, cause) {
		r.EnvelopeSpent++
		t.correct(trace.Row{Budget: "envelope", Spent: r.EnvelopeSpent, Limit: limit, Reason: string(NoEnvelope), Message: cause})
		return nil
	}
	err := t.enforceBoundary(ctx)
	violations := gates.Report{Boundary: t.result.Boundary}
	if text := violations.Correction(); text != "" {
		t.result.Correction = text + "\n" + t.result.Correction
	}
	return err
}

// check runs the gates on a valid envelope, and enforces the boundary.
func (t *turn[T]) check(ctx context.Context, reading *envelope.Reading[T]) error {
	result := t.result
	t.keepEnvelope(reading)
	if err := t.write(t.ofTurn(envelopeRows(&result.Verdict)...)...); err != nil {
		return err
	}
	report, err := t.runGates(ctx, reading)
	if err != nil {
		return err
	}
	switch {
	case !result.ClaimsSuccess:
		rule := t.checker.Kind.Shape().SelfReport
		result.end(ReportedFailure, "the agent did not claim success: "+rule.String()+" does not hold")
		return t.warnOfOthersTests()
	case report.Passed():
		result.end(Passed, confirmation(len(report.Gates)))
		return t.warnOfTestsSavedDuringGates()
	}
	r := t.record
	result.Correction = report.CorrectionWithin(r.correctionLimit())
	if err := report.NotChecked(); err != nil {
		result.fail(NotChecked, maskedError(t.mask, err))
		return nil
	}

	// A turn with a violation never passes, so the gates always run again on what the revert left.
	reason := GatesFailed
	cause := strings.Join(failedGates(report.Gates), ", ") + " did not pass"
	if len(report.Boundary) > 0 {
		reason = BoundaryViolated
		cause = "the write boundary did not hold at " + quotedPaths(pathsOf(report.Boundary), 3)
	}
	limit := r.Settings.Retries.Gates
	if t.mayCorrect(r.GatesSpent < limit, reason, cause) {
		r.GatesSpent++
		r.EnvelopeSpent = 0
		t.correct(trace.Row{Budget: "gates", Spent: r.GatesSpent, Limit: limit, Reason: string(reason), Message: cause})
	}
	return nil
}

// keepEnvelope puts the envelope into the result before the gates run, since a caller's own gate
// could change the value that it is handed.
func (t *turn[T]) keepEnvelope(reading *envelope.Reading[T]) {
	result := t.result
	document := reading.Document()
	kind := t.checker.Kind.Shape()
	result.Reading = reading
	result.Envelope = reading.Value
	result.Document = maskedDocument(t.mask, document)
	result.ClaimsSuccess = kind.ClaimsSuccess(document)
	for _, repair := range reading.Repairs {
		t.mask.InPlace(&repair.Path, &repair.Message)
		result.Repairs = append(result.Repairs, repair)
	}
}

// runGates runs all gates on the turn's scan, and records what they and the boundary found.
func (t *turn[T]) runGates(ctx context.Context, reading *envelope.Reading[T]) (*gates.Report, error) {
	scan, err := t.look(ctx)
	if err != nil {
		return nil, err
	}
	revertedEarlier := t.record.Pending.Violations
	if err := t.saveViolations(scan); err != nil {
		return nil, err
	}
	// Work that a person is told is unfinished is not worth a run of the tests.
	options := gates.RunOptions{WithoutCommands: t.atKeyboard() && !t.result.ClaimsSuccess}
	report, err := t.checker.RunOn(t.track(ctx), scan, reading, options)
	for _, violation := range unlisted(revertedEarlier, report.Boundary) {
		violation.Reverted = true
		violation.Note += "; it was put back before the phase was interrupted"
		report.Boundary = append(report.Boundary, violation)
	}
	t.result.Gates = report.Gates
	found := report.Inspection()
	found.Violations = report.Boundary
	found.Warnings = report.Warnings
	return report, errors.Join(err, t.write(t.ofTurn(gateRows(report.Gates)...)...), t.addFindings(found))
}

// saveViolations saves the violations before any is reverted. If this process dies after the revert,
// the next one would otherwise find none, and pass a turn that broke the boundary.
func (t *turn[T]) saveViolations(scan *worktree.Scan) error {
	pending := t.record.Pending
	if t.store == nil || !t.checker.Boundary.Revert || pending.Violations != nil {
		return nil
	}
	found := scan.Violations()
	if len(found) == 0 {
		return nil
	}
	maskFindings(t.mask, found, nil)
	pending.Violations = found
	return t.commit()
}

// enforceBoundary is for a phase that ends without the gates having run to the end. An interrupt
// does not stop it.
func (t *turn[T]) enforceBoundary(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	var found worktree.Inspection
	scan, err := t.look(ctx)
	if err == nil {
		found, err = scan.Inspect(ctx, false, nil)
	}
	if err != nil {
		err = fmt.Errorf("the write boundary may not hold: %w", err)
	}
	found.Violations = unlisted(found.Violations, t.result.Boundary)
	found.Warnings = slices.DeleteFunc(found.Warnings, func(warning gates.Warning) bool {
		return slices.Contains(t.result.Warnings, warning)
	})
	return errors.Join(err, t.addFindings(found))
}

// addFindings puts what an inspection of the worktree found into the result and the trace.
func (t *turn[T]) addFindings(found worktree.Inspection) error {
	maskFindings(t.mask, found.Violations, found.Warnings)
	result := t.result
	result.Boundary = append(result.Boundary, found.Violations...)
	result.Warnings = append(result.Warnings, found.Warnings...)
	result.Fingerprint = found.Fingerprint
	result.Content = found.Content
	result.Branch = found.Branch
	result.Changes = nil
	for _, file := range found.Changes {
		if !file.Incidental {
			changed := trace.Change{Path: t.mask.Text(file.Path), How: string(file.How), Author: string(file.Author), Open: file.Open}
			result.Changes = append(result.Changes, changed)
		}
	}
	rows := slices.Concat(violationRows(found.Violations), warningRows(found.Warnings))
	return t.write(t.ofTurn(rows...)...)
}

// unlisted returns the violations whose paths are not among the known ones.
func unlisted(violations, known []gates.Violation) []gates.Violation {
	paths := make(map[string]bool, len(known))
	for _, violation := range known {
		paths[violation.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(violations), func(v gates.Violation) bool { return paths[v.Path] })
}
