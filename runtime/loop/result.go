package loop

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
)

// Reason says why a phase ended. The values are stable.
type Reason string

// The reasons for which a phase ends.
const (
	// Passed is a success that the agent claimed and the gates confirmed, inside the boundary.
	Passed Reason = "passed"
	// ReportedFailure is a valid envelope that fails the contract's self_report.
	ReportedFailure Reason = "reported_failure"
	// NoEnvelope is a reply that was refused when the envelope budget had been spent.
	NoEnvelope Reason = "no_envelope"
	// GatesFailed is a gate that failed when the gate budget had been spent.
	GatesFailed Reason = "gates_failed"
	// BoundaryViolated is a violation when the gate budget had been spent.
	BoundaryViolated Reason = "boundary_violated"
	// OverBudget is a phase that has used up the tokens, the money or the time of Phase.Budget.
	OverBudget Reason = "over_budget"
	// AgentFailed is the session's own error, or a turn past Phase.TurnTimeout.
	AgentFailed Reason = "agent_error"
	// Canceled is the end of the caller's context.
	Canceled Reason = "canceled"
	// NotChecked is a job that envgen could not do: a bad Phase, a gate that cannot run, a snapshot
	// or a write to the trace.
	NotChecked Reason = "not_checked"
)

// Result is the verdict on a phase, with the evidence of its last turn. The trace has that of all turns.
type Result[T any] struct {
	OK bool
	// Done is false while the phase goes on, which only a result of Steps.Turn can show.
	Done   bool
	Reason Reason
	// Message gives the reason in a sentence.
	Message string

	// Envelope is nil if the last turn had no valid one. Unless OK is set, it is only a claim.
	Envelope *T
	// Reading has the envelope's repairs, custom fields and document.
	Reading *envelope.Reading[T]
	// Problems say why the last reply was refused.
	Problems []envelope.Problem
	// Gates ran before the boundary was enforced, so they prove nothing unless Boundary is empty.
	Gates    []gates.Result
	Boundary []gates.Violation
	// Warnings are about paths, from all turns. Those of the gates are among their checks.
	Warnings []gates.Warning
	// Correction is what to send next, or what would have been sent had the budget allowed.
	Correction string

	Turns int
	Usage agent.Usage

	// ID, Snapshot and SessionID are what it takes to go on with the phase. Snapshot is empty if
	// there is none: a phase that passes releases the one that it took.
	ID, Snapshot, SessionID string

	printed *phase.Result
}

// Error is the error of a phase that did not pass.
type Error struct {
	Reason  Reason
	Message string
	// Err is the cause of OverBudget, AgentFailed, Canceled and NotChecked, such as an *agent.Error, and the
	// *envelope.Error of NoEnvelope.
	Err error
}

func (e *Error) Error() string { return "phase failed: " + e.Message }

func (e *Error) Unwrap() error { return e.Err }

// JSON returns the result as envgen run --json prints it, with secrets masked.
func (r *Result[T]) JSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r.printed)
	return text.Bytes(), err
}

// resultOf returns an error only for a phase that has ended without passing.
func resultOf[T any](out *phase.Outcome[T]) (*Result[T], error) {
	printed := out.Result
	result := &Result[T]{
		OK: printed.OK, Done: printed.Done, Reason: Reason(out.Reason), Message: out.Message,
		Reading: out.Reading, Gates: out.Gates, Boundary: out.Boundary, Warnings: out.Warnings, Correction: out.Correction,
		Turns: printed.Turns, Usage: agent.Usage(printed.Usage), ID: printed.Phase, Snapshot: printed.Snapshot, SessionID: printed.Session,
		printed: printed,
	}
	if out.Reading != nil {
		result.Envelope = out.Reading.Value
	}
	failure := &Error{Reason: result.Reason, Message: result.Message, Err: out.Err}
	if out.Refusal != nil {
		if result.Problems = printed.Problems; failure.Err == nil {
			failure.Err = out.Refusal
		}
	}
	if result.OK || !result.Done {
		return result, nil
	}
	return result, failure
}

// notBegun is the result of a phase that could not be begun or resumed.
func notBegun[T any](ctx context.Context, p *Phase, cause error) (*Result[T], error) {
	reason := phase.NotChecked
	if ctx.Err() != nil && errors.Is(cause, ctx.Err()) {
		reason = phase.Canceled
	}
	printed := phase.Unchecked(p.ID, reason, cause)
	printed.Snapshot = p.Since
	return resultOf(&phase.Outcome[T]{Reason: reason, Message: cause.Error(), Err: cause, Result: printed})
}
