package gates

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/runtime/envelope"
)

// ErrUnknownGate reports a name that is neither built in nor the user's own.
var ErrUnknownGate = errors.New("unknown gate")

// Checker judges envelopes of one kind. Change its fields to depart from the spec.
type Checker[T any] struct {
	Kind  *envelope.Kind[T]
	Gates []Gate
	// Custom has the user's own gates by name. One runs only if Gates names it.
	Custom   map[string]Func[T]
	Boundary Boundary
	// Env, if not nil, is the environment of the gates' commands, in place of this process's.
	Env []string
	// OnGate, if set, is called with each gate's name before the gate runs.
	OnGate func(name string)

	// instructions are the lines that Prepare found for the prompt.
	instructions []string
}

// For returns a checker with the gates and the boundary that the spec gives a kind.
func For[T any](kind *envelope.Kind[T]) *Checker[T] {
	described := kind.Shape()
	return &Checker[T]{
		Kind: kind, Gates: slices.Clone(described.Gates), Custom: map[string]Func[T]{},
		Boundary: Boundary{Writes: slices.Clone(described.Writes), Protected: slices.Clone(described.Contract.Protected)},
	}
}

// Add gives a user's own gate its function, and appends it to Gates unless it is there already.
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

// configs returns the checker's gates, each with its definition.
func (c *Checker[T]) configs() []gatespec.Config {
	kind := c.Kind.Shape()
	own := slices.AppendSeq(slices.Clone(kind.Contract.CustomGates), maps.Keys(c.Custom))
	configs := make([]gatespec.Config, len(c.Gates))
	for i, entry := range c.Gates {
		configs[i] = gatespec.Config{Gate: entry, Definition: gatespec.Find(entry.Name, own), Kind: kind}
	}
	return configs
}

// Prompt is the kind's prompt, saying what this checker's gates will check. After Prepare it also
// has what that found out, such as the tests that fail already.
func (c *Checker[T]) Prompt() string {
	kind := *c.Kind.Shape()
	kind.Checks = append(gatespec.PromptLines(c.configs()), c.instructions...)
	return envelope.FromShape(&kind, "").Prompt()
}

// Validate finds, before anything runs, all that would fail whatever the agent did: an unknown
// name, a missing argv, a field that the kind lacks, a bad glob.
func (c *Checker[T]) Validate() error {
	var problems []error
	for _, config := range c.configs() {
		problems = append(problems, c.validateGate(config))
	}
	return errors.Join(append(problems, c.Boundary.Validate())...)
}

func (c *Checker[T]) validateGate(config gatespec.Config) error {
	name := config.Gate.Name
	switch {
	case config.Definition != gatespec.Custom:
		return config.Validate()
	case c.Custom[name] != nil:
		return nil
	case slices.Contains(config.Kind.Contract.CustomGates, name):
		return fmt.Errorf("%w %q: the spec declares it, but this program has no function for it", ErrUnknownGate, name)
	}
	known := append(gatespec.Names(), slices.Sorted(maps.Keys(c.Custom))...)
	return fmt.Errorf("%w %q: the gates are %s", ErrUnknownGate, name, strings.Join(known, ", "))
}

// Preflight reports what could not be checked in this phase, so that no turn is spent on it: a
// program that is not on PATH, a gate with no function, a change that cannot be seen. The error
// wraps [ErrCannotRun]. A gate with when or warn is left out, since the phase may pass without it.
func (c *Checker[T]) Preflight(phase *Phase) error {
	var problems []error
	restricts := c.Boundary.Writes != nil || len(c.Boundary.Protected) > 0
	if restricts && !phase.tree().SeesChanges() {
		problems = append(problems, fmt.Errorf("the write boundary: %w: %w", ErrCannotRun, ErrNoRepository))
	}
	for _, config := range c.configs() {
		if config.Gate.When != nil || config.Gate.Warn {
			continue
		}
		err := c.obstacle(config, phase.tree().SeesChanges())
		for _, program := range config.Commands() {
			if err == nil {
				_, err = command.Prepare(program, phase.tree().Dir(), c.environ())
			}
		}
		if errors.Is(err, ErrCannotRun) {
			problems = append(problems, fmt.Errorf("%s: %w", config.Label(), err))
		}
	}
	return errors.Join(problems...)
}

// obstacle returns why a gate cannot even start.
func (c *Checker[T]) obstacle(config gatespec.Config, seesChanges bool) error {
	err := c.validateGate(config)
	if config.Definition.NeedsChange && !seesChanges {
		err = cmp.Or(err, ErrNoRepository)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCannotRun, err)
	}
	return nil
}
