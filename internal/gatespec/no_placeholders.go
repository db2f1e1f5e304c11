package gatespec

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// NoPlaceholders declares no_placeholders.
var NoPlaceholders = &Definition{
	Name: "no_placeholders", Revision: 2, NeedsChange: true,
	Doc: "No added line is a conflict marker, stands for omitted code, or is a stub outside a file that is declared unfinished.",
	Options: []Option{
		{
			Name: "field", In: inField, Type: Field, Holds: anyStrings,
			Doc: "The field that declares the unfinished files, in which a stub is only a warning.",
		},
		{
			Name: "patterns", In: func(g *shape.Gate) any { return &g.Patterns }, Type: Patterns, Distinguishes: true,
			Doc: "Regular expressions that no added line may match.",
		},
	},
	Describe: func(c Config, code func(string) string) string {
		text := "No added line is a conflict marker, a comment that stands for omitted code, or a stub"
		if field := c.Field(); field != nil {
			text += " in a file that " + code(field.String()) + " does not name"
		}
		var patterns []string
		for _, pattern := range c.Gate.Patterns {
			patterns = append(patterns, code(pattern))
		}
		if patterns != nil {
			text += ". None matches " + strings.Join(patterns, " or ")
		}
		return text + "."
	},
	Advice: "Write the code that each line stands for, bring back any code that it replaced, and resolve each conflict.",
}
