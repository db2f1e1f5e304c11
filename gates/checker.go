package gates

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates/internal/snapshot"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Gate is one entry of a list of gates: a name, and the options that a spec can give it.
type Gate = shape.Gate

// The names of the built-in gates.
const (
	ArtifactsExist    = shape.ArtifactsExist
	FilesNonEmpty     = shape.FilesNonEmpty
	JSONParses        = shape.JSONParses
	DiffMatchesClaims = shape.DiffMatchesClaims
	VerdictConsistent = shape.VerdictConsistent
	CommandPasses     = shape.CommandPasses
)

// ErrUnknownGate reports a name that is neither built in nor the consumer's own.
var ErrUnknownGate = errors.New("unknown gate")

// Func is a consumer's own gate. It returns one check for each thing that it looked at. If it
// returns an error or panics, the gate fails. It must not call the methods of the Phase.
type Func[T any] func(ctx context.Context, tree *Worktree, envelope *T) ([]Check, error)

// Worktree is what a gate looks at. It is valid until the gate returns.
type Worktree struct {
	Dir string
	// Root opens the agent's paths without leaving Dir.
	Root *os.Root

	phase *Phase
	// diff is from before any gate ran. It is nil for a plain folder.
	diff *snapshot.Diff
}

// Changed is Phase.Changed, as it was before the first gate ran.
func (w *Worktree) Changed() ([]string, error) {
	if w.diff == nil {
		return nil, ErrNoRepository
	}
	return w.phase.changedIn(w.diff), nil
}

// Checker judges envelopes of one kind. Change its fields to depart from the spec.
type Checker[T any] struct {
	Kind  *envelope.Kind[T]
	Gates []Gate
	// Custom has the consumer's own gates by name. One runs only if Gates names it.
	Custom   map[string]Func[T]
	Boundary Boundary
}

// For returns a checker with the gates and the boundary that the spec gives a kind.
func For[T any](kind *envelope.Kind[T]) *Checker[T] {
	described := kind.Shape()
	return &Checker[T]{
		Kind: kind, Gates: slices.Clone(described.Gates), Custom: map[string]Func[T]{},
		Boundary: Boundary{Writes: slices.Clone(described.Writes), Protected: slices.Clone(described.Contract.Protected)},
	}
}

// Add gives a consumer's own gate its function, and appends it to Gates unless it is there already.
func (c *Checker[T]) Add(name string, gate Func[T]) *Checker[T] {
	if c.Custom == nil {
		c.Custom = map[string]Func[T]{}
	}
	c.Custom[name] = gate
	if !slices.ContainsFunc(c.Gates, func(g Gate) bool { return g.Name == name }) {
		c.Gates = append(slices.Clip(c.Gates), Gate{Name: name})
	}
	return c
}

// Validate finds, before anything runs, all that would fail whatever the agent did: an unknown
// name, a missing argv, a field that the kind lacks, a bad glob.
func (c *Checker[T]) Validate() error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(c.Custom)) {
		if builtins[name] != nil {
			problems = append(problems, fmt.Errorf("%s is a built-in gate, so a gate of your own needs another name", name))
		}
	}
	for _, gate := range c.Gates {
		problems = append(problems, c.validateGate(gate))
	}
	_, err := c.Boundary.compile(nil)
	return errors.Join(append(problems, err)...)
}

func (c *Checker[T]) validateGate(gate Gate) error {
	kind := c.Kind.Shape()
	switch {
	case builtins[gate.Name] != nil && c.Custom[gate.Name] != nil:
		return fmt.Errorf("%s is both built in and one of your own", gate.Name)
	case builtins[gate.Name] != nil:
		return gate.Check(kind.Type)
	case c.Custom[gate.Name] != nil:
		return nil
	case slices.Contains(kind.Contract.CustomGates, gate.Name):
		return fmt.Errorf("%w %q: the spec declares it, but this program has no function for it", ErrUnknownGate, gate.Name)
	}
	known := append(shape.BuiltinGates(), slices.Sorted(maps.Keys(c.Custom))...)
	return fmt.Errorf("%w %q: the gates are %s", ErrUnknownGate, gate.Name, strings.Join(known, ", "))
}

// Run runs every gate on a valid envelope, then enforces the boundary. It does not look at
// self_report; Kind.ClaimsSuccess does.
//
// An error means that the checking could not be finished. The report then has what was found until
// then and does not pass, and the boundary may not have been enforced.
func (c *Checker[T]) Run(ctx context.Context, phase *Phase, value *T) (*Report, error) {
	document, err := c.Kind.Document(value)
	if err != nil {
		return unfinished(), err
	}
	return c.run(ctx, phase, value, document)
}

// RunReading is Run on the result of Kind.Read, whose custom fields the built-in gates can read too.
func (c *Checker[T]) RunReading(ctx context.Context, phase *Phase, reading *envelope.Reading[T]) (*Report, error) {
	return c.run(ctx, phase, reading.Value, reading.Document())
}

func (c *Checker[T]) run(ctx context.Context, phase *Phase, value *T, document *envelope.Document) (*Report, error) {
	phase.mutex.Lock()
	defer phase.mutex.Unlock()
	report := unfinished()
	rules, err := phase.rulesFor(c.Boundary)
	if err != nil {
		return report, err
	}
	tree := &Worktree{Dir: phase.Dir(), phase: phase}
	if tree.Root, err = os.OpenRoot(tree.Dir); err != nil {
		return report, err
	}
	defer tree.Root.Close()
	mayWrite := slices.ContainsFunc(c.Gates, func(g Gate) bool { return g.Name == CommandPasses || c.Custom[g.Name] != nil })
	compares := slices.ContainsFunc(c.Gates, func(g Gate) bool { return g.Name == DiffMatchesClaims })
	if phase.SeesChanges() && (mayWrite || compares || rules.restrict()) {
		if tree.diff, err = phase.diff(ctx, rules); err != nil {
			return report, err
		}
	}

	for _, gate := range c.Gates {
		if ctx.Err() == nil {
			report.Gates = append(report.Gates, c.runGate(ctx, gate, tree, value, document))
		}
	}

	after := tree.diff
	if after != nil && mayWrite {
		// Even an interrupted command's files must not be blamed on the agent later.
		ctx := context.WithoutCancel(ctx)
		if after, err = phase.diff(ctx, rules); err == nil {
			err = phase.snapshot.CreditGates(ctx, tree.diff, after, rules.protected.match)
		}
		if err != nil {
			return report, err
		}
	}
	if ctx.Err() != nil {
		return report, ctx.Err()
	}
	report.Boundary, err = phase.enforce(ctx, rules, tree.diff, after)
	report.unfinished = err != nil
	return report, err
}

func (c *Checker[T]) runGate(ctx context.Context, gate Gate, tree *Worktree, value *T, document *envelope.Document) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = resultOf(gate.Name, []Check{{Item: gate.Name, Note: fmt.Sprintf("the gate panicked: %v", cause)}})
		}
	}()
	if err := c.validateGate(gate); err != nil {
		return resultOf(gate.Name, []Check{{Item: gate.Name, Note: "nothing verified it: " + err.Error()}})
	}
	if builtin := builtins[gate.Name]; builtin != nil {
		return resultOf(gate.Name, builtin(ctx, input{Gate: gate, tree: tree, root: c.Kind.Shape().Type, document: document}))
	}
	checks, err := c.Custom[gate.Name](ctx, tree, value)
	if err != nil {
		checks = append(slices.Clip(checks), Check{Item: gate.Name, Note: "the gate could not finish: " + err.Error()})
	}
	return resultOf(gate.Name, checks)
}
