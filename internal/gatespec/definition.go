package gatespec

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Definition declares one built-in gate. Name, Doc, Revision, Describe and Advice are required.
type Definition struct {
	Name string
	// Doc is the sentence that an editor shows.
	Doc string
	// Revision numbers the release of the runtime that first had the gate, as the constants
	// shape.GatesRevisionN do.
	Revision int
	Options  []Option
	// NeedsChange marks a gate that cannot run in a plain folder, where no change can be seen.
	NeedsChange bool

	// Validate finds the mistakes that no single option shows.
	Validate func(Config) error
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
}

// commonOptions are those that every gate takes, a user's own too.
var commonOptions = []Option{
	{
		Name: "when", In: func(g *shape.Gate) any { return &g.When }, Type: Test, Revision: 2,
		Doc: "The condition that must hold for the envelope, or the gate does not run.",
	},
	{
		Name: "warn", In: func(g *shape.Gate) any { return &g.Warn }, Type: Flag, Revision: 2,
		Doc: "Whether the gate's failed checks are only warnings.",
	},
}

// AllOptions returns the gate's own options, and then those that every gate takes.
func (d *Definition) AllOptions() []Option { return slices.Concat(d.Options, commonOptions) }
