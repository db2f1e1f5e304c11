package gatespec

import "github.com/envgen/envgen/runtime/envelope/shape"

// DiffMatchesClaims declares diff_matches_claims.
var DiffMatchesClaims = &Definition{
	Name: "diff_matches_claims", Revision: 1, NeedsChange: true,
	Doc: "changed_files names exactly the files that changed.",
	Options: []Option{
		pathsField("changed_files"),
		{
			Name: "allow_unchanged", In: func(g *shape.Gate) any { return &g.AllowUnchanged }, Type: Flag,
			Doc: "Whether a claimed file passes that merely exists.",
		},
		{
			Name: "require_change", In: func(g *shape.Gate) any { return &g.RequireChange }, Type: Flag, Revision: 2,
			Doc: "Whether the agent must have changed something.",
		},
		{
			Name: "unclaimed", In: func(g *shape.Gate) any { return &g.Unclaimed }, Type: Choice, Revision: 3,
			Choices: []string{"fail", "warn"}, Usual: "fail",
			Doc: "Whether a changed file that is left off the list fails the gate, or is a warning.",
		},
	},
	Describe: func(c Config, code func(string) string) string {
		field := code(c.Field().String())
		text := field + " names exactly the files that changed."
		switch {
		case c.Gate.AllowUnchanged:
			text = field + " names every file that changed, and otherwise only files that exist."
		case c.WarnsOfUnclaimed():
			text = field + " names the files that you changed, and no other."
		}
		if c.Gate.RequireChange {
			text += " At least one file changed."
		}
		return text
	},
	Advice: "Name every file that you added, edited or deleted, and no other. If work that you claimed is missing, do it.",
}

// WarnsOfUnclaimed reports whether a file that is left off the list of diff_matches_claims is only a warning.
func (c Config) WarnsOfUnclaimed() bool { return c.Gate.Unclaimed == "warn" }
