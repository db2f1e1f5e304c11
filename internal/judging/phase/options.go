package phase

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// Options say what a phase is. Only Kind is required.
type Options[T any] struct {
	Kind *envelope.Kind[T]
	// Custom has the caller's own gates. Each runs where the list of gates names it, or else last.
	Custom []CustomGate[T]
	// Dir is the worktree. Empty means the current directory.
	Dir       string
	Snapshots gates.Options

	// Terms depart from the kind's. Those that a snapshot has pinned win over them.
	Terms Terms
	// Settings are read by Begin and Check. Resume takes those that Begin saved.
	Settings Settings
	// Prompt makes the first prompt. By default that is the request and then the instructions.
	Prompt func(Instructions) (string, error)

	// ID is the phase to resume. Begin makes one up if it is empty.
	ID string
	// Since makes Begin go on from an earlier snapshot, with fresh budgets.
	Since string

	// Secrets are masked in all that the phase reports or stores.
	Secrets []string
	// Trace gets each row. Resume defaults to the trace that Begin had.
	Trace *trace.Writer
	// Observe is called with each row once the trace has it, and with the live rows.
	Observe func(trace.Row)
}

// CustomGate is a gate of the caller's own.
type CustomGate[T any] struct {
	Name string
	Func gates.Func[T]
}

// Terms are what a phase is judged by, beside the spec. Its snapshot pins them.
type Terms struct {
	// Kind is filled in by Begin.
	Kind string `json:"kind"`
	// Gates and Writes replace the kind's unless they are nil.
	Gates  []gates.Gate `json:"gates"`
	Writes []string     `json:"writes"`
	// Protected adds to what the contract protects.
	Protected []string               `json:"protected,omitempty"`
	Fields    []envelope.CustomField `json:"fields,omitempty"`
	Expect    map[string]any         `json:"expect,omitempty"`
	// GateEnv, unless it is nil, names the only variables that the gates' commands inherit.
	GateEnv []string `json:"gate_env"`
}

// Settings say how a phase is run.
type Settings struct {
	// Name labels the phase in the trace. It defaults to the kind's.
	Name    string `json:"name"`
	Request string `json:"request"`
	// Agent names the adapter whose session the phase has.
	Agent string `json:"agent,omitempty"`
	// Retries replace the kind's budgets of corrections unless they are nil.
	Retries *shape.Retries `json:"retries"`
	Budget  Budget         `json:"budget,omitzero"`
	// EnvelopeFile is read in place of each reply. A relative path starts at the worktree.
	EnvelopeFile string `json:"envelope_file,omitempty"`
	// Structured says that replies are held to a schema, and so cannot have a fence around them.
	Structured bool `json:"structured,omitempty"`
	// NoRevert leaves a violation where it is.
	NoRevert bool `json:"no_revert,omitempty"`
	// MayIdle lets a turn that changed nothing and gave no envelope end the phase as Idle.
	MayIdle bool `json:"may_idle,omitempty"`
	// MaxCorrection, if set, bounds a correction in bytes.
	MaxCorrection int `json:"max_correction,omitempty"`
	// KeepSnapshot leaves the release of the snapshot to the caller, even after a pass.
	KeepSnapshot bool `json:"keep_snapshot,omitempty"`
	// SecretEnv names variables whose values are masked as Options.Secrets are.
	SecretEnv []string `json:"secret_env,omitempty"`
}

// Budget caps what a phase may spend. A zero field sets no cap.
type Budget struct {
	Tokens  int64         `json:"tokens,omitempty"`
	CostUSD float64       `json:"cost_usd,omitempty"`
	Time    time.Duration `json:"time,omitempty"`
}

// Instructions are what the judge needs an agent to be told.
type Instructions struct {
	// Boundary says where the agent may write. It is empty if that is anywhere.
	Boundary string
	// Envelope says how to end the turn, and what will be checked.
	Envelope string
}

// termsRecord names the snapshot's record of its Terms.
const termsRecord = "terms"

// Pin stores terms with a snapshot, so that every later check of it goes by them.
func Pin(worktree *gates.Phase, terms Terms) error {
	data, err := json.Marshal(terms)
	if err != nil {
		return err
	}
	return worktree.Pin(termsRecord, data)
}

// PinnedTerms returns the terms of a snapshot, or nil if it has none.
func PinnedTerms(worktree *gates.Phase) (*Terms, error) {
	data, err := worktree.Pinned(termsRecord)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	terms, err := decodeTerms(data)
	if err != nil {
		return nil, err
	}
	return &terms, nil
}

func decodeTerms(data []byte) (terms Terms, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // An expected number must keep its digits.
	if err := decoder.Decode(&terms); err != nil {
		return terms, fmt.Errorf("read what the phase is judged by: %w", err)
	}
	if terms.Expect == nil {
		terms.Expect = map[string]any{}
	}
	return terms, nil
}

// adoptPinnedTerms lets the snapshot's terms win, if they are for this kind. A caller may still demand more of the envelope.
func (o *Options[T]) adoptPinnedTerms(worktree *gates.Phase) error {
	pinned, err := PinnedTerms(worktree)
	if pinned == nil || pinned.Kind != o.Kind.Name() {
		return err
	}
	for _, field := range o.Terms.Fields {
		if !slices.ContainsFunc(pinned.Fields, func(f envelope.CustomField) bool { return f.Name == field.Name }) {
			pinned.Fields = append(pinned.Fields, field)
		}
	}
	for path, value := range o.Terms.Expect {
		if _, isPinned := pinned.Expect[path]; !isPinned {
			pinned.Expect[path] = value
		}
	}
	if pinned.GateEnv == nil {
		pinned.GateEnv = o.Terms.GateEnv
	}
	o.Terms = *pinned
	return nil
}

// newChecker applies the terms to the kind.
func (o *Options[T]) newChecker() (*gates.Checker[T], error) {
	kind, terms := o.Kind, o.Terms
	var err error
	if len(terms.Fields) > 0 {
		kind, err = kind.WithFields(terms.Fields...)
	}
	for _, path := range slices.Sorted(maps.Keys(terms.Expect)) {
		if err == nil {
			kind, err = kind.Expect(path, terms.Expect[path])
		}
	}
	if err = errors.Join(err, environ.CheckNames(terms.GateEnv)); err != nil {
		return nil, err
	}
	checker := gates.For(kind)
	if terms.Gates != nil {
		checker.Gates = terms.Gates
	}
	if terms.Writes != nil {
		checker.Boundary.Writes = terms.Writes
	}
	if terms.GateEnv != nil {
		checker.Env = environ.Seal(os.Environ(), terms.GateEnv)
	}
	checker.Boundary.Protected = slices.Compact(slices.Concat(checker.Boundary.Protected, terms.Protected, o.Snapshots.Protected))
	for _, gate := range o.Custom {
		if gate.Func == nil || checker.Custom[gate.Name] != nil {
			return nil, fmt.Errorf("the gate %q needs exactly one function", gate.Name)
		}
		checker.Add(gate.Name, gate.Func)
	}
	return checker, nil
}

// validate finds the mistakes in a call. A gate that the spec declares and nobody supplies is none:
// it is a gate that cannot run.
func validate[T any](checker *gates.Checker[T]) error {
	supplied := *checker
	supplied.Gates = slices.DeleteFunc(slices.Clone(checker.Gates), func(gate gates.Gate) bool {
		return slices.Contains(checker.Kind.Shape().Contract.CustomGates, gate.Name)
	})
	return supplied.Validate()
}
