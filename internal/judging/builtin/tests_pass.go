package builtin

import (
	"context"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/suite/testgates"
)

var testsPass = gate.Definition{
	Name: "tests_pass", Revision: 2,
	Doc: "The test suites pass, by their own reports.",
	Options: []gate.Option{
		suiteOption,
		{Name: "field", Type: gate.Field, Holds: gate.Number, Doc: "The field that claims how many tests passed."},
	},
	Describe: func(c gate.Config, code func(string) string) string {
		text := "The tests pass, and at least one runs: " + describeSuites(c, code) + "."
		if field := c.Path("field"); field != nil {
			text += " A number in " + code(field.String()) + " is how many passed."
		}
		return text
	},
	Advice:   "Fix the code so that these tests pass. Do not skip, remove or weaken a test to get there.",
	Commands: suiteRuns(1),
	Begin:    testgates.RecordBaselines,
	Run: func(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
		return testgates.Pass(ctx, in, declarations(in))
	},
}

var suiteOption = gate.Option{Name: "suite", Type: gate.SuiteName, Distinguishes: true, Doc: "The one test suite to run, in place of all."}

func describeSuites(c gate.Config, code func(string) string) string {
	var commands []string
	for _, suite := range c.Suites() {
		command := code(gate.SuiteCommand(suite).String())
		if suite.Dir != "" {
			command += " in " + code(suite.Dir)
		}
		commands = append(commands, command)
	}
	return strings.Join(commands, " and ")
}

// suiteRuns lists each suite's command as often as a gate may spend its timeout, and once more for a baseline.
func suiteRuns(times int) func(gate.Config) []gate.Command {
	return func(c gate.Config) (commands []gate.Command) {
		for _, suite := range c.Suites() {
			commands = append(commands, slices.Repeat([]gate.Command{gate.SuiteCommand(suite)}, times)...)
			if suite.Baseline {
				commands = append(commands, gate.SuiteCommand(suite))
			}
		}
		return commands
	}
}
