package builtin

import (
	"context"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/suite/testgates"
)

var testsProveChange = gate.Definition{
	Name: "tests_prove_change", Revision: 2, NeedsChange: true,
	Doc: "A test that passes now fails on the old code.",
	Options: []gate.Option{
		suiteOption,
		{Name: "field", Type: gate.Field, Holds: testgates.NamesOfTests, Doc: "The field that names the tests which must fail on the old code."},
	},
	Describe: func(c gate.Config, code func(string) string) string {
		text := "At least one test that passes now fails on the code as it was before your work"
		if field := c.Path("field"); field != nil {
			return text + ", and so does each that " + code(field.String()) + " names."
		}
		return text + "."
	},
	Advice: "Add a test that fails without your change to the code and passes with it.",
	// The new tests run in the worktree and perhaps in a copy, and the rounds on the old code may take two timeouts.
	Commands: suiteRuns(4),
	Begin:    testgates.RecordBaselines,
	Run: func(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
		return testgates.Prove(ctx, in, declarations(in))
	},
}
