// Package trace is the append-only journal of phases: one JSON object a line, in a file that several
// goroutines and processes can share.
//
// A process may be killed at any moment. The trace then still opens with every finished row, a
// phase without an end reads as failed, and appending goes on.
package trace

import (
	"bytes"
	"encoding/json"
	"time"
)

// Version is the format that this package writes, and the newest that it reads. New row types and
// new keys do not raise it, so readers ignore those they do not know.
const Version = 1

// Type says what a row records.
type Type string

// The types of row, in the order in which a turn makes them.
const (
	PhaseStart        Type = "phase_start"
	Prompt            Type = "prompt"
	Session           Type = "session"
	ToolCall          Type = "tool_call"
	PermissionRefused Type = "permission_refused"
	Reply             Type = "reply"
	AgentError        Type = "agent_error"
	Refusal           Type = "refusal"
	Repair            Type = "repair"
	Envelope          Type = "envelope"
	GateResult        Type = "gate_result"
	GateFailure       Type = "gate_failure"
	BoundaryViolation Type = "boundary_violation"
	Warnings          Type = "warnings"
	Correction        Type = "correction"
	PhaseEnd          Type = "phase_end"
)

// The types of row that record what a person did at the hook. Each is the one row of an idle phase.
const (
	// Command is "envgen status", "envgen off" or "envgen on", or a command that was not obeyed.
	// Text is the command, and Message is the answer.
	Command Type = "command"
	// Acceptance is open work that a person has closed. Text is "envgen accept" or "commit", and
	// Changes has the files.
	Acceptance Type = "acceptance"
)

// The types of row that only an observer gets, as they happen. A trace does not store them.
const (
	// Text is a piece of what the agent is saying.
	Text Type = "text"
	// Spending has the Usage of the turn so far.
	Spending Type = "spending"
	// GateStart names the Gate that is about to run.
	GateStart Type = "gate_start"
)

// Row is one line of a trace. The first five fields are common to all, and the others are set for
// the types that their comments name.
type Row struct {
	Version int       `json:"version"`
	Type    Type      `json:"type"`
	Time    time.Time `json:"time"`
	// Phase is the id that a phase's rows share.
	Phase string `json:"phase"`
	// Turn counts from 1 after each PhaseStart.
	Turn int `json:"turn,omitempty"`

	// Name, Contract, ContractVersion, Kind, Dir, Snapshot and Request describe a PhaseStart.
	Name            string `json:"name,omitempty"`
	Contract        string `json:"contract,omitempty"`
	ContractVersion string `json:"contract_version,omitempty"`
	Kind            string `json:"kind,omitempty"`
	Dir             string `json:"dir,omitempty"`
	Snapshot        string `json:"snapshot,omitempty"`
	Request         string `json:"request,omitempty"`

	// Session is the agent's id for its session, in a Reply, an AgentError and a PhaseEnd. A Session
	// row has it as soon as the agent announces it.
	Session string `json:"session,omitempty"`
	// Text is the whole text of a Prompt, a Reply or a Correction.
	Text string `json:"text,omitempty"`
	// Usage is that of one turn in a Reply or an AgentError, and the sum in a PhaseEnd.
	Usage Usage `json:"usage,omitzero"`

	// Tool names the tool of a ToolCall or a PermissionRefused, whose Message says what it was for.
	Tool string `json:"tool,omitempty"`

	// Problems are why a Refusal refused a reply.
	Problems []Note `json:"problems,omitempty"`
	// Repairs are what a Repair mended.
	Repairs []Note `json:"repairs,omitempty"`
	// Envelope is the valid document of an Envelope row. It is a claim until the phase has passed.
	Envelope json.RawMessage `json:"envelope,omitempty"`

	// Gate, Passed and Checks are one run of one gate, in a GateResult.
	Gate   string  `json:"gate,omitempty"`
	Passed bool    `json:"passed,omitempty"`
	Checks []Check `json:"checks,omitempty"`
	// Suites are the test runs that a GateResult rests on.
	Suites []Suite `json:"suites,omitempty"`
	// Gates names those that failed, in a GateFailure.
	Gates []string `json:"gates,omitempty"`
	// Violations are the paths of a BoundaryViolation.
	Violations []Violation `json:"violations,omitempty"`
	// Warnings are the paths of a Warnings row.
	Warnings []Warning `json:"warnings,omitempty"`

	// Budget is the one that a Correction spent, "envelope" or "gates". Spent counts this
	// correction, and is at most Limit.
	Budget string `json:"budget,omitempty"`
	Spent  int    `json:"spent,omitempty"`
	Limit  int    `json:"limit,omitempty"`

	// Changes are the changed files of every author in a PhaseEnd, and the files of an Acceptance.
	Changes []Change `json:"changes,omitempty"`
	// Open has the paths that are the session's open work after a PhaseEnd of the hook.
	Open []string `json:"open,omitempty"`
	// Branch is set in a PhaseEnd if the turn switched to this branch, and was judged from there.
	Branch string `json:"branch,omitempty"`
	// Content is a digest of the worktree that a PhaseEnd of the hook was about.
	Content string `json:"content,omitempty"`

	// OK is the verdict of a PhaseEnd.
	OK bool `json:"ok,omitempty"`
	// Reason is a stable code for the cause of a Refusal, a Correction or a PhaseEnd.
	Reason string `json:"reason,omitempty"`
	// Message explains an AgentError, a Refusal, a Correction or a PhaseEnd to a person.
	Message string `json:"message,omitempty"`
}

// MarshalJSON writes the row. Where a verdict belongs it is written even if false.
func (r Row) MarshalJSON() ([]byte, error) {
	type plain Row
	wire := struct {
		plain
		Passed *bool   `json:"passed,omitempty"`
		Checks []Check `json:"checks,omitzero"`
		OK     *bool   `json:"ok,omitempty"`
	}{plain: plain(r)}
	switch r.Type {
	case GateResult:
		wire.Passed, wire.Checks = &r.Passed, append([]Check{}, r.Checks...)
	case PhaseEnd:
		wire.OK = &r.OK
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(wire)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
