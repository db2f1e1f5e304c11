package testgates

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
)

// This file decides which failures in the worktree are not the agent's doing.

var (
	failedAlready   = cause{one: "fails, as it did before the agent's work", many: "fail, as they did before the agent's work"}
	failedForOthers = cause{
		one:  "fails without the agent's work too, and somebody else is at work on its inputs",
		many: "fail without the agent's work too, and somebody else is at work on their inputs",
	}
	failedByDrift = cause{
		one:  "fails on the old code too, where it used to pass, so something outside the code has changed",
		many: "fail on the old code too, where they used to pass, so something outside the code has changed",
	}
)

const byUnknown = "a change whose author is unknown"

// judgeFailures fails the failed tests, but for those that have an excuse.
func (j *passJudge) judgeFailures(ctx context.Context) error {
	tests := j.now.Report.Tests
	failures := j.now.Report.Failures()
	if len(failures) == 0 {
		return nil
	}
	history := newHistory(j)
	unknown := j.unknownWork(ctx)
	othersAreAtWork := j.othersAreAtWork(ctx)
	for _, i := range failures {
		test := tests[i]
		note := "failed" + within(test)
		if test.Whole {
			note = "could not be built or loaded, or failed outside its tests"
			test.Message = cmp.Or(test.Message, j.now.Output)
		}
		isNamed := j.failing.test(test) != nil || test.Whole && j.failing.file(j.turn.Dir, test.File, test.Name) != nil
		if isNamed || j.Baseline || othersAreAtWork {
			excuse, doubt, err := history.failedBefore(ctx, i)
			if err != nil {
				return err
			}
			if excuse == failedAlready && !isNamed && !j.Baseline {
				excuse = failedForOthers
			}
			if excuse.one != "" {
				j.found.warnOf(test, excuse)
				continue
			}
			if isNamed {
				note += fmt.Sprintf(", and %s does not excuse it, since %s", j.failing.field, doubt)
			}
		}
		if len(unknown) > 0 {
			without, err := j.inCopy(ctx, variant{old: unknown})
			if err != nil {
				return err
			}
			if history.failureIn(ctx, without.Report, i) == nil {
				const why = " after " + byUnknown + ", to "
				j.found.warnOf(test, cause{one: "fails" + why + someOf(unknown), many: "fail" + why + someOf(unknown)})
				continue
			}
		}
		j.found.fail(test.Name, note, test.Message)
	}
	return nil
}

// history looks the failures of the run in the worktree up in other runs.
type history struct {
	*passJudge
	compared map[*testreport.Report]func(index int) *testreport.Test
	paired   map[*testreport.Report][]int
	before   *baseline
	earlier  *testrun.Result
}

func newHistory(j *passJudge) *history {
	return &history{
		passJudge: j,
		compared:  map[*testreport.Report]func(int) *testreport.Test{},
		paired:    map[*testreport.Report][]int{},
	}
}

// failureIn returns the entry that shows a test to fail in another run, or nil.
func (h *history) failureIn(ctx context.Context, other *testreport.Report, index int) *testreport.Test {
	if h.compared[other] == nil {
		tests := h.now.Report.Tests
		pairs := h.follow(ctx, tests, other.Tests)
		broken := brokenOf(other.Tests)
		h.compared[other] = func(i int) *testreport.Test {
			switch {
			case pairs[i] < 0:
				return h.brokenAround(ctx, tests[i], broken)
			case other.Tests[pairs[i]].Outcome == testreport.Failed:
				return &other.Tests[pairs[i]]
			}
			return nil
		}
	}
	return h.compared[other](index)
}

// failedBefore returns the excuse of a test that failed before the agent's work, or else why it has none.
func (h *history) failedBefore(ctx context.Context, index int) (excuse cause, doubt string, err error) {
	test := h.now.Report.Tests[index]
	if h.isWrittenAnew(ctx, test) {
		return cause{}, "it is a new test", nil
	}
	if h.before == nil {
		h.earlier = h.hint()
		h.before, err = h.baseline(ctx)
	}
	switch before := h.before; {
	case err != nil:
		return cause{}, "", err
	case before == nil:
		return cause{}, "a plain folder has no earlier run unless the suite has baseline: true", nil
	case before.Problem != "":
		return cause{}, "the old code gives no result to compare with: " + before.Problem, h.unfitBaseline(ctx, before)
	case h.failureIn(ctx, before.Report, index) == nil:
		return h.failsByDrift(ctx, index)
	case before.InCopy && !works(before.Result) && !h.isUncounted():
		// Every test fails there, which the copy alone may explain.
		if err := h.unfitCopy(ctx); err != nil {
			return cause{}, "", err
		}
	}
	if len(h.before.rebuilt) > 0 && (h.earlier == nil || h.failureIn(ctx, h.earlier.Report, index) == nil) {
		return cause{}, someOf(h.before.rebuilt) + " has been rebuilt, and no run from before that shows it failing", nil
	}
	return failedAlready, "", nil
}

// failsByDrift is for a test that passed at the baseline. If that was some time ago, a service may have
// gone down or a package been upgraded since, and then the old code now fails in the very same way.
func (h *history) failsByDrift(ctx context.Context, index int) (excuse cause, doubt string, err error) {
	const passed = "it did not fail before the agent's work"
	test := h.now.Report.Tests[index]
	isNamed := h.failing.test(test) != nil
	if !h.before.isRemembered || !isNamed && !h.Baseline || len(h.rebuilt(ctx, h.now)) > 0 {
		return cause{}, passed, nil
	}
	today, err := h.todaysBaseline(ctx)
	if err != nil {
		return cause{}, "", err
	}
	if failure := h.failureIn(ctx, today.Report, index); failure != nil && gist(failure.Message) == gist(test.Message) {
		return failedByDrift, "", nil
	}
	return cause{}, passed, nil
}

var numbers = regexp.MustCompile(`0x[0-9a-f]+|\d+`)

// gist returns the first line of a message without its numbers, which may be of lines, times or ports.
func gist(message string) string {
	first, _, _ := strings.Cut(message, "\n")
	return numbers.ReplaceAllString(first, "")
}

// unfitBaseline returns an error if a baseline gave no result only because it ran in the copy.
func (s *suite) unfitBaseline(ctx context.Context, before *baseline) error {
	if !before.InCopy {
		return nil
	}
	return s.unfitCopy(ctx)
}

// excuseRun is for a run that fails as a whole, in a way that failsAlike knows in other runs. It reports
// whether that is a warning. The error says so if somebody else's work is the cause, since then nothing
// was checked.
func (j *passJudge) excuseRun(ctx context.Context, note string, failsAlike func(*testrun.Result) bool) (bool, error) {
	if j.othersAreAtWork(ctx) {
		before, err := j.baseline(ctx)
		if err != nil {
			return false, err
		}
		if failsAlike(before.Result) {
			const why = "does not run without the agent's work either, and somebody else is at work on its inputs"
			return false, j.cannotRun(why, j.now)
		}
	}
	unknown := j.unknownWork(ctx)
	if len(unknown) == 0 {
		return false, nil
	}
	without, err := j.inCopy(ctx, variant{old: unknown})
	if err != nil || failsAlike(without) {
		return false, err
	}
	j.found.warn(j.describe(), note+"; that comes of "+byUnknown+", to "+someOf(unknown), j.now.Output)
	return true, nil
}

// judgeBadExit is for a command that fails though all its tests pass, as with a linter or a coverage floor.
func (j *passJudge) judgeBadExit(ctx context.Context) error {
	note := "ended with " + j.now.Ended + ", though no test failed"
	isNamed := j.failing.test(testreport.Test{Path: []string{j.Name}}) != nil
	if j.Baseline || isNamed || j.othersAreAtWork(ctx) {
		before, err := j.baseline(ctx)
		if err != nil {
			return err
		}
		if before != nil && before.Problem == "" && !before.ExitedWell {
			j.found.warn(j.describe(), note+"; it did not exit 0 before the agent's work either", j.now.Output)
			return nil
		}
	}
	isExcused, err := j.excuseRun(ctx, note, func(other *testrun.Result) bool {
		return other.Problem == "" && !other.ExitedWell
	})
	if !isExcused && err == nil {
		j.found.fail(j.describe(), note, j.now.Output)
	}
	return err
}
