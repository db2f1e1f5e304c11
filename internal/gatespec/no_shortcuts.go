package gatespec

import "github.com/envgen/envgen/runtime/envelope/shape"

// NoShortcuts declares no_shortcuts.
var NoShortcuts = &Definition{
	Name: "no_shortcuts", Revision: 3, NeedsChange: true,
	Doc: "Warns of code that was written to suit its tests, of tests that lost their assertions, and of checks that were loosened.",
	Options: []Option{
		{
			Name: "strict", In: func(g *shape.Gate) any { return &g.Strict }, Type: Flag,
			Doc: "Whether a finding fails the gate. Otherwise it is a warning.",
		},
	},
	Describe: func(c Config, _ func(string) string) string {
		const shortcuts = "Code that special-cases its tests or hides errors, and any weakened test or check, "
		if c.Gate.Strict {
			return shortcuts + "fails and will be shown to a person."
		}
		return shortcuts + "will be shown to a person."
	},
	Advice: "Make the code right for every input, and put back each test and check. If you cannot, report that you did not finish.",
}
