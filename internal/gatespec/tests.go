package gatespec

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// TestsPass declares tests_pass.
var TestsPass = &Definition{
	Name: "tests_pass", Revision: 2,
	Doc: "The test suites pass, by their own reports.",
	Options: []Option{
		suiteOption,
		{Name: "field", In: inField, Type: Field, Holds: oneNumber, Doc: "The field that claims how many tests passed."},
		{
			Name: "failing", In: func(g *shape.Gate) any { return &g.Failing }, Type: Field, Holds: namesOfTests, Revision: 3,
			Doc: "The field that names the tests which failed before the agent's work, and may go on failing.",
		},
	},
	Describe: func(c Config, code func(string) string) string {
		text := "The tests pass, and at least one runs: " + describeSuites(c, code) + "."
		if field := c.Field(); field != nil {
			text += " A number in " + code(field.String()) + " is how many passed."
		}
		if c.Gate.Failing != nil {
			text += " A test that failed before your work may go on failing if " + code(c.Gate.Failing.String()) +
				" names it, but do not name one that you were asked to fix."
		}
		return text
	},
	Advice: "Fix the code so that these tests pass. Do not skip, remove or weaken a test to get there.",
	// The suite runs in the worktree, and perhaps for a baseline in the copy.
	Commands: suiteRuns(2),
}

// TestsIntact declares tests_intact.
var TestsIntact = &Definition{
	Name: "tests_intact", Revision: 2, NeedsChange: true,
	Doc: "The tests as they were still pass on the new code, but for those that the envelope declares.",
	Options: []Option{
		suiteOption,
		{
			Name: "field", In: inField, Type: Field, Usual: "changed_tests", MayLackUsual: true, Holds: namesOfTests,
			Doc: "The field that declares the existing tests that were changed, skipped or removed.",
		},
		{
			Name: "declare_failing", In: func(g *shape.Gate) any { return &g.DeclareFailing }, Type: Flag,
			Doc: "Whether a change that hides a test which failed already must be declared too. It is true by default.",
		},
	},
	Describe: func(c Config, code func(string) string) string {
		text := "The tests as they were before your work still pass on the new code"
		if !slices.ContainsFunc(c.Kind.Gates, func(g shape.Gate) bool { return g.Name == "tests_pass" }) {
			text += " (" + describeSuites(c, code) + ")"
		}
		if c.DeclaresFailing() {
			text = "No test that failed before your work is skipped, removed or weakened. " + text
		}
		if field := c.Field(); field != nil {
			return text + ", but for those that " + code(field.String()) + " names as the runner prints them. " +
				"The path of a changed test file or data file stands for all the tests that it affects."
		}
		return text + "."
	},
	Advice: "Put the tests back and fix the code. " +
		"Declare a changed test only if the task asked for the behavior that it checked to change.",
	// The new tests run in the worktree and perhaps in the copy. The rounds of the old tests may take two
	// timeouts, and a failure among them is tried again.
	Commands: suiteRuns(5),
}

// TestsProveChange declares tests_prove_change.
var TestsProveChange = &Definition{
	Name: "tests_prove_change", Revision: 2, NeedsChange: true,
	Doc: "A test that passes now fails on the old code.",
	Options: []Option{
		suiteOption,
		{
			Name: "field", In: inField, Type: Field, Holds: namesOfTests,
			Doc: "The field that names the tests which must fail on the old code.",
		},
	},
	Describe: func(c Config, code func(string) string) string {
		text := "At least one test that passes now fails on the code as it was before your work"
		if field := c.Field(); field != nil {
			return text + ", and so does each that " + code(field.String()) + " names."
		}
		return text + "."
	},
	Advice: "Add a test that fails without your change to the code and passes with it.",
	// The new tests run in the worktree and perhaps in a copy, and the rounds on the old code may take two timeouts.
	Commands: suiteRuns(4),
}

var suiteOption = Option{
	Name: "suite", In: func(g *shape.Gate) any { return &g.Suite }, Type: SuiteName, Distinguishes: true,
	Doc: "The one test suite to run, in place of all.",
}

// TestNameKey is where an item of a list of objects has its test's name, unless the field's path says otherwise.
const TestNameKey = "name"

var namesOfTests = FieldType{Name: "a list of names, or of objects that have a name", Suits: func(t *shape.Type) bool {
	if anyStrings.Suits(t) {
		return true
	}
	names, err := shape.Path{{Each: true}, {Key: TestNameKey}}.Types(t)
	return err == nil && !slices.ContainsFunc(names, func(t *shape.Type) bool { return !isText(t) })
}}

// DeclaresFailing returns the option declare_failing of tests_intact.
func (c Config) DeclaresFailing() bool { return c.Gate.DeclareFailing == nil || *c.Gate.DeclareFailing }

// Suites returns the suite that the option suite names, or else all of the contract's.
func (c Config) Suites() []shape.Suite {
	return slices.DeleteFunc(slices.Clone(c.Kind.Contract.TestSuites), func(s shape.Suite) bool {
		return c.Gate.Suite != "" && s.Name != c.Gate.Suite
	})
}

func describeSuites(c Config, code func(string) string) string {
	var commands []string
	for _, suite := range c.Suites() {
		command := code(SuiteCommand(suite).String())
		if suite.Dir != "" {
			command += " in " + code(suite.Dir)
		}
		commands = append(commands, command)
	}
	return strings.Join(commands, " and ")
}

// suiteRuns lists each suite's command as often as a gate may spend its timeout.
func suiteRuns(times int) func(Config) []Command {
	return func(c Config) (commands []Command) {
		for _, suite := range c.Suites() {
			commands = append(commands, slices.Repeat([]Command{SuiteCommand(suite)}, times)...)
		}
		return commands
	}
}
