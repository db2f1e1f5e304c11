package loop

import (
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
	// AgentFailed is the session's own error, or a turn past Phase.TurnTimeout.
	AgentFailed Reason = "agent_error"
	// Canceled is the end of the caller's context.
	Canceled Reason = "canceled"
	// NotChecked is a job that envgen could not do: a bad Phase, a snapshot or a write to the trace.
	NotChecked Reason = "not_checked"
)

// Result is the verdict on a phase, with the evidence of its last turn. The trace has that of all turns.
type Result[T any] struct {
	OK     bool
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
	// Correction is what would have been sent next, had the budget allowed.
	Correction string

	Turns int
	Usage agent.Usage

	// ID, Snapshot and SessionID are what it takes to go on with the phase. Snapshot is empty if
	// there is none: a phase that passes releases the one that it took.
	ID, Snapshot, SessionID string
}

// Error is the error of a phase that did not pass.
type Error struct {
	Reason  Reason
	Message string
	// Err is the cause of AgentFailed, Canceled and NotChecked, such as an *agent.Error, and the
	// *envelope.Error of NoEnvelope.
	Err error
}

func (e *Error) Error() string { return "phase failed: " + e.Message }

func (e *Error) Unwrap() error { return e.Err }

func resultOf[T any](out *phase.Outcome[T], state phase.State) (*Result[T], error) {
	result := &Result[T]{
		OK: out.Reason == phase.Passed, Reason: Reason(out.Reason), Message: out.Message,
		Reading: out.Reading, Gates: out.Gates, Boundary: out.Boundary, Correction: out.Correction,
		Turns: state.Turns, Usage: agent.Usage(state.Usage), ID: state.ID, SessionID: state.Session,
	}
	if out.Reading != nil {
		result.Envelope = out.Reading.Value
	}
	if result.OK {
		return result, nil
	}
	failure := &Error{Reason: result.Reason, Message: result.Message, Err: out.Err}
	if out.Refusal != nil {
		if result.Problems = out.Refusal.Problems; failure.Err == nil {
			failure.Err = out.Refusal
		}
	}
	return result, failure
}
