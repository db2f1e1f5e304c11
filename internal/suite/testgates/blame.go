package testgates

import (
	"cmp"
	"context"
	"slices"

	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/runtime/trace"
)

// This file decides whether the agent answers for an old test that fails on the new code.

var (
	failsAnyway = cause{
		one:  "fails as it was and as it is, so it says nothing about the change to the tests",
		many: "fail as they were and as they are, so they say nothing about the change to the tests",
	}
	isFlaky = cause{
		one:  "is flaky: the old test failed, and passed when it was tried again",
		many: "are flaky: the old tests failed, and passed when they were tried again",
	}
	needsTheWorktree = cause{
		one:  "is not checked: it fails in the copy with the new tests too, and needs what only the worktree has",
		many: "are not checked: they fail in the copy with the new tests too, and need what only the worktree has",
	}
	hidesOldFailure = cause{
		one:  "failed before the agent's work and still does, and the change to the tests hides that",
		many: "failed before the agent's work and still do, and the change to the tests hides that",
	}
)

// judgeFailure asks the other runs, cheapest first, whether an old test's failure is the agent's doing.
func (j *intactJudge) judgeFailure(ctx context.Context, index int, declaration *trace.Test) error {
	test := j.tests[index]
	failsNow, err := j.inNow.has(index, testreport.Failed)
	switch {
	case err != nil || failsNow && j.judgedByPass:
		return err
	case declaration != nil && test.Whole:
		j.found.warnOf(test, declaredByFile(test.Name, declaration))
		return nil
	case declaration != nil:
		j.found.warnOf(test, declaredByName(declaration, "fails as it was"))
		return nil
	case failsNow:
		j.found.warnOf(test, failsAnyway)
		return nil
	}
	excuses := []struct {
		applies bool
		find    finder
		outcome testreport.Outcome
		why     cause
	}{
		{!test.Whole, j.inRetry, testreport.Passed, isFlaky},
		{true, j.inControl, testreport.Failed, needsTheWorktree},
		{j.Baseline && !j.declareFailing, j.atBaseline, testreport.Failed, hidesOldFailure},
	}
	for _, excuse := range excuses {
		if !excuse.applies {
			continue
		}
		holds, err := excuse.find.has(index, excuse.outcome)
		if err == nil && holds && excuse.why == needsTheWorktree {
			err = j.unfitCopy(ctx)
		}
		if err != nil {
			return err
		}
		if holds {
			j.found.warnOf(test, excuse.why)
			return nil
		}
	}
	j.found.fail(test.Name, j.accusation(ctx, index)+within(test), test.Message)
	return nil
}

// accusation says what has become of an old test that fails on the new code.
func (j *intactJudge) accusation(ctx context.Context, index int) string {
	test := j.tests[index]
	now, _ := j.inNow(index) // The run in the worktree has been made.
	changed := j.split(ctx).tests
	what := "passes only with the change to " + someOf(changed)
	switch {
	case test.Whole:
		what = "has old tests that do not build or load with the new code"
	case j.isUncounted() || len(j.found.failures) > maxListed:
	case now == nil && j.stillDefines(ctx, test):
		what = "was edited to pass"
	case now == nil:
		what = "fails on the new code, and was removed or no longer runs"
	case now.Outcome == testreport.Skipped:
		what = "fails on the new code, and is skipped now"
	case len(j.filesWith(ctx, test, changed)) > 0:
		what = "was edited to pass"
	}
	if j.layer > 0 {
		what = "is from an earlier turn, and " + what
	}
	if j.declared.field == "" {
		return what + ", which this phase does not allow"
	}
	return what + ", and is not declared"
}

// stillDefines reports whether the function of a case that is gone still runs, with other cases.
func (j *intactJudge) stillDefines(ctx context.Context, test testreport.Test) bool {
	isCase := test.Defined() != test.Path[len(test.Path)-1]
	isSibling := func(other testreport.Test) bool {
		return other.Outcome == testreport.Passed && other.Scope == test.Scope && other.Defined() == test.Defined()
	}
	return isCase && slices.ContainsFunc(j.now.Report.Tests, isSibling) && len(j.filesWith(ctx, test, j.split(ctx).tests)) > 0
}

// judgeUnbuilt is for a file or a package that does not build. Its entry has the file's name, if one is to blame.
func (j *intactJudge) judgeUnbuilt(ctx context.Context, index int) error {
	entry := j.tests[index]
	file := entry.Name
	if j.onlyDescribesPackage(ctx, file) || testfiles.IsManifest(file) && !j.touchesTestSettings(ctx, file) {
		// The new code needs the file, as it does for a new dependency. It is then a part of the code.
		j.explained = true
		return nil
	}
	declaration := cmp.Or(j.declared.file(j.turn.Dir, file, entry.File), j.declaredTestByTest(ctx, entry))
	j.explained = j.explained || declaration != nil
	return j.judgeFailure(ctx, index, declaration)
}

// declaredTestByTest returns a declaration if every test that the old file defines has one.
func (j *intactJudge) declaredTestByTest(ctx context.Context, entry testreport.Test) (declaration *trace.Test) {
	for _, name := range testfiles.Defined(entry.Name, read(ctx, j.set.Before, entry.Name)) {
		declaration = j.declared.test(testreport.Test{Path: []string{name}, Scope: entry.Scope, File: entry.Name})
		if declaration == nil {
			return nil
		}
	}
	return declaration
}
