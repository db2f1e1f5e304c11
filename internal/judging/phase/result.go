package phase

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// Outcome is what came of a step.
type Outcome[T any] struct {
	// Reason is why the phase has ended, and Message says it in a sentence. If Reason is empty the
	// phase goes on, and Correction is to be sent.
	Reason, Message string
	// Correction is also set if the budget for it had run out.
	Correction string
	// Reading is the turn's valid envelope, and Refusal says why it had none.
	Reading       *envelope.Reading[T]
	Refusal       *envelope.Error
	ClaimsSuccess bool
	// Gates and Boundary are the turn's evidence. Warnings are those of all turns.
	Gates    []gates.Result
	Boundary []gates.Violation
	Warnings []gates.Warning
	// Err is what ended the phase with OverBudget, AgentFailed, Canceled or NotChecked.
	Err error
	// Result is all of this as the commands print it.
	Result *Result

	// rows are recorded with the step.
	rows []trace.Row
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

// Verdict is the JSON of check.
type Verdict struct {
	OK         bool               `json:"ok"`
	Envelope   json.RawMessage    `json:"envelope"`
	Repairs    []envelope.Repair  `json:"repairs"`
	Problems   []envelope.Problem `json:"problems"`
	Correction string             `json:"correction"`
	Gates      []gates.Result     `json:"gates"`
	Boundary   []gates.Violation  `json:"boundary"`
	Warnings   []gates.Warning    `json:"warnings"`
	// ClaimsSuccess is false if there is no envelope, or it fails self_report.
	ClaimsSuccess bool   `json:"claims_success"`
	Reason        string `json:"reason"`
	Message       string `json:"message"`
}

// HasEnvelope reports whether the reply had a valid envelope.
func (v *Verdict) HasEnvelope() bool { return len(v.Envelope) > 0 && string(v.Envelope) != "null" }

// WarningsNote counts the warnings, to end a sentence about the verdict. It is empty if there are none.
func (v *Verdict) WarningsNote() string {
	count := len(v.Warnings)
	for _, result := range v.Gates {
		for _, check := range result.Checks {
			if check.Warning {
				count++
			}
		}
	}
	switch count {
	case 0:
		return ""
	case 1:
		return ", with 1 warning"
	}
	return fmt.Sprintf(", with %d warnings", count)
}

// Result is the JSON of run and of the phase commands.
type Result struct {
	Verdict
	Done  bool        `json:"done"`
	Turns int         `json:"turns"`
	Usage trace.Usage `json:"usage"`
	Phase string      `json:"phase"`
	// Snapshot is empty once a pass has released it.
	Snapshot string `json:"snapshot,omitempty"`
	Session  string `json:"session,omitempty"`
	// AgentError is set if that is the reason.
	AgentError *AgentError `json:"agent_error,omitempty"`
}

// AgentError says what went wrong with the agent itself.
type AgentError struct {
	Cause     agent.Cause `json:"cause"`
	Retryable bool        `json:"retryable"`
	RetryAt   time.Time   `json:"retry_at,omitzero"`
}

// Unchecked returns the result of a phase that could not begin.
func Unchecked(id, reason string, cause error) *Result {
	return (&Judge[struct{}]{State: &State{ID: id}}).resultOf(&Outcome[struct{}]{Reason: reason, Message: cause.Error()})
}

func (j *Judge[T]) resultOf(out *Outcome[T]) *Result {
	state := j.State
	result := &Result{
		Verdict: Verdict{
			OK: out.Reason == Passed, Reason: out.Reason, Message: out.Message, Correction: out.Correction, ClaimsSuccess: out.ClaimsSuccess,
			Repairs: []envelope.Repair{}, Problems: []envelope.Problem{}, Gates: append([]gates.Result{}, out.Gates...),
			Boundary: append([]gates.Violation{}, out.Boundary...), Warnings: append([]gates.Warning{}, out.Warnings...),
		},
		Done: out.Reason != "", Turns: state.Turns, Usage: state.Usage, Phase: state.ID, Snapshot: state.Snapshot, Session: state.Session,
	}
	if result.OK && !state.Settings.KeepSnapshot {
		result.Snapshot = ""
	}
	if out.Reading != nil {
		result.Envelope, result.Repairs = []byte(out.Reading.Document().String()), append(result.Repairs, out.Reading.Repairs...)
	}
	if out.Refusal != nil {
		result.Problems = append(result.Problems, out.Refusal.Problems...)
	}
	if failure, ok := errors.AsType[*agent.Error](out.Err); ok && out.Reason == AgentFailed {
		result.AgentError = &AgentError{failure.Cause, failure.Retryable(), failure.RetryAt}
	}
	j.mask.verdict(&result.Verdict)
	return result
}

// Last returns the outcome of the newest step as it was saved, or nil if the phase has none.
func (j *Judge[T]) Last() *Outcome[T] {
	last := j.State.Last
	if last == nil {
		return nil
	}
	out := &Outcome[T]{
		Reason: last.Reason, Message: last.Message, Correction: last.Correction, ClaimsSuccess: last.ClaimsSuccess,
		Gates: last.Gates, Boundary: last.Boundary, Warnings: last.Warnings, Result: last,
	}
	if last.HasEnvelope() {
		out.Reading, _ = j.Checker.Kind.Read(fenced(string(last.Envelope)))
	}
	if len(last.Problems) > 0 {
		out.Refusal = &envelope.Error{Kind: j.kind.Name, Class: envelope.ErrShape, Problems: last.Problems}
	}
	if failure := last.AgentError; failure != nil {
		out.Err = &agent.Error{Cause: failure.Cause, Message: last.Message, RetryAt: failure.RetryAt}
	}
	return out
}
