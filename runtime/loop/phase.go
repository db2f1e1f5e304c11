package loop

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// Phase is one piece of work for an agent. Only Session and Request are required. Run changes
// nothing that a Phase refers to, so one can be the pattern for many.
type Phase struct {
	// Session takes the prompt and every correction.
	Session agent.Session
	// Dir is the worktree. Empty means the current directory.
	Dir     string
	Request string
	// Name labels the phase in the trace. It defaults to the kind's.
	Name string

	// Prior has earlier envelopes for the prompt, oldest first.
	Prior []Prior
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

	// Since is the token of an earlier snapshot to judge against, in place of a new one. With it, ID
	// makes the trace show this call as the rest of an interrupted phase. A Result has both.
	Since, ID string
	// Snapshots says how snapshots are taken and where they are kept.
	Snapshots gates.Options

	// Trace gets a row for each event. If one cannot be written, the phase fails.
	Trace *trace.Writer
	// Observer is called with the same rows, on the goroutine of Run. It must not change them.
	Observer func(trace.Row)
	// Logger gets a record for each row, without prompts, replies or envelopes.
	Logger *slog.Logger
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
	case p.Session == nil:
		return errors.New("the phase has no session")
	case strings.TrimSpace(p.Request) == "" && p.Template == nil:
		return errors.New("the request is empty")
	case p.TurnTimeout < 0:
		return errors.New("the timeout is negative")
	case p.EnvelopeRetries != nil && *p.EnvelopeRetries < 0, p.GateRetries != nil && *p.GateRetries < 0:
		return errors.New("a budget of corrections is negative")
	case p.ID != "" && p.Since == "":
		return errors.New("a phase can go on only from its snapshot, so ID needs Since")
	}
	return nil
}

func (p *Phase) retries(spec shape.Retries) shape.Retries {
	if p.EnvelopeRetries != nil {
		spec.Envelope = *p.EnvelopeRetries
	}
	if p.GateRetries != nil {
		spec.Gates = *p.GateRetries
	}
	return spec
}

func newChecker[T any](kind *envelope.Kind[T], p *Phase, custom []CustomGate[T]) (*gates.Checker[T], error) {
	for _, path := range slices.Sorted(maps.Keys(p.Expect)) {
		var err error
		if kind, err = kind.Expect(path, p.Expect[path]); err != nil {
			return nil, err
		}
	}
	checker := gates.For(kind)
	if p.Gates != nil {
		checker.Gates = p.Gates
	}
	if p.Writes != nil {
		checker.Boundary.Writes = p.Writes
	}
	checker.Boundary.Protected = append(checker.Boundary.Protected, p.Snapshots.Protected...)
	for _, gate := range custom {
		if gate.Func == nil || checker.Custom[gate.Name] != nil {
			return nil, fmt.Errorf("the gate %q needs exactly one function", gate.Name)
		}
		checker.Add(gate.Name, gate.Func)
	}
	// A gate that the spec declares and nobody supplies is no mistake in the call. It fails when it runs.
	supplied := *checker
	supplied.Gates = slices.DeleteFunc(slices.Clone(checker.Gates), func(gate gates.Gate) bool {
		return slices.Contains(kind.Shape().Contract.CustomGates, gate.Name)
	})
	return checker, supplied.Validate()
}
