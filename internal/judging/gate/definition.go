// Package gate says what a built-in gate is made of. A [Definition] is all that the loader, the
// editor schema, the docs, diff, the prompt and the checker know of a gate. The package links no
// git code, so that the loader can read definitions too.
package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// Definition is one built-in gate. Name, Doc, Revision, Describe, Advice and Run are required.
type Definition struct {
	Name string
	// Doc is the sentence that an editor shows.
	Doc string
	// Revision numbers the release of the runtime that first had the gate, as the constants
	// shape.GatesRevisionN do. A consumer's own gate may take the name of a gate past revision 1.
	Revision int
	Options  []Option
	// NeedsChange marks a gate that cannot run in a plain folder. Its Input.Change is never nil.
	NeedsChange bool

	// Validate finds the mistakes that no single option shows.
	Validate func(Config) error
	// Label names the gate in results, where its options give it a name of its own.
	Label func(Config) string
	// Describe says in one sentence when the gate passes, for the docs and the prompt. All text that
	// comes from the spec must go through code.
	Describe func(c Config, code func(string) string) string
	// Advice tells an agent that failed the gate what to do next.
	Advice string
	// Rules are what the gate demands of the envelope alone. The prompt's example keeps them.
	Rules func(Config) []*shape.Rule
	// Commands lists each run of a program that the gate may make in one turn. Their programs are
	// looked for before the first turn, and their timeouts add up to the hook's.
	Commands func(Config) []Command

	// Begin runs once when a phase begins, with no Document. It can keep what it finds in Input.Records.
	// A check of a pull request has no beginning, so Run must not count on it.
	Begin func(context.Context, *Input) error
	// Run returns a check for each thing that it looked at. An error fails the gate, and one that
	// wraps [ErrCannotRun] is not held against the agent.
	Run func(context.Context, *Input) ([]Check, error)
	// Undone returns further checks once all gates have run, for the agent's changes that their
	// commands have undone.
	Undone func(in *Input, paths []string) []Check
}

// ErrCannotRun marks a gate that could not do its job, for a cause that is not the agent's.
var ErrCannotRun = errors.New("nothing verified it")

// Check is one thing that a gate looked at.
type Check = trace.Check

// Pass returns a check that holds.
func Pass(item, note string) Check { return Check{Item: item, OK: true, Note: note} }

// Fail returns a check that fails its gate.
func Fail(item, note string) Check { return Check{Item: item, Note: note} }

// Warn returns a check that fails nothing, but is shown in every view.
func Warn(item, note string) Check { return Check{Item: item, OK: true, Note: note, Warning: true} }

// Config is one entry of a kind's list of gates, read by its definition.
type Config struct {
	Gate       shape.Gate
	Definition *Definition
	Kind       *shape.Kind
}

// Label names the gate in results.
func (c Config) Label() string {
	if c.Definition.Label != nil {
		return c.Definition.Label(c)
	}
	return c.Gate.Name
}

// Commands lists the runs of programs that the gate may make in one turn.
func (c Config) Commands() []Command {
	if c.Definition.Commands == nil {
		return nil
	}
	return c.Definition.Commands(c)
}

// LongestRun is how long the gate's commands may take together in one turn.
func (c Config) LongestRun() (total time.Duration) {
	for _, command := range c.Commands() {
		total += command.limit()
	}
	return total
}

// Describe says when the gate passes, with what when and warn make of that.
func (c Config) Describe(code func(string) string) string {
	text := c.Definition.Describe(c, code)
	if c.Gate.When != nil {
		text += " This is checked only if " + code(c.Gate.When.String()) + "."
	}
	if c.Gate.Warn {
		text += " A failure is only a warning."
	}
	return text
}

// Validate reports why the gate cannot run on envelopes of its kind.
func (c Config) Validate() error {
	options := c.Definition.AllOptions()
	for name := range c.Gate.Options {
		if !slices.ContainsFunc(options, func(o Option) bool { return o.Name == name }) {
			return fmt.Errorf("%s has no option %s", c.Gate.Name, name)
		}
	}
	for _, option := range options {
		if err := c.ValidateOption(option); err != nil {
			return err
		}
	}
	if c.Definition.Validate != nil {
		return c.Definition.Validate(c)
	}
	return nil
}

// Revision is that of the oldest runtime that knows the gate and all the options that it is given.
func (c Config) Revision() int {
	revision := c.Definition.Revision
	for _, option := range c.Definition.AllOptions() {
		if c.Has(option.Name) {
			revision = max(revision, option.Revision)
		}
	}
	return revision
}
