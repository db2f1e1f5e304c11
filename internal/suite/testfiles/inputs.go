package testfiles

import (
	"regexp"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

var anyWithEnding = regexp.MustCompile(`^\*\*/\*(\.\w+)$`)

// Inputs returns a function that applies a suite's inputs as [Match] would. It is asked about every
// file of the worktree, so the usual globs take a short cut.
func Inputs(suite shape.Suite) func(file string) bool {
	type rule struct {
		matches  func(file string) bool
		excludes bool
	}
	var rules []rule
	for _, written := range suite.Inputs {
		glob, excludes := strings.CutPrefix(written, "!")
		alone := []string{glob}
		matches := func(file string) bool { return Match(alone, suite.Dir, file) }
		if glob == "**" {
			matches = func(string) bool { return true }
		} else if found := anyWithEnding.FindStringSubmatch(glob); found != nil {
			asFolder := found[1] + "/"
			matches = func(file string) bool { return strings.HasSuffix(file, found[1]) || strings.Contains(file, asFolder) }
		}
		rules = append(rules, rule{matches, excludes})
	}
	return func(file string) bool {
		for i := len(rules) - 1; i >= 0; i-- {
			if rules[i].matches(file) {
				return !rules[i].excludes
			}
		}
		// A list of exclusions alone has all that they leave.
		return suite.Inputs == nil || len(rules) > 0 && rules[0].excludes
	}
}
