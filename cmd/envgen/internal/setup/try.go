package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/setup/runners"
	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// attempt is one way to run a suite, and what came of it.
type attempt struct {
	runners.Way
	// result is nil in a dry run, which takes it that the way works.
	result *testrun.Result
	// copyProblem says what goes wrong only in a copy of the worktree.
	copyProblem string
}

// try runs a suite in the worktree and in the copy, and shows how it went. Only a way that does better
// than its rival, which may be nil, is tried in the copy and remembered as the newest run.
func (j *job) try(ctx context.Context, way runners.Way, rival *attempt) (*attempt, error) {
	a := &attempt{Way: way}
	shown := gatespec.SuiteCommand(way.Suite).String()
	if way.Dir != "" {
		shown += ", in " + way.Dir
	}
	if j.DryRun {
		j.say("Would run %s", shown)
		return a, nil
	}
	j.say("Running %s", shown)
	variables := environ.Clean(os.Environ())
	var err error
	if rival != nil {
		a.result, err = testrun.Once(ctx, way.Suite, j.checkout.Top, variables)
	}
	if err == nil && (rival == nil || a.beats(rival)) {
		err = a.prove(ctx, j.checkout.Top, variables)
	}
	if errors.Is(err, command.ErrCannotRun) {
		a.result = &testrun.Result{Report: new(testreport.Report), Problem: err.Error()}
	} else if err != nil {
		return nil, err
	}
	j.say("%s", indent(a.summary()))
	return a, nil
}

// prove runs the suite in the worktree and, if it works there, in the copy.
func (a *attempt) prove(ctx context.Context, top string, variables []string) error {
	trial, err := testgates.Try(ctx, top, a.Suite, variables)
	a.result = trial.InWorktree
	a.copyProblem = trial.CopyProblem
	if inCopy := (attempt{Way: a.Way, result: trial.InCopy}); !inCopy.works() {
		a.copyProblem = inCopy.cause()
	}
	return err
}

func (a *attempt) counts() testreport.Counts {
	if a.result == nil {
		return testreport.Counts{}
	}
	return a.result.Report.Counts()
}

// works reports whether a test passed, and the report explains the exit status.
func (a *attempt) works() bool {
	if a.result == nil {
		return true
	}
	counts := a.counts()
	return a.result.Problem == "" && counts.Passed > 0 && (a.result.ExitedWell || counts.Failed > 0)
}

func (a *attempt) beats(rival *attempt) bool {
	return a.works() && (rival == nil || a.counts().Passed > rival.counts().Passed)
}

// brokenFiles counts the files and packages that did not load.
func (a *attempt) brokenFiles() (count int) {
	if a.result == nil {
		return 0
	}
	for _, test := range a.result.Report.Tests {
		if test.Broken() {
			count++
		}
	}
	return count
}

func (a *attempt) summary() string {
	switch {
	case a.Report == shape.NoReport && a.result.Problem == "":
		return a.result.Ended
	case a.works():
		return fmt.Sprintf("%s (%s)", a.counts(), a.result.Ended)
	}
	return a.result.Failure()
}

// failedTests names the first few tests that failed.
func (a *attempt) failedTests() string {
	const shown = 3
	failures := a.result.Report.Failures()
	var names []string
	for _, i := range failures[:min(len(failures), shown)] {
		names = append(names, a.result.Report.Tests[i].Name)
	}
	if len(failures) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(failures)-shown))
	}
	return strings.Join(names, "\n")
}

// shownLines is how much of a failure's message or of a run's output is shown.
const shownLines = 10

// cause says why an attempt does not work, in the runner's own words.
func (a *attempt) cause() string {
	report := a.result.Report
	if failures := report.Failures(); len(failures) > 0 && a.Report != shape.NoReport && a.result.Problem == "" {
		first := report.Tests[failures[0]]
		lines := nonBlankLines(first.Name + ": " + first.Message)
		if len(lines) > shownLines { // Some runners give the cause first, and others last.
			lines = slices.Concat(lines[:shownLines/2], []string{"..."}, lines[len(lines)-shownLines/2:])
		}
		return strings.Join(lines, "\n")
	}
	lines := nonBlankLines(testreport.Excerpt(a.result.Output))
	return strings.Join(append([]string{a.summary()}, lines[max(len(lines)-shownLines, 0):]...), "\n")
}

func nonBlankLines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
}

// attempts are the ways of one suite that were tried.
type attempts []*attempt

// best returns the first of those in which most tests pass, or nil if none works.
func (all attempts) best() (best *attempt) {
	for _, a := range all {
		if a.beats(best) {
			best = a
		}
	}
	return best
}

// foundNoTests reports whether a runner was content, though no test passed.
func (all attempts) foundNoTests() bool {
	return slices.ContainsFunc(all, func(a *attempt) bool {
		return !a.works() && a.result.Problem == "" && a.result.ExitedWell
	})
}

// mostTelling returns the attempt that got furthest: to a report, or else to any output.
func (all attempts) mostTelling() *attempt {
	at := slices.IndexFunc(all, func(a *attempt) bool { return a.Report != shape.NoReport && len(a.result.Report.Tests) > 0 })
	if at < 0 {
		at = slices.IndexFunc(all, func(a *attempt) bool { return a.result.Output != "" })
	}
	return all[max(at, 0)]
}
