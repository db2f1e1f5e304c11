package builtin

import (
	"context"
	"strings"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

var usualApproval, usualBlocking, usualUnmet = shape.Gate{}.VerdictTests()

var verdictConsistent = gate.Definition{
	Name: "verdict_consistent", Revision: 1,
	Doc: "An approval has nothing blocking or unmet, and a rejection has something.",
	Options: []gate.Option{{
		Name: "approved", Type: gate.Test, UsualTest: usualApproval, Shorthand: "%s == true", AllowsNone: true,
		Doc: "The field or the test for an approval, such as verdict == ship.",
		Fix: "give the gate a test, as in approved: verdict == ship",
		Refuse: func(test *shape.Test) (problem, hint string) {
			if len(test.Leaves()) == 0 {
				return "verdict_consistent needs to know what an approval is", "write a test such as verdict == ship"
			}
			return "", ""
		},
	}, {
		Name: "blocking", Type: gate.Test, UsualTest: usualBlocking, Shorthand: "%s is not empty", AllowsNone: true,
		Doc: "The field or the test for something blocking, or none.",
		Fix: "give the gate a test under blocking, or blocking: none",
	}, {
		Name: "findings", Alias: "unmet", Type: gate.Test, UsualTest: usualUnmet, Shorthand: "some %s[].met == false", AllowsNone: true,
		Doc: "The list of findings, the test for an unmet one, or none.",
		Fix: "give the gate a test under findings, or findings: none",
		Refuse: func(test *shape.Test) (problem, hint string) {
			// A test that says "all is well" would turn the gate upside down.
			if test.Quantifier == shape.Every {
				return "this test must hold when some finding is unmet, so it cannot start with every", "write one such as some findings[].met == false"
			}
			return "", ""
		},
	}},
	Describe: func(c gate.Config, code func(string) string) string {
		var written []string
		for _, test := range objections(c) {
			written = append(written, code(test.String()))
		}
		return "Either " + code(c.Test("approved").String()) + " or there is an objection (" + strings.Join(written, " or ") + "), but not both."
	},
	Advice: "Make the verdict agree with your findings. Do not drop a true finding to get there.",
	Rules: func(c gate.Config) []*shape.Rule {
		return []*shape.Rule{{
			When:      c.Test("approved"),
			Require:   &shape.Test{Op: shape.Or, Not: true, Tests: objections(c)},
			Otherwise: &shape.Test{Op: shape.Or, Tests: objections(c)},
		}}
	},
	Run: checkVerdict,
}

// objections leaves out the tests that were written as none.
func objections(c gate.Config) (tests []*shape.Test) {
	for _, test := range []*shape.Test{c.Test("blocking"), c.Test("findings")} {
		if len(test.Leaves()) > 0 {
			tests = append(tests, test)
		}
	}
	return tests
}

func checkVerdict(_ context.Context, in *gate.Input) ([]gate.Check, error) {
	blocking, unmet := in.Test("blocking"), in.Test("findings")
	holds := func(test *shape.Test) bool { return test.Holds(in.Kind.Type, in.Document) }
	approved := holds(in.Test("approved"))

	without := func(item, what string, test *shape.Test) gate.Check {
		switch {
		case !approved:
			return gate.Pass(item, "not an approval")
		case holds(test):
			return gate.Fail(item, "approved in spite of "+what+": "+test.String())
		}
		return gate.Pass(item, "approved, with none")
	}
	reason := gate.Check{Item: "a rejection names a reason", OK: true}
	switch {
	case approved:
		reason.Note = "not a rejection"
	case holds(blocking):
		reason.Note = "rejected for a blocking item: " + blocking.String()
	case holds(unmet):
		reason.Note = "rejected for an unmet finding: " + unmet.String()
	default:
		reason.OK, reason.Note = false, "not approved, but it names no blocking item and no unmet finding"
	}
	return []gate.Check{
		without("an approval has no blocking item", "a blocking item", blocking),
		without("an approval has no unmet finding", "an unmet finding", unmet),
		reason,
	}, nil
}
