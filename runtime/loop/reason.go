package loop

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
	// Idle is a turn at the keyboard that changed nothing and gave no envelope. It is neither a pass
	// nor a failure, and only the hook's phases end so.
	Idle Reason = "idle"
)

// interrupted reports a phase that ended before its work was judged.
func (r Reason) interrupted() bool { return r == AgentFailed || r == Canceled || r == NotChecked }
