package setup

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// workingSuites returns the project's suites that give a report. One that gives none would fail
// every turn, so it stays out of the spec.
func (j *job) workingSuites(ctx context.Context) (working []shape.Suite, err error) {
	suites := findSuites(j.top, j.from)
	if len(suites) == 0 {
		j.note("No test suite was found (go test, pytest, node --test, Vitest, Jest, cargo-nextest or Maven), so no tests are checked. "+
			"Add yours under test_suites in %s, as its comment shows.", specFile)
	}
	for _, suite := range suites {
		outcome := noReport
		if !suite.lacking {
			outcome, err = j.try(ctx, suite.Suite)
		}
		if outcome == noReport && err == nil && suite.otherwise != nil {
			suite.Argv = suite.otherwise
			outcome, err = j.try(ctx, suite.Suite)
		}
		if err != nil {
			return nil, err
		}
		switch outcome {
		case noReport:
			j.incomplete = true
			j.note("The suite %s is not in the spec, since it gives no usable report. It needs %s.", suite.Name, suite.needs)
			continue
		case someFail:
			suite.Baseline = true
			j.note("The suite %s fails already, so it has baseline: true, which runs it at each prompt too. Take that out once it passes.", suite.Name)
		}
		working = append(working, suite.Suite)
	}
	switch {
	case j.incomplete && len(working) == 0:
		j.note("No tests are checked until then. Run setup again when that is in place, or add your own command under test_suites in %s.", specFile)
	case j.incomplete:
		j.note("When that is in place, delete %s and run setup again.", specFile)
	}
	return working, nil
}

// tryOwnSuites runs the suites of a spec that was there.
func (j *job) tryOwnSuites(ctx context.Context, name string, suites []shape.Suite) error {
	if len(suites) == 0 {
		j.note("%s has no test_suites. To have the tests checked, add one, with the gates tests_pass and tests_intact.", name)
	}
	for _, suite := range suites {
		switch outcome, err := j.try(ctx, suite); {
		case err != nil:
			return err
		case outcome == noReport:
			j.incomplete = true
			j.note("The suite %s gives no usable report, so no turn can pass. Mend it under test_suites in %s.", suite.Name, name)
		case outcome == someFail && !suite.Baseline:
			j.note("The suite %s fails already. Give it baseline: true, or the agent is asked to mend it on every turn.", suite.Name)
		}
	}
	return nil
}

type trial int

const (
	noReport trial = iota
	someFail
	allPass
)

// shownLines is how much of a failed run's output is shown.
const shownLines = 12

// try runs a suite once, and shows how it went. A dry run takes it that the suite works.
func (j *job) try(ctx context.Context, suite shape.Suite) (trial, error) {
	if j.DryRun {
		j.say("Would run %s", gatespec.SuiteCommand(suite))
		return allPass, nil
	}
	j.say("Running %s", gatespec.SuiteCommand(suite))
	result, err := testrun.Once(ctx, suite, j.top, environ.Clean(os.Environ()))
	if errors.Is(err, command.ErrCannotRun) {
		j.say("%s", indent(err.Error()))
		return noReport, nil
	} else if err != nil {
		return noReport, err
	}
	counts, failure := result.Report.Counts(), result.Failure()
	if failure == "" {
		j.say("    %s (%s)", counts, result.Ended)
		return allPass, nil
	}
	if result.Problem == "" && counts.Failed > 0 && hasRunATest(result) {
		j.say("%s", indent(failure))
		return someFail, nil
	}
	lines := strings.Split(result.Output, "\n")
	j.say("%s", indent(failure+"\n"+strings.Join(lines[max(len(lines)-shownLines, 0):], "\n")))
	return noReport, nil
}

// hasRunATest tells a suite whose every test fails from one that does not even load, as when its
// dependencies are missing.
func hasRunATest(result *testrun.Result) bool {
	for _, test := range result.Report.Tests {
		if !test.Whole {
			return true
		}
	}
	return false
}
