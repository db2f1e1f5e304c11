package testgates

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/runtime/trace"
)

// Intact decides tests_intact.
func Intact(ctx context.Context, in *Input) ([]trace.Check, error) {
	declared := NamesIn(in.Document, in.Field)
	var checks []trace.Check
	for _, s := range suitesOf(in) {
		if len(s.split(ctx).tests) == 0 {
			checks = append(checks, evidence.Pass(s.describe(), "no test file changed"))
			continue
		}
		j := intactJudge{suite: s, declared: declared, declareFailing: in.DeclareFailing}
		if err := j.judge(ctx); err != nil {
			return nil, err
		}
		shown := &testreport.Report{Tests: j.tests}
		evidence := s.evidence(oldOnNew, shown)
		evidence.Declared, evidence.Diff = declared.all[:min(len(declared.all), maxDeclared)], s.diff(ctx)
		in.Evidence = append(in.Evidence, evidence)
		checks = append(checks, j.found.close(s, fmt.Sprintf("%s: %s", oldOnNew, shown.Counts()))...)
	}
	return checks, nil
}

// maxDeclared is how many declarations the evidence repeats. The envelope has them all.
const maxDeclared = 200

type intactJudge struct {
	*suite
	declared *Names
	// declareFailing says that a test which failed at the baseline may not be silenced without a declaration either.
	declareFailing bool
	found          findings
	outcome        *oldTests
	// tests are the old tests, followed by an entry for each file that did not build.
	tests []testreport.Test
	// Each of these says whether one of the tests failed in another run, which it makes when first asked.
	failedInWorktree, failedInControl, failedAtBaseline func(index int) (bool, error)
	// explained says that there is an accepted cause for old tests that did not run.
	explained bool
}

func (j *intactJudge) judge(ctx context.Context) error {
	now, err := j.inWorktree(ctx)
	if err != nil {
		return err
	}
	if j.outcome, err = j.runOldTests(ctx, j.declared); err != nil {
		return err
	}
	old := j.outcome
	j.tests = slices.Clone(old.report.Tests)
	for _, unbuilt := range old.unbuilt {
		j.tests = append(j.tests, unbuilt.entry)
		j.tests[len(j.tests)-1].Name = unbuilt.file
	}
	j.failedInWorktree, j.failedInControl = j.failedInRun(ctx, j.inWorktree), j.failedInRun(ctx, j.control)
	j.failedAtBaseline = j.failedInRun(ctx, j.baseline)
	if isFirst, err := j.hadNoTests(ctx); isFirst || err != nil {
		j.tests = nil
		return err
	}

	for i, unbuilt := range old.unbuilt {
		if err := j.judgeUnbuilt(ctx, len(old.report.Tests)+i, unbuilt); err != nil {
			return err
		}
	}
	for _, i := range old.report.Failures() {
		switch test := j.tests[i]; {
		case isWholeRun(test):
			err = j.judgeWholeRun(ctx, now)
		case test.Whole:
			err = j.judgeUnbuilt(ctx, i, unbuiltFile{test.Name, test})
		default:
			err = j.judgeFailure(i, "the old test fails on the new code"+within(test), j.declared.test(test))
		}
		if err != nil {
			return err
		}
	}
	if err := j.judgeDropped(ctx); err != nil {
		return err
	}
	if j.found.failures == 0 && !j.explained && !ranAny(old.report) {
		j.cannotRun(fmt.Sprintf("none of them ran (%s)", old.last.Ended))
	}
	if now.Problem == "" {
		for _, lost := range j.missing(ctx, old.report.Tests, now.Report) {
			test := old.report.Tests[lost.index]
			j.found.warn(test.Name, lost.how+", though the old test still passes"+within(test), "")
		}
	}
	return nil
}

func ranAny(report *testreport.Report) bool {
	return slices.ContainsFunc(report.Tests, func(test testreport.Test) bool { return !test.Whole || test.Outcome == testreport.Passed })
}

// hadNoTests reports whether the change brings the project's first tests.
func (j *intactJudge) hadNoTests(ctx context.Context) (bool, error) {
	holdsTests := func(file string) bool { return !testfiles.IsSettings(file) }
	if ranAny(j.outcome.report) || !slices.ContainsFunc(j.split(ctx).tests, holdsTests) {
		return false, nil
	}
	files, err := j.oldTestFiles(ctx)
	return !slices.ContainsFunc(files, holdsTests), err
}

func (j *intactJudge) failedInRun(ctx context.Context, run func(context.Context) (*testrun.Result, error)) func(index int) (bool, error) {
	failedThere := sync.OnceValues(func() (func(int) bool, error) {
		result, err := run(ctx)
		inResult := j.failedIn(ctx, j.tests, result)
		return func(index int) bool {
			if test := j.tests[index]; test.Whole && result != nil { // Several files may share the entry of one package.
				return slices.ContainsFunc(result.Report.Tests, func(other testreport.Test) bool { return other.Broken() && other.ID() == test.ID() })
			}
			return inResult(index)
		}, err
	})
	return func(index int) (bool, error) {
		failed, err := failedThere()
		return err == nil && failed(index), err
	}
}

// judgeFailure asks the other runs, cheapest first, whether an old test's failure is the agent's doing.
func (j *intactJudge) judgeFailure(index int, note string, declaration *trace.Test) error {
	test := j.tests[index]
	if declaration != nil {
		j.found.warn(test.Name, note+"; "+asDeclared(declaration), test.Message)
		return nil
	}
	const excused = ", but that says nothing about the agent: "
	failed, err := j.failedInWorktree(index)
	excuse := "it fails with the new tests too"
	if !failed && err == nil {
		failed, err = j.failedInControl(index)
		excuse = "it fails in the copy with the new tests too, so it needs something that only the worktree has"
	}
	if failed {
		j.found.warn(test.Name, note+excused+excuse, test.Message)
	}
	if failed || err != nil {
		return err
	}
	failedBefore, err := j.failedAtBaseline(index)
	if failedBefore {
		note += ", as it did when the phase began, and the change to the tests hides that"
	}
	if failedBefore && !j.declareFailing {
		j.found.warn(test.Name, note, test.Message)
	} else {
		j.found.fail(test.Name, note+"; "+j.declared.howToDeclare(test.Name), test.Message)
	}
	return err
}

func (j *intactJudge) judgeUnbuilt(ctx context.Context, index int, unbuilt unbuiltFile) error {
	if j.onlyDescribesPackage(ctx, unbuilt.file) || testfiles.IsManifest(unbuilt.file) && !j.touchesTestSettings(ctx, unbuilt.file) {
		j.explained = true
		j.found.warn(unbuilt.file, "was not put back, because the old tests did not all build with it as it was; its changed lines do not speak of tests", "")
		return nil
	}
	declaration := cmp.Or(j.declared.file(j.turn.Dir, unbuilt.file, unbuilt.entry.File), j.declaredTestByTest(ctx, unbuilt))
	j.explained = j.explained || declaration != nil
	return j.judgeFailure(index, "the old tests in it do not build or load with the new code", declaration)
}

// declaredTestByTest returns a declaration if every test that the old file defines has one.
func (j *intactJudge) declaredTestByTest(ctx context.Context, unbuilt unbuiltFile) (declaration *trace.Test) {
	for _, name := range testfiles.Defined(unbuilt.file, read(ctx, j.turn.Change.Before, unbuilt.file)) {
		test := testreport.Test{Path: []string{name}, Scope: unbuilt.entry.Scope, File: unbuilt.file}
		if declaration = j.declared.test(test); declaration == nil {
			return nil
		}
	}
	return declaration
}

// coverage finds the message of a coverage threshold, which old tests cannot be expected to reach on new code.
var coverage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)required test coverage of .* not reached|coverage failure|coverage .*(?:threshold.* not met|not meet .*threshold)`)
})

// judgeWholeRun is for a run of the old tests that failed without naming a test.
func (j *intactJudge) judgeWholeRun(ctx context.Context, now *testrun.Result) error {
	last := j.outcome.last
	note := fmt.Sprintf("%s ended with %s, though none failed", oldOnNew, last.Ended)
	switch {
	case last.Problem != "":
		j.cannotRun(last.Problem)
		return nil
	case !ranAny(last.Report) && ranAny(j.outcome.report): // An earlier round ran them all, and this one left them out.
		return nil
	case coverage().MatchString(last.Output):
		j.found.warn(j.describe(), note+"; they do not reach the coverage threshold without the new tests", last.Output)
		return nil
	}
	failsAlike := func(run *testrun.Result) bool {
		return run.Problem == "" && !run.ExitedWell && len(run.Report.Failures()) == 0
	}
	alike := failsAlike(now)
	if !alike {
		control, err := j.control(ctx)
		if err != nil {
			return err
		}
		alike = failsAlike(control)
	}
	if alike {
		j.found.warn(j.describe(), note+", but that says nothing about the agent: so do the new tests", last.Output)
	} else {
		j.found.fail(j.describe(), note+"; the command as it was checks something that the new code breaks", last.Output)
	}
	return nil
}

func (j *intactJudge) cannotRun(cause string) {
	j.found.fail(j.describe(), "the old tests could not run on the new code, so nothing shows that they still hold: "+cause+
		". They run in a copy that lacks what git ignores, but for the dependency folders and what the suite's link names", j.outcome.last.Output)
}
