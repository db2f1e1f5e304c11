package gatespec

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// HeadMatchesClaims declares head_matches_claims.
var HeadMatchesClaims = &Definition{
	Name: "head_matches_claims", Revision: 2, NeedsChange: true,
	Doc: "The claimed commit and branch are checked out, and history is intact.",
	Options: []Option{
		{
			Name: "commit", In: func(g *shape.Gate) any { return &g.Commit }, Type: Field, Holds: oneString,
			Doc: "The field that claims the commit at HEAD, with 7 digits or more.",
		},
		{
			Name: "branch", In: func(g *shape.Gate) any { return &g.Branch }, Type: Field, Holds: oneString,
			Doc: "The field that claims the current branch.",
		},
		{
			Name: "committed", In: func(g *shape.Gate) any { return &g.Committed }, Type: Flag,
			Doc: "Whether all of the agent's work must be committed.",
		},
		{
			Name: "pushed", In: func(g *shape.Gate) any { return &g.Pushed }, Type: Flag,
			Doc: "Whether the remote-tracking branch must have HEAD.",
		},
		{
			Name: "allow_rewrite", In: func(g *shape.Gate) any { return &g.AllowRewrite }, Type: Flag,
			Doc: "Whether the starting commit may be amended, rebased or left behind.",
		},
	},
	Describe: func(c Config, code func(string) string) string {
		var sentences []string
		if c.Gate.Commit != nil {
			sentences = append(sentences, code(c.Gate.Commit.String())+", if given, is the hash of HEAD.")
		}
		if c.Gate.Branch != nil {
			sentences = append(sentences, code(c.Gate.Branch.String())+", if given, is the current branch.")
		}
		if c.Gate.Committed {
			sentences = append(sentences, "All of the work is committed.")
		}
		if c.Gate.Pushed {
			sentences = append(sentences, "HEAD is pushed.")
		}
		if !c.Gate.AllowRewrite {
			sentences = append(sentences, "The starting commit stays in the history.")
		}
		return strings.Join(append(sentences, "No merge or rebase is left half done."), " ")
	},
	Advice: "Finish what is left to commit or push, if your task allows it. " +
		"Then report the commit and the branch as git prints them.",
}
