package builtin

import (
	"context"
	"regexp"
	"strings"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/source/placeholder"
)

var noPlaceholders = gate.Definition{
	Name: "no_placeholders", Revision: 2, NeedsChange: true,
	Doc: "No added line is a conflict marker, stands for omitted code, or is a stub outside a file that is declared unfinished.",
	Options: []gate.Option{
		{Name: "field", Type: gate.Field, Holds: gate.Strings, Doc: "The field that declares the unfinished files, in which a stub is only a warning."},
		{Name: "patterns", Type: gate.Patterns, Distinguishes: true, Doc: "Regular expressions that no added line may match."},
	},
	Describe: func(c gate.Config, code func(string) string) string {
		text := "No added line is a conflict marker, a comment that stands for omitted code, or a stub"
		if field := c.Path("field"); field != nil {
			text += " in a file that " + code(field.String()) + " does not name"
		}
		if patterns := c.Texts("patterns"); len(patterns) > 0 {
			quoted := make([]string, len(patterns))
			for i, pattern := range patterns {
				quoted[i] = code(pattern)
			}
			text += ". None matches " + strings.Join(quoted, " or ")
		}
		return text + "."
	},
	Advice: "Write the code that each line stands for, bring back any code that it replaced, and resolve each conflict.",
	Run: func(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
		search := placeholder.Search{Unfinished: map[string]bool{}}
		for _, pattern := range in.Texts("patterns") {
			compiled, err := regexp.Compile(pattern)
			if err != nil {
				return nil, err
			}
			search.Patterns = append(search.Patterns, compiled)
		}
		if field := in.Path("field"); field != nil {
			search.Field = field.String()
		}
		for _, claim := range in.Claims("field") {
			// A path outside the worktree declares no file, so it excuses no stub.
			if path, err := in.Entry(claim); err == nil {
				search.Unfinished[path] = true
			}
		}
		return search.Check(ctx, in.Change, in.AgentsWork())
	},
}
