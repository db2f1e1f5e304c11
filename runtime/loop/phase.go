package loop

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"text/template"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// Phase is one piece of work for an agent. Only Session and Request are required. Run changes
// nothing that a Phase refers to, so one can be the pattern for many.
type Phase struct {
	// Session takes the prompt and every correction. Only Run needs it.
	Session agent.Session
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

	// GateEnv, if not nil, names the only variables that the gates' commands inherit. A name may end
	// in *. The agent's environment is sealed through agent.Options.
	GateEnv []string
	// Secrets are values, and SecretEnv names variables whose values, that are masked in corrections,
	// rows and the saved state. Resume needs Secrets again.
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

// optionsOf puts a Phase in the judge's terms.
func optionsOf[T any](ctx context.Context, kind *envelope.Kind[T], p *Phase, custom []CustomGate[T], lifetime gates.Lifetime) phase.Options[T] {
	retries := kind.Shape().Retries
	retries.Envelope, retries.Gates = *cmp.Or(p.EnvelopeRetries, &retries.Envelope), *cmp.Or(p.GateRetries, &retries.Gates)
	o := phase.Options[T]{
		Kind: kind, Dir: p.Dir, Snapshots: p.Snapshots, ID: p.ID, Since: p.Since, Secrets: p.Secrets, Trace: p.Trace, Prompt: p.prompt,
		Terms: phase.Terms{Gates: p.Gates, Writes: p.Writes, Fields: p.Fields, Expect: p.Expect, GateEnv: p.GateEnv},
		Settings: phase.Settings{
			Name: p.Name, Request: p.Request, Retries: &retries, Budget: phase.Budget(p.Budget),
			EnvelopeFile: p.EnvelopeFile, Structured: p.Schema != "", SecretEnv: p.SecretEnv,
		},
		Observe: func(row trace.Row) {
			if p.Logger != nil {
				logRow(ctx, p.Logger, row)
			}
			if p.Observer != nil {
				p.Observer(row)
			}
		},
	}
	o.Snapshots.Lifetime = lifetime
	if adapter, ok := p.Session.(*agent.Adapter); ok {
		o.Settings.Agent = adapter.Name()
	}
	for _, gate := range custom {
		o.Custom = append(o.Custom, phase.CustomGate[T](gate))
	}
	return o
}
