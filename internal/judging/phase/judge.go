// Package phase judges the turns of one phase: parse or correct, gates or correct, the boundary,
// self_report and both budgets. It sends nothing to an agent. runtime/loop calls it in a loop, and
// a stop hook calls it once a process, with the State kept on disk in between.
package phase

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// The reasons for which a phase ends. Package loop documents them.
const (
	Passed           = "passed"
	ReportedFailure  = "reported_failure"
	NoEnvelope       = "no_envelope"
	GatesFailed      = "gates_failed"
	BoundaryViolated = "boundary_violated"
	AgentFailed      = "agent_error"
	Canceled         = "canceled"
	NotChecked       = "not_checked"
)

// State is all that a phase carries from one turn to the next. It survives encoding/json.
type State struct {
	// ID is the phase's in the trace. Start makes one up if it is empty.
	ID string `json:"id"`
	// Turns counts those that have ended.
	Turns         int `json:"turns"`
	EnvelopeSpent int `json:"envelope_spent"`
	GatesSpent    int `json:"gates_spent"`
	// Sent has what the agent was told, so that an echo of it is not taken for an answer.
	Sent    []string    `json:"sent"`
	Session string      `json:"session"`
	Usage   trace.Usage `json:"usage"`
}

// Judge judges one phase. All of its fields but State and Postscript must be set.
type Judge[T any] struct {
	State    State
	Checker  *gates.Checker[T]
	Worktree *gates.Phase
	Retries  shape.Retries
	// Record takes the trace's rows, as trace.Writer.Append does. Its error ends the phase.
	Record func(rows ...trace.Row) error
	// Postscript ends every correction.
	Postscript string
}

// Outcome is what came of a turn.
type Outcome[T any] struct {
	// Reason is why the phase has ended, and Message says it in a sentence. If Reason is empty the
	// phase goes on, and Correction is to be sent.
	Reason, Message string
	// Correction is also set if the budget for it had run out.
	Correction string
	// Reading is the turn's valid envelope, and Refusal says why it had none.
	Reading *envelope.Reading[T]
	Refusal *envelope.Error
	// Gates and Boundary are the turn's evidence.
	Gates    []gates.Result
	Boundary []gates.Violation
	// Err is what ended the phase with AgentFailed, Canceled or NotChecked.
	Err error
}

// NewID makes up a phase's id.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// Start records the beginning of the phase and its first prompt. The name defaults to the kind's.
func (j *Judge[T]) Start(name, request, prompt string) error {
	kind := j.Checker.Kind.Shape()
	if j.State.ID == "" {
		j.State.ID = NewID()
	}
	if name == "" {
		name = kind.Name
	}
	j.State.Sent = append(j.State.Sent, prompt)
	return j.record(trace.Row{
		Type: trace.PhaseStart, Name: name, Contract: kind.Contract.Name, ContractVersion: kind.Contract.Version,
		Kind: kind.Name, Dir: j.Worktree.Dir(), Snapshot: j.Worktree.Token(), Request: request,
	}, trace.Row{Type: trace.Prompt, Text: prompt})
}

// Turn judges a turn that the agent finished.
func (j *Judge[T]) Turn(ctx context.Context, answer Answer) *Outcome[T] {
	out := new(Outcome[T])
	usage := j.count(answer.Reply)
	err := j.record(trace.Row{Type: trace.Reply, Text: answer.Text, Session: answer.SessionID, Usage: usage})
	if err == nil {
		if out.Reading, out.Refusal = j.read(answer); out.Refusal != nil {
			err = j.refuse(ctx, out, answer)
		} else {
			err = j.check(ctx, out)
		}
	}
	if err != nil {
		return j.abort(ctx, out, NotChecked, err)
	}
	if out.Reason != "" {
		j.end(out)
	}
	return out
}

// AgentError ends the phase for a turn that the agent did not finish. It spends no correction.
func (j *Judge[T]) AgentError(ctx context.Context, reply agent.Reply, err error) *Outcome[T] {
	row := trace.Row{Type: trace.AgentError, Message: err.Error(), Session: reply.SessionID, Usage: j.count(reply)}
	if failure, ok := errors.AsType[*agent.Error](err); ok {
		row.Reason = string(failure.Cause)
	} else if ctx.Err() != nil {
		row.Reason, row.Message = Canceled, context.Cause(ctx).Error()
	}
	if unrecorded := j.record(row); unrecorded != nil {
		return j.Abort(ctx, errors.Join(err, unrecorded))
	}
	return j.abort(ctx, new(Outcome[T]), AgentFailed, err)
}

// Abort ends the phase for a cause that is not the agent's.
func (j *Judge[T]) Abort(ctx context.Context, err error) *Outcome[T] {
	return j.abort(ctx, new(Outcome[T]), NotChecked, err)
}

func (j *Judge[T]) count(reply agent.Reply) trace.Usage {
	j.State.Turns++
	if reply.SessionID != "" {
		j.State.Session = reply.SessionID
	}
	j.State.Usage = j.State.Usage.Add(trace.Usage(reply.Usage))
	return trace.Usage(reply.Usage)
}

func (j *Judge[T]) refuse(ctx context.Context, out *Outcome[T], answer Answer) error {
	if err := j.record(refusalRow(out.Refusal, answer)); err != nil {
		return err
	}
	out.Correction = j.Checker.Kind.Correction(out.Refusal)
	cause := "no valid envelope: " + out.Refusal.Problems[0].String()
	if j.State.EnvelopeSpent >= j.Retries.Envelope {
		out.Reason, out.Message = NoEnvelope, cause
		return j.enforce(ctx, out)
	}
	j.State.EnvelopeSpent++
	return j.correct(out, trace.Row{Budget: "envelope", Spent: j.State.EnvelopeSpent, Limit: j.Retries.Envelope, Reason: NoEnvelope, Message: cause})
}

func (j *Judge[T]) check(ctx context.Context, out *Outcome[T]) error {
	document := out.Reading.Document()
	if err := j.record(envelopeRows(document, out.Reading.Repairs)...); err != nil {
		return err
	}
	// This is settled first, since a consumer's own gate could change the value that it is handed.
	kind := j.Checker.Kind.Shape()
	claimed := kind.SelfReport == nil || kind.SelfReport.Holds(kind.Type, document)

	checker := *j.Checker
	checker.Boundary.Revert = true
	report, err := checker.RunReading(ctx, j.Worktree, out.Reading)
	out.Gates, out.Boundary = report.Gates, report.Boundary
	if err = errors.Join(err, j.record(append(gateRows(report.Gates), violationRows(report.Boundary)...)...)); err != nil {
		return err
	}
	switch {
	case !claimed:
		out.Reason, out.Message = ReportedFailure, "the agent did not claim success: "+kind.SelfReport.String()+" does not hold"
		return nil
	case report.Passed():
		out.Reason, out.Message = Passed, confirmation(len(report.Gates))
		return nil
	}

	// A turn with a violation never passes, so the gates always run again on what the revert left.
	reason, cause := GatesFailed, strings.Join(failedGates(report.Gates), ", ")+" did not pass"
	if len(report.Boundary) > 0 {
		reason, cause = BoundaryViolated, "the write boundary did not hold at "+pathList(report.Boundary)
	}
	out.Correction = report.Correction()
	if j.State.GatesSpent >= j.Retries.Gates {
		out.Reason, out.Message = reason, cause
		return nil
	}
	j.State.GatesSpent++
	j.State.EnvelopeSpent = 0
	return j.correct(out, trace.Row{Budget: "gates", Spent: j.State.GatesSpent, Limit: j.Retries.Gates, Reason: reason, Message: cause})
}

func (j *Judge[T]) correct(out *Outcome[T], row trace.Row) error {
	if j.Postscript != "" {
		out.Correction += "\n" + j.Postscript
	}
	j.State.Sent = append(j.State.Sent, out.Correction)
	row.Type, row.Text = trace.Correction, out.Correction
	return j.record(row)
}

// enforce is for a phase that ends without the gates having run to the end.
func (j *Judge[T]) enforce(ctx context.Context, out *Outcome[T]) error {
	boundary := j.Checker.Boundary
	boundary.Revert = true
	found, err := j.Worktree.Enforce(context.WithoutCancel(ctx), boundary)
	if err != nil {
		err = fmt.Errorf("the write boundary may not hold: %w", err)
	}
	found = slices.DeleteFunc(found, func(v gates.Violation) bool {
		return slices.ContainsFunc(out.Boundary, func(known gates.Violation) bool { return known.Path == v.Path })
	})
	out.Boundary = append(out.Boundary, found...)
	return errors.Join(err, j.record(violationRows(found)...))
}

func (j *Judge[T]) abort(ctx context.Context, out *Outcome[T], reason string, err error) *Outcome[T] {
	if ctx.Err() != nil {
		if reason = Canceled; !errors.Is(err, ctx.Err()) {
			err = errors.Join(ctx.Err(), err)
		}
	}
	out.Correction = ""
	if out.fail(reason, err); reason == Canceled {
		out.Message = strings.ReplaceAll(out.Message, ctx.Err().Error(), context.Cause(ctx).Error())
	}
	if err := j.enforce(ctx, out); err != nil {
		out.fail(NotChecked, err)
	}
	j.end(out)
	return out
}

// end records the verdict. A success that cannot be recorded is none.
func (j *Judge[T]) end(out *Outcome[T]) {
	if err := j.record(trace.Row{
		Type: trace.PhaseEnd, OK: out.Reason == Passed, Reason: out.Reason, Message: out.Message,
		Session: j.State.Session, Usage: j.State.Usage,
	}); err != nil {
		out.fail(NotChecked, err)
	}
}

// fail adds a cause, unless it has been given: a full disk fails every row in the same words.
func (o *Outcome[T]) fail(reason string, err error) {
	switch {
	case o.Err == nil:
		o.Err = err
	case !strings.Contains(o.Err.Error(), err.Error()):
		o.Err = errors.Join(o.Err, err)
	}
	o.Reason, o.Message = reason, o.Err.Error()
}

func (j *Judge[T]) record(rows ...trace.Row) error {
	if len(rows) == 0 {
		return nil
	}
	for i := range rows {
		rows[i].Version, rows[i].Time, rows[i].Phase, rows[i].Turn = trace.Version, time.Now().UTC(), j.State.ID, j.State.Turns
	}
	return j.Record(rows...)
}
