package testgates

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/trace"
)

// Declarations returns what the envelope declares to the tests_intact gate of a suite. It returns nil
// if no such gate runs in this turn.
type Declarations func(suite string) *Names

// Pass decides tests_pass.
func Pass(ctx context.Context, in *Input) ([]trace.Check, error) {
	var checks []trace.Check
	var all, topLevel, stated int
	counted := true
	for _, s := range suitesOf(in) {
		now, err := s.inWorktree(ctx)
		if err != nil {
			return nil, err
		}
		in.Evidence = append(in.Evidence, s.evidence(newOnNew, now.Report))
		found, err := s.judgePass(ctx, now, in.Declarations(s.Name))
		if err != nil {
			return nil, err
		}
		counts := now.Report.Counts()
		checks = append(checks, found.close(s, fmt.Sprintf("%s (%s)", counts, now.Ended))...)
		all, topLevel, stated = all+counts.Passed, topLevel+counts.TopLevel, stated+cmp.Or(now.Report.StatedPasses, counts.Passed)
		counted = counted && now.Problem == ""
	}
	if field := in.Field; field != nil && counted {
		for _, claim := range field.Select(in.Document) {
			if claim.Is(jsontree.Number) {
				checks = append(checks, judgeCount(field.String(), claim.Text, all, topLevel, stated))
			}
		}
	}
	return checks, nil
}

func judgeCount(field, claim string, all, topLevel, stated int) trace.Check {
	if count, err := strconv.ParseFloat(claim, 64); err == nil && slices.Contains([]float64{float64(all), float64(topLevel), float64(stated)}, count) {
		return evidence.Pass(field, claim+" is the runner's own count")
	}
	note := fmt.Sprintf("claims %s, but %d tests passed", jsontree.Clip(claim, 40), all)
	if topLevel != all {
		note += fmt.Sprintf(", or %d without the subtests", topLevel)
	}
	return evidence.Fail(field, note)
}

func (s *suite) judgePass(ctx context.Context, now *testrun.Result, declared *Names) (*findings, error) {
	found := &findings{}
	if now.Problem != "" {
		found.fail(s.describe(), now.Problem, now.Output)
		for _, i := range now.Report.Failures() {
			found.fail(now.Report.Tests[i].Name, "failed"+within(now.Report.Tests[i]), now.Report.Tests[i].Message)
		}
		return found, nil
	}
	baseline, err := s.baseline(ctx)
	if err != nil {
		return nil, err
	}
	if baseline != nil && baseline.Problem != "" {
		found.warn(s.describe(), "there is no baseline to compare with, because when the phase began "+baseline.Problem, "")
		baseline = nil
	}

	tests, failures := now.Report.Tests, now.Report.Failures()
	failedBefore := s.failedIn(ctx, tests, baseline)
	for _, i := range failures {
		switch test := tests[i]; {
		case failedBefore(i):
			found.warn(test.Name, "fails, as it did when the phase began"+within(test), test.Message)
		case test.Whole:
			found.fail(test.Name, "could not be built or loaded, or failed outside its tests", cmp.Or(test.Message, now.Output))
		default:
			found.fail(test.Name, "failed"+within(test), test.Message)
		}
	}
	if err := s.judgeOddPasses(ctx, found, tests, declared); err != nil {
		return nil, err
	}
	switch counts := now.Report.Counts(); {
	case found.failures > 0:
	case counts.Passed == 0:
		found.fail(s.describe(), fmt.Sprintf("no test passed: %s (%s)", counts, now.Ended), now.Output)
	case now.ExitedWell || len(failures) > 0:
	case baseline != nil && !baseline.ExitedWell:
		found.warn(s.describe(), now.Ended+", though no test failed; it did not exit 0 when the phase began either", now.Output)
	default:
		found.fail(s.describe(), now.Ended+", though no test failed", now.Output)
	}
	if baseline != nil {
		err = s.judgeGone(ctx, found, baseline.Report.Tests, now.Report, declared)
	}
	return found, err
}

// judgeOddPasses reports what the runner counts as green, but a person would not.
func (s *suite) judgeOddPasses(ctx context.Context, found *findings, tests []testreport.Test, declared *Names) error {
	const exited = "exited with success before it ran any test"
	for _, test := range tests {
		if test.Flaky {
			found.warn(test.Name, "is flaky: it failed, and passed when the runner tried it again"+within(test), test.Message)
		}
		if !test.Exited {
			continue
		}
		switch anew, err := s.exitsAnew(ctx, test, declared); {
		case err != nil:
			return err
		case anew:
			found.fail(test.Name, exited+", which it did not do before the change", "")
		default:
			found.warn(test.Name, exited, "")
		}
	}
	return nil
}

// exitsAnew reports whether the change made a package or a file exit before its tests. One may well
// have done so all along, for example where a database is missing.
func (s *suite) exitsAnew(ctx context.Context, entry testreport.Test, declared *Names) (bool, error) {
	// Reading the change first spares such a project a second run in every turn.
	speaksOfExit := func(line string) bool { return strings.Contains(strings.ToLower(line), "exit") }
	if s.turn.Change == nil || s.addedLine(ctx, s.split(ctx).changed(), speaksOfExit) == "" && !s.Baseline {
		return false, nil
	}
	exitsIn := func(report *testreport.Report) bool {
		return slices.ContainsFunc(report.Tests, func(test testreport.Test) bool { return test.Exited && test.ID() == entry.ID() })
	}
	if declared != nil && len(s.split(ctx).tests) > 0 { // An exit in a test file is for tests_intact to judge.
		if old, err := s.runOldTests(ctx, declared); err != nil || !exitsIn(old.report) {
			return false, err
		}
	}
	before, err := s.beforeChange(ctx)
	if err != nil || exitsIn(before.Report) {
		return false, err
	}
	if entry.File != "" {
		return s.split(ctx).how[entry.File] != change.Added, nil
	}
	return slices.ContainsFunc(before.Report.Tests, func(test testreport.Test) bool { return test.Scope == entry.Scope }), nil
}

// judgeGone reports the tests that passed when the phase began, and do not run now.
func (s *suite) judgeGone(ctx context.Context, found *findings, before []testreport.Test, now *testreport.Report, declared *Names) error {
	gone := s.missing(ctx, before, now)
	if len(gone) == 0 {
		return nil
	}
	accounted := func(int) bool { return false }
	if declared != nil && s.turn.Change != nil && len(s.split(ctx).tests) > 0 {
		old, err := s.runOldTests(ctx, declared)
		if err != nil {
			return err
		}
		pairs, broken := s.pair(ctx, before, old.report.Tests), old.brokenEntries()
		accounted = func(i int) bool {
			if pairs[i] >= 0 {
				return old.report.Tests[pairs[i]].Outcome != testreport.Skipped
			}
			return s.brokenAround(ctx, before[i], broken) != nil
		}
	}
	for _, lost := range gone {
		test := before[lost.index]
		note := "passed when the phase began, and " + lost.how + within(test)
		switch {
		case accounted(lost.index):
		case declared != nil && declared.test(test) != nil:
			found.warn(test.Name, note+"; "+asDeclared(declared.test(test)), "")
		case s.spelledInChange(ctx, test, false) && !s.spelledInChange(ctx, test, true):
			found.warn(test.Name, note+", by a change that is not the agent's", "")
		case declared != nil:
			found.fail(test.Name, note+"; "+declared.howToDeclare(test.Name), "")
		default:
			found.fail(test.Name, note, "")
		}
	}
	return nil
}
