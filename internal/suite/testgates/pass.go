package testgates

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/trace"
)

const timeoutAdvice = "If your change can make a test hang or crawl, mend that. " +
	"If it cannot, change nothing and send the envelope again, and the person will be told."

// Pass decides tests_pass.
func Pass(ctx context.Context, in *Input) ([]trace.Check, error) {
	suites := in.suitesOf(in.Suites)
	failing := NamesIn(in.Document, in.Failing)
	var checks []trace.Check
	var ran []*passJudge
	for _, s := range suites {
		if why := s.whyNotRun(ctx); why != "" {
			in.Evidence = append(in.Evidence, trace.Suite{
				Name: s.Name, Run: newOnNew, Current: in.isUntold("counts of " + s.Name), NotRun: why,
			})
			checks = append(checks, s.knownFailures(ctx).close(s, "no tests ran, since "+why)...)
			continue
		}
		j := &passJudge{suite: s, failing: failing, declared: in.Declarations(s.Name)}
		found, err := s.settle(func(found *findings) error { return j.judge(ctx, found) })
		if err != nil {
			return failuresFirst(checks), err
		}
		s.judgedByPass = true
		s.noteFailures(j.now.Report)
		ran = append(ran, j)
		in.Evidence = append(in.Evidence, s.currentEvidence(ctx, j.now.Report))
		checks = append(checks, found.close(s, j.summary())...)
	}

	shared := &findings{}
	in.warnOfOthers(ctx, suites, shared)
	warnOfIdleFiles(ctx, ran, shared)
	checks = slices.Concat(checks, shared.checks("the tests"), judgeCounts(in, ran))
	in.Advice = passAdvice(in, ran)
	return failuresFirst(checks), nil
}

func passAdvice(in *Input, ran []*passJudge) string {
	advice := in.Advice
	for _, j := range ran {
		if j.now.TimedOut {
			return timeoutAdvice
		}
		if j.lacksDeclaration && advice == in.Advice {
			advice += " " + j.declared.howToDeclare()
		}
	}
	if in.Failing != nil {
		advice += " If one failed before your work, and the task was not to fix it, name it in " + in.Failing.String() + "."
	}
	return advice
}

// knownFailures warns, for a suite that does not run, of the tests that failed when it last did.
func (s *suite) knownFailures(ctx context.Context) *findings {
	found := &findings{}
	last := s.runs.memory.Newest(time.Now())
	// The key costs a look at every file, so it is asked for only to find that a failure is out of date.
	if last == nil || len(last.Report.Failures()) == 0 {
		return found
	}
	if same := s.runs.memory.Find(s.keys(ctx).now); same != nil && same.Problem == "" {
		last = same
	}
	for _, i := range last.Report.Failures() {
		found.warnOf(last.Report.Tests[i], cause{
			one:  "is known to fail: it did when the suite last ran",
			many: "are known to fail: they did when the suite last ran",
		})
	}
	return found
}

// judgeCounts holds the number of passes that the envelope claims against the runners' own.
func judgeCounts(in *Input, ran []*passJudge) []trace.Check {
	var all, topLevel, stated int
	counted := len(ran) > 0
	for _, j := range ran {
		if j.now.Problem != "" {
			return nil
		}
		counts := j.now.Report.Counts()
		all += counts.Passed
		topLevel += counts.TopLevel
		stated += cmp.Or(j.now.Report.StatedPasses, counts.Passed)
		counted = counted && !j.isUncounted()
	}
	if in.Field == nil {
		return nil
	}
	var checks []trace.Check
	field := in.Field.String()
	for _, claim := range in.Field.Select(in.Document) {
		if !claim.Is(jsontree.Number) {
			continue
		}
		count, err := strconv.ParseFloat(claim.Text, 64)
		note := fmt.Sprintf("claims %s, but %d tests passed", jsontree.Clip(claim.Text, 40), all)
		switch {
		case err == nil && slices.Contains([]float64{float64(all), float64(topLevel), float64(stated)}, count):
			checks = append(checks, evidence.Pass(field, claim.Text+" is the runner's own count"))
		case !counted || len(ran) < len(in.Suites):
			checks = append(checks, evidence.Warn(field, "is not checked, since a suite did not run or has no report"))
		case topLevel != all:
			checks = append(checks, evidence.Fail(field, fmt.Sprintf("%s, or %d without the subtests", note, topLevel)))
		default:
			checks = append(checks, evidence.Fail(field, note))
		}
	}
	return checks
}

// passJudge judges one suite's run in the worktree.
type passJudge struct {
	*suite
	// failing has the tests that the envelope says failed already. declared is nil with no tests_intact gate.
	failing, declared *Names

	now   *testrun.Result
	found *findings
	// lacksDeclaration says that a declaration would have turned a failure into a warning.
	lacksDeclaration bool
}

func (j *passJudge) summary() string {
	if j.isUncounted() {
		return j.now.Ended
	}
	return fmt.Sprintf("%s (%s)", j.now.Report.Counts(), j.now.Ended)
}

func (j *passJudge) judge(ctx context.Context, found *findings) (err error) {
	j.found = found
	j.now, err = j.inWorktree(ctx)
	if err != nil {
		return err
	}
	if err := j.missingTools(ctx, j.now); err != nil {
		return err
	}
	if j.now.Problem != "" {
		return j.judgeProblem(ctx)
	}
	for _, step := range []func(context.Context) error{j.judgeFailures, j.judgeOddPasses, j.judgeExit, j.judgeMissing} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	j.warnOfNewSkips(ctx)
	j.warnOfVanishedFailures(ctx)
	return nil
}

// judgeProblem is for a run that gave no whole report.
func (j *passJudge) judgeProblem(ctx context.Context) error {
	note := "gave no result: " + j.now.Problem
	if !j.now.Stopped {
		isExcused, err := j.excuseRun(ctx, note, func(other *testrun.Result) bool { return other.Problem != "" })
		if isExcused || err != nil {
			return err
		}
	}
	j.found.fail(j.describe(), note, j.now.Output)
	for _, i := range j.now.Report.Failures() {
		test := j.now.Report.Tests[i]
		j.found.fail(test.Name, "failed"+within(test), test.Message)
	}
	return nil
}

// judgeExit is for a run that is not green, though no test has been blamed.
func (j *passJudge) judgeExit(ctx context.Context) error {
	counts := j.now.Report.Counts()
	switch {
	case len(j.found.failures) > 0 || j.isUncounted():
	case counts.Passed == 0:
		note := fmt.Sprintf("ran, and no test passed: %s (%s)", counts, j.now.Ended)
		isExcused, err := j.excuseRun(ctx, note, func(other *testrun.Result) bool { return !works(other) })
		if isExcused || err != nil {
			return err
		}
		j.found.fail(j.describe(), note, j.now.Output)
	case !j.now.ExitedWell && counts.Failed == 0:
		return j.judgeBadExit(ctx)
	}
	return nil
}

// judgeOddPasses reports what the runner counts as green, but a person would not.
func (j *passJudge) judgeOddPasses(ctx context.Context) error {
	const exited = "exited with success before it ran any test"
	for _, test := range j.now.Report.Tests {
		if test.Flaky {
			j.found.warnOf(test, cause{
				one:  "is flaky: it failed, and passed when the runner tried it again",
				many: "are flaky: they failed, and passed when the runner tried them again",
			})
		}
		if !test.Exited {
			continue
		}
		isAnew, err := j.exitsAnew(ctx, test)
		if err != nil {
			return err
		}
		if isAnew {
			j.found.fail(test.Name, exited+", which it did not do before the change", "")
		} else {
			j.found.warn(test.Name, exited, "")
		}
	}
	return nil
}

// exitsAnew reports whether the agent's work made a package or a file exit before its tests. One may
// well have done so all along, for example where a database is missing.
func (j *passJudge) exitsAnew(ctx context.Context, entry testreport.Test) (bool, error) {
	if j.set == nil {
		return false, nil
	}
	split := j.split(ctx)
	byAgent := slices.DeleteFunc(split.work(), func(file string) bool { return split.unknown[file] })
	// Reading the change first spares such a project a second run in every turn.
	speaksOfExit := func(line string) bool { return strings.Contains(strings.ToLower(line), "exit") }
	if j.addedLine(ctx, byAgent, speaksOfExit) == "" && !j.Baseline {
		return false, nil
	}
	exitsIn := func(report *testreport.Report) bool {
		return slices.ContainsFunc(report.Tests, func(test testreport.Test) bool {
			return test.Exited && test.ID() == entry.ID()
		})
	}
	if j.declared != nil && len(split.tests) > 0 { // An exit in a test file is for tests_intact to judge.
		old, err := j.runOldTests(ctx, attempt{declared: j.declared})
		if err != nil || !exitsIn(old.report) {
			return false, err
		}
	}
	before, err := j.baseline(ctx)
	if err != nil || exitsIn(before.Report) {
		return false, err
	}
	if entry.File != "" {
		return split.how[entry.File] != change.Added, nil
	}
	return slices.ContainsFunc(before.Report.Tests, func(test testreport.Test) bool { return test.Scope == entry.Scope }), nil
}
