package builtin

import (
	"slices"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

var testsIntact = gate.Definition{
	Name: "tests_intact", Revision: 2, NeedsChange: true,
	Doc: "The tests as they were still pass on the new code, but for those that the envelope declares.",
	Options: []gate.Option{
		suiteOption,
		{
			Name: "field", Type: gate.Field, Usual: "changed_tests", MayLackUsual: true, Holds: testgates.NamesOfTests,
			Doc: "The field that declares the existing tests that were changed, skipped or removed.",
		},
		{Name: "declare_failing", Type: gate.Flag, Doc: "Whether a test that failed at the baseline must be declared too, if the change to the tests hides its failure."},
	},
	Describe: func(c gate.Config, code func(string) string) string {
		text := "The tests as they were before your work still pass on the new code"
		if !slices.ContainsFunc(c.Kind.Gates, func(g shape.Gate) bool { return g.Name == "tests_pass" }) {
			text += " (" + describeSuites(c, code) + ")"
		}
		if c.Flag("declare_failing") {
			text = "No test that failed before your work is skipped, removed or weakened. " + text
		}
		if field := c.Path("field"); field != nil {
			return text + ", but for those that " + code(field.String()) + " names as the runner prints them. A test file that no longer builds is named by its path."
		}
		return text + "."
	},
	Advice: "Put the tests back and fix the code. Declare a changed test only if the task asked for the behavior that it checked to change.",
	// The new tests run in the worktree and perhaps in a copy, and the rounds of the old tests may take two timeouts.
	Commands: suiteRuns(4),
	Begin:    testgates.RecordBaselines,
	Run:      testgates.Intact,
}

// declarations lets another gate see what the envelope declares to tests_intact.
func declarations(in *gate.Input) testgates.Declarations {
	return func(suite string) *testgates.Names {
		for _, entry := range in.Kind.Gates {
			c := gate.Config{Gate: entry, Definition: &testsIntact, Kind: in.Kind}
			runs := entry.Name == testsIntact.Name && !slices.Contains(in.Kind.Contract.CustomGates, entry.Name) &&
				(entry.When == nil || entry.When.Holds(in.Kind.Type, in.Document))
			if runs && slices.ContainsFunc(c.Suites(), func(s shape.Suite) bool { return s.Name == suite }) {
				return testgates.NamesIn(in.Document, c.Path("field"))
			}
		}
		return nil
	}
}
