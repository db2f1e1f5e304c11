package testgates

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/runtime/trace"
)

// maxDeclared is how many declarations the evidence repeats. The envelope has them all.
const maxDeclared = 200

// Intact decides tests_intact.
func Intact(ctx context.Context, in *Input) ([]trace.Check, error) {
	declared := NamesIn(in.Document, in.Field)
	in.Advice += " " + declared.howToDeclare()
	suites := in.suitesOf(in.Suites)
	var checks []trace.Check
	for _, s := range suites {
		var j *intactJudge
		found, err := s.settle(func(found *findings) error {
			j = &intactJudge{suite: s, declared: declared, declareFailing: in.DeclareFailing, found: found}
			return j.judge(ctx)
		})
		if err != nil {
			return failuresFirst(checks), err
		}
		summary := "no test file changed"
		if j.outcome != nil {
			shown := &testreport.Report{Tests: j.tests}
			evidence := s.evidence(oldOnNew, shown)
			evidence.Declared = declared.all[:min(len(declared.all), maxDeclared)]
			evidence.Diff = s.diff(ctx)
			in.Evidence = append(in.Evidence, evidence)
			summary = fmt.Sprintf("%s: %s", oldOnNew, shown.Counts())
		} else if j.now != nil && j.now.TimedOut {
			in.Advice = timeoutAdvice
		}
		checks = append(checks, found.close(s, summary)...)
	}
	shared := &findings{}
	in.warnOfOthers(ctx, suites, shared)
	return failuresFirst(append(checks, shared.checks("the tests")...)), nil
}

// intactJudge judges one suite's old tests.
type intactJudge struct {
	*suite
	declared *Names
	// declareFailing says that a test which failed at the baseline may not be silenced without a declaration either.
	declareFailing bool
	found          *findings

	now     *testrun.Result
	outcome *oldTests
	// tests are the old tests, followed by an entry for each file that did not build.
	tests []testreport.Test
	// Each of these finds one of the tests in another run, which it makes when first asked.
	inNow, inRetry, inControl, atBaseline finder
	// explained says that there is an accepted cause for old tests that did not run.
	explained bool
}

// finder returns a test's entry in another run, or nil.
type finder func(index int) (*testreport.Test, error)

func (j *intactJudge) judge(ctx context.Context) error {
	changed, err := j.changedTests(ctx)
	if err != nil {
		return err
	}
	earlier := j.earlierTurns(ctx)
	if len(changed) == 0 && len(earlier) == 0 {
		return nil
	}
	j.now, err = j.inWorktree(ctx)
	if err != nil {
		return err
	}
	if j.now.TimedOut {
		j.found.fail(j.describe(), "gave no result, so its old tests were not run: "+j.now.Problem, "")
		return nil
	}
	original := j.now.Report
	if len(changed) > 0 {
		if err := j.judgeOriginal(ctx); err != nil {
			return err
		}
		original = j.outcome.report
	}
	return j.judgeEarlierTurns(ctx, earlier, original)
}

// judgeOriginal judges the tests as they were before all the work.
func (j *intactJudge) judgeOriginal(ctx context.Context) error {
	if err := j.run(ctx); err != nil {
		return err
	}
	isFirst, err := j.hadNoTests(ctx)
	if isFirst || err != nil {
		j.tests = nil
		return err
	}
	charges, err := j.withoutCovered(ctx, j.charges())
	if err != nil {
		return err
	}
	for _, charge := range charges {
		switch test := j.tests[charge]; {
		case isWholeRun(test):
			err = j.judgeWholeRun(ctx)
		case test.Whole:
			err = j.judgeUnbuilt(ctx, charge)
		default:
			err = j.judgeFailure(ctx, charge, j.declared.test(test))
		}
		if err != nil {
			return err
		}
	}
	if err := j.judgeDropped(ctx); err != nil {
		return err
	}
	if len(j.found.failures) == 0 && !j.explained && !ranAny(j.outcome.report) {
		return j.judgeNoRun(ctx, fmt.Sprintf("none of them ran (%s)", j.outcome.last.Ended))
	}
	j.warnOfRemoved(ctx, j.outcome.report.Tests)
	return nil
}

// run runs the old tests.
func (j *intactJudge) run(ctx context.Context) (err error) {
	j.outcome, err = j.runOldTests(ctx, attempt{declared: j.declared})
	if err != nil {
		return err
	}
	j.tests = j.outcome.entries()
	reportOf := func(result *testrun.Result, err error) (*testreport.Report, error) {
		if err != nil {
			return nil, err
		}
		return result.Report, nil
	}
	j.inNow = j.finder(ctx, func() (*testreport.Report, error) { return j.now.Report, nil })
	j.inControl = j.finder(ctx, func() (*testreport.Report, error) { return reportOf(j.control(ctx)) })
	j.inRetry = j.finder(ctx, func() (*testreport.Report, error) {
		again, err := j.runOldTests(ctx, attempt{declared: j.declared, isRetry: true})
		if err != nil {
			return nil, err
		}
		return again.report, nil
	})
	j.atBaseline = j.finder(ctx, func() (*testreport.Report, error) {
		before, err := j.baseline(ctx)
		if err != nil {
			return nil, err
		}
		return before.Report, nil
	})
	return nil
}

func (j *intactJudge) finder(ctx context.Context, run func() (*testreport.Report, error)) finder {
	var pairs []int
	once := sync.OnceValues(run)
	return func(index int) (*testreport.Test, error) {
		other, err := once()
		if err != nil {
			return nil, err
		}
		if len(pairs) != len(j.tests) {
			pairs = j.pair(ctx, j.tests, other.Tests)
		}
		found := pairs[index]
		if test := j.tests[index]; test.Whole { // Several files may share the entry of one package.
			found = slices.IndexFunc(other.Tests, func(entry testreport.Test) bool {
				return entry.Whole && entry.ID() == test.ID()
			})
		}
		if found < 0 {
			return nil, nil
		}
		return &other.Tests[found], nil
	}
}

// has reports whether a test has an outcome in the finder's run.
func (find finder) has(index int, outcome testreport.Outcome) (bool, error) {
	test, err := find(index)
	return test != nil && test.Outcome == outcome, err
}

// charges returns the indexes of the files that did not build, and of the tests that failed.
func (j *intactJudge) charges() []int {
	var charges []int
	for i := range j.outcome.unbuilt {
		charges = append(charges, len(j.outcome.report.Tests)+i)
	}
	return append(charges, j.outcome.report.Failures()...)
}

func ranAny(report *testreport.Report) bool {
	return slices.ContainsFunc(report.Tests, func(test testreport.Test) bool {
		return !test.Whole || test.Outcome == testreport.Passed
	})
}

// hadNoTests reports whether the change brings the project's first tests.
func (j *intactJudge) hadNoTests(ctx context.Context) (bool, error) {
	holdsTests := func(file string) bool { return !testfiles.IsSettings(file) }
	hasResults := ranAny(j.outcome.report) && !j.isUncounted()
	if hasResults || !slices.ContainsFunc(j.split(ctx).tests, holdsTests) {
		return false, nil
	}
	files, err := j.oldTestFiles(ctx)
	// The recipe in a Makefile may itself be the test.
	return !slices.ContainsFunc(files, holdsTests) && (!j.isUncounted() || len(files) == 0), err
}

// warnOfRemoved tells of the old tests that pass on the new code, and no longer run.
func (j *intactJudge) warnOfRemoved(ctx context.Context, old []testreport.Test) {
	if j.now.Problem != "" {
		return
	}
	declaredFiles := j.declaredFiles(ctx)
	for _, gone := range j.missing(ctx, old, j.now.Report) {
		if gone.test.Outcome != testreport.Passed {
			continue
		}
		const harmless = ", though the old test still passes"
		why := cause{one: gone.how + harmless, many: "no longer run, though the old tests still pass"}
		if declaration := j.declared.test(gone.test); declaration != nil {
			why = declaredByName(declaration, gone.how+harmless)
		} else if files := j.filesWith(ctx, gone.test, declaredFiles); len(files) > 0 {
			why = j.coveredBy(ctx, files)
		}
		j.found.warnOf(gone.test, why)
	}
}
