package gatespec

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// VerdictConsistent declares verdict_consistent.
var VerdictConsistent = &Definition{
	Name: "verdict_consistent", Revision: 1,
	Doc:     "An approval has nothing blocking or unmet, and a rejection has something.",
	Options: []Option{approvedOption, blockingOption, findingsOption},
	Describe: func(c Config, code func(string) string) string {
		var written []string
		for _, test := range objections(c) {
			written = append(written, code(test.String()))
		}
		approved := code(c.Test(approvedOption).String())
		return "Either " + approved + " or there is an objection (" + strings.Join(written, " or ") + "), but not both."
	},
	Advice: "Make the verdict agree with your findings. Do not drop a true finding to get there.",
	Rules: func(c Config) []*shape.Rule {
		return []*shape.Rule{{
			When:      c.Test(approvedOption),
			Require:   &shape.Test{Op: shape.Or, Not: true, Tests: objections(c)},
			Otherwise: &shape.Test{Op: shape.Or, Tests: objections(c)},
		}}
	},
}

var approvedOption = Option{
	Name: "approved", In: func(g *shape.Gate) any { return &g.Approved }, Type: Test,
	UsualTest: &shape.Test{
		Op: shape.Equal, Path: shape.Path{{Key: "approved"}}, Values: shape.Values{jsontree.NewBool(true)},
	},
	Shorthand: "%s == true", AllowsNone: true,
	Doc: "The field or the test for an approval, such as verdict == ship.",
	Fix: "give the gate a test, as in approved: verdict == ship",
	Refuse: func(test *shape.Test) (problem, hint string) {
		if len(test.Leaves()) == 0 {
			return "verdict_consistent needs to know what an approval is", "write a test such as verdict == ship"
		}
		return "", ""
	},
}

var blockingOption = Option{
	Name: "blocking", In: func(g *shape.Gate) any { return &g.Blocking }, Type: Test,
	UsualTest: &shape.Test{Op: shape.Empty, Not: true, Path: shape.Path{{Key: "blocking"}}},
	Shorthand: "%s is not empty", AllowsNone: true,
	Doc: "The field or the test for something blocking, or none.",
	Fix: "give the gate a test under blocking, or blocking: none",
}

var findingsOption = Option{
	Name: "findings", Alias: "unmet", In: func(g *shape.Gate) any { return &g.Unmet }, Type: Test,
	UsualTest: &shape.Test{
		Op: shape.Equal, Quantifier: shape.Some,
		Path: shape.Path{{Key: "findings"}, {Each: true}, {Key: "met"}}, Values: shape.Values{jsontree.NewBool(false)},
	},
	Shorthand: "some %s[].met == false", AllowsNone: true,
	Doc: "The list of findings, the test for an unmet one, or none.",
	Fix: "give the gate a test under findings, or findings: none",
	Refuse: func(test *shape.Test) (problem, hint string) {
		// A test that says "all is well" would turn the gate upside down.
		if test.Quantifier == shape.Every {
			return "this test must hold when some finding is unmet, so it cannot start with every",
				"write one such as some findings[].met == false"
		}
		return "", ""
	},
}

// VerdictTests returns the three tests of verdict_consistent.
func (c Config) VerdictTests() (approved, blocking, unmet *shape.Test) {
	return c.Test(approvedOption), c.Test(blockingOption), c.Test(findingsOption)
}

// objections leaves out the tests that were written as none.
func objections(c Config) (tests []*shape.Test) {
	for _, test := range []*shape.Test{c.Test(blockingOption), c.Test(findingsOption)} {
		if len(test.Leaves()) > 0 {
			tests = append(tests, test)
		}
	}
	return tests
}
