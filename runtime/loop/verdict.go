package loop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// Verdict is what came of a phase's newest step, with the evidence of its last turn. The trace has
// that of all turns. The commands print it, and its secrets are masked.
type Verdict struct {
	OK bool `json:"ok"`
	// Document is the last turn's valid envelope, if it had one. Unless OK is set, it is only a claim.
	Document json.RawMessage   `json:"envelope"`
	Repairs  []envelope.Repair `json:"repairs"`
	// Problems say why the last reply was refused.
	Problems []envelope.Problem `json:"problems"`
	// Correction is what to send next, or what would have been sent had the budget allowed.
	Correction string `json:"correction"`
	// Gates ran before the boundary was enforced, so they prove nothing unless Boundary is empty.
	Gates    []gates.Result    `json:"gates"`
	Boundary []gates.Violation `json:"boundary"`
	// Warnings are about paths, from all turns. Those of the gates are among their checks.
	Warnings []gates.Warning `json:"warnings"`
	// ClaimsSuccess is false if there is no envelope, or it fails self_report.
	ClaimsSuccess bool `json:"claims_success"`
	// Reason is empty while the phase goes on. Message gives it in a sentence.
	Reason  Reason `json:"reason"`
	Message string `json:"message"`

	// Done is false while the phase goes on, which only a result of Steps.Turn can show.
	Done  bool        `json:"done"`
	Turns int         `json:"turns"`
	Usage agent.Usage `json:"usage"`
	// ID, Snapshot and SessionID are what it takes to go on with the phase. Snapshot is empty if
	// there is none: a phase that passes releases the one that it took.
	ID        string `json:"phase"`
	Snapshot  string `json:"snapshot,omitempty"`
	SessionID string `json:"session,omitempty"`
	// AgentError is set if the reason is AgentFailed.
	AgentError *AgentError `json:"agent_error,omitempty"`

	// Changes has each changed file with its author.
	Changes []trace.Change `json:"changes,omitempty"`
	// Fingerprint sums up the change that was judged, so that a later write is not taken as judged.
	Fingerprint string `json:"fingerprint,omitempty"`

	// The rest is set only in the hook's phases.

	// Open has the paths that stay open work, since they have not passed.
	Open []string `json:"open,omitempty"`
	// Reverted has the violations that were put back, in all turns.
	Reverted []gates.Violation `json:"reverted,omitempty"`
	// Branch is the branch to which the turn switched, and from which it was judged.
	Branch string `json:"branch,omitempty"`
	// Content is a digest of the files that were judged, which a commit does not alter.
	Content string `json:"content,omitempty"`
}

// AgentError says what went wrong with the agent itself.
type AgentError struct {
	Cause     agent.Cause `json:"cause"`
	Retryable bool        `json:"retryable"`
	RetryAt   time.Time   `json:"retry_at,omitzero"`
}

// newVerdict has empty lists in place of nil, which JSON would show as null.
func newVerdict() Verdict {
	return Verdict{
		Repairs:  []envelope.Repair{},
		Problems: []envelope.Problem{},
		Gates:    []gates.Result{},
		Boundary: []gates.Violation{},
		Warnings: []gates.Warning{},
	}
}

// HasEnvelope reports whether the last turn had a valid envelope.
func (v *Verdict) HasEnvelope() bool { return len(v.Document) > 0 && string(v.Document) != "null" }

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

// JSON returns the verdict as envgen run --json prints it.
func (v *Verdict) JSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return text.Bytes(), err
}
