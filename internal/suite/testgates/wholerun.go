package testgates

import (
	"context"
	"fmt"
	"regexp"
	"sync"

	"github.com/envgen/envgen/internal/suite/testrun"
)

// coverage finds the message of a coverage threshold, which old tests cannot be expected to reach on new code.
var coverage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)required test coverage of .* not reached|coverage failure|` +
		`coverage .*(?:threshold.* not met|not meet .*threshold)`)
})

// judgeWholeRun is for a run of the old tests that failed without naming a test.
func (j *intactJudge) judgeWholeRun(ctx context.Context) error {
	last := j.outcome.last
	note := fmt.Sprintf("ended with %s for %s, though none failed", last.Ended, oldOnNew)
	switch {
	case last.Problem != "":
		return j.judgeNoRun(ctx, last.Problem)
	case !ranAny(last.Report) && ranAny(j.outcome.report): // An earlier round ran them all, and this one left them out.
		return nil
	case coverage().MatchString(last.Output):
		// New code comes with the tests that cover it, so this is what every honest change looks like.
		return nil
	}
	failsAlike := func(run *testrun.Result) bool {
		return run.Problem == "" && !run.ExitedWell && len(run.Report.Failures()) == 0
	}
	if failsAlike(j.now) && j.judgedByPass {
		return nil
	}
	isAlike := failsAlike(j.now)
	if !isAlike {
		control, err := j.control(ctx)
		if err != nil {
			return err
		}
		isAlike = failsAlike(control)
	}
	if isAlike {
		j.found.warn(j.describe(), note+", but that says nothing about the agent: so do the new tests", last.Output)
	} else {
		j.found.fail(j.describe(), note+"; the command as it was checks something that the new code breaks", last.Output)
	}
	return nil
}

// judgeNoRun is for old tests that gave no result. That is the agent's to answer for unless the copy is the cause.
func (j *intactJudge) judgeNoRun(ctx context.Context, cause string) error {
	if err := j.missingTools(ctx, j.now); err != nil {
		return err
	}
	if err := j.unfitCopy(ctx); err != nil {
		return err
	}
	const note = "could not run its old tests on the new code, so nothing shows that they still hold: "
	j.found.fail(j.describe(), note+cause, j.outcome.last.Output)
	return nil
}
