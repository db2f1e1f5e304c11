package loop

import (
	"errors"
	"log/slog"
	"strings"
	"text/template"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// Phase is one piece of work for an agent. Only Session and Request are required. Run changes
// nothing that a Phase refers to, so one can be the pattern for many.
type Phase struct {
	// Session takes the prompt and every correction. Only Run needs it.
	Session agent.Session
	// SessionID names the agent's session in the trace from the first row on, if it is known already.
	SessionID string
	// Dir is the worktree. Empty means the current directory.
	Dir     string
	Request string
	// Name labels the phase in the trace. It defaults to the kind's.
	Name string

	// Prior has earlier envelopes for the prompt, oldest first.
	Prior []Prior
	// Fields adds custom fields, as Kind.WithFields does. Unlike those, the snapshot pins them.
	Fields []envelope.CustomField
	// Expect demands values by path, as Kind.Expect does.
	Expect map[string]any
	// Choices limits strings to listed values by path, as Kind.WithChoices does.
	Choices map[string][]string
	// Template replaces the first prompt's. It is executed with a PromptData.
	Template *template.Template
	// EnvelopeFile is read in place of each reply. A relative path starts at Dir. Only a file that
	// was written in the turn counts: one from before the phase gets ".previous" added to its name.
	EnvelopeFile string
	// Schema is handed to a session that has structured output, in the dialect that agent.Dialect
	// names. The reply is validated all the same.
	Schema string

	// EnvelopeRetries and GateRetries replace the spec's budgets of corrections.
	EnvelopeRetries, GateRetries *int
	// Gates, if not nil, replaces the kind's list.
	Gates []gates.Gate
	// Writes, if not nil, replaces the kind's globs. Empty means read-only. What the contract
	// protects stays protected.
	Writes []string
	// TurnTimeout bounds each of the agent's turns. Zero means no bound.
	TurnTimeout time.Duration
	// Budget caps what the whole phase may spend.
	Budget Budget
	// MaxCorrection, if set, bounds each correction in bytes, for an agent that cuts long messages.
	MaxCorrection int
	// Revert makes [Check] put back what was written outside the boundary, as Run always does.
	Revert bool

	// GateEnv, if not nil, names the only variables that the gates' commands inherit. A name may end
	// in *. The agent's environment is sealed through agent.Options.
	GateEnv []string
	// Secrets are values to mask in corrections, rows and the saved state, and SecretEnv names
	// variables whose values to mask. Variables whose names say that they are secret are masked in
	// any case, in the environment and in the worktree's .env files. Resume needs Secrets again.
	Secrets, SecretEnv []string

	// Since is the token of an earlier snapshot to judge against, in place of a new one. With it, ID
	// makes the trace show this call as the rest of an interrupted phase. A Result has both. The
	// budgets start afresh, but the gates and the boundary are those that the snapshot pinned. Begin
	// also takes an ID without Since, as the name of a new phase.
	Since, ID string
	// Snapshots says how snapshots are taken and where they are kept.
	Snapshots gates.Options

	// Trace gets a row for each event. If one cannot be written, the phase fails.
	Trace *trace.Writer
	// Observer is called with the same rows, and with the live ones that no trace stores. The calls
	// come one at a time, and none after the step has returned. It must not change a row.
	Observer func(trace.Row)
	// Logger gets a record for each row, without prompts, replies or envelopes.
	Logger *slog.Logger
}

// Budget caps what a phase may spend. A zero field sets no cap. A turn is stopped as soon as the
// agent reports that a cap is reached, and a reply that has arrived is judged all the same.
type Budget struct {
	// Tokens counts input and output together.
	Tokens  int64
	CostUSD float64
	// Time runs from the beginning of the phase.
	Time time.Duration
}

// CustomGate is a gate of the caller's own. It runs where the kind's list names it, or else last.
type CustomGate[T any] struct {
	Name string
	Func gates.Func[T]
}

// Gate returns a CustomGate, whose type follows from the function's.
func Gate[T any](name string, check gates.Func[T]) CustomGate[T] { return CustomGate[T]{name, check} }

func (p *Phase) validate() error {
	switch {
	case strings.TrimSpace(p.Request) == "" && p.Template == nil:
		return errors.New("the request is empty")
	case p.TurnTimeout < 0:
		return errors.New("the timeout is negative")
	case p.Budget.Tokens < 0 || !(p.Budget.CostUSD >= 0) || p.Budget.Time < 0:
		return errors.New("a budget of tokens, money or time is negative")
	case p.EnvelopeRetries != nil && *p.EnvelopeRetries < 0, p.GateRetries != nil && *p.GateRetries < 0:
		return errors.New("a budget of corrections is negative")
	}
	return nil
}
