package testgates

import (
	"context"
	"slices"

	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/worktree/change"
)

// judgeMissing fails the tests that ran at the baseline, and that the new code keeps from running.
func (j *passJudge) judgeMissing(ctx context.Context) error {
	// A package or a file that has been blamed for exiting early stands for its tests.
	hasExited := slices.ContainsFunc(j.now.Report.Tests, func(test testreport.Test) bool { return test.Exited })
	if j.isUncounted() || hasExited && len(j.found.failures) > 0 {
		return nil
	}
	isNeeded, err := j.needsBaseline(ctx)
	if err != nil || !isNeeded {
		return err
	}
	before, err := j.baseline(ctx)
	if err != nil || before == nil {
		return err
	}
	if before.Problem != "" {
		j.found.warn(j.describe(), "has no baseline to compare with, because on the old code "+before.Problem, "")
		return j.unfitBaseline(ctx, before)
	}
	lost, err := j.lostToCode(ctx, before.Report)
	if err != nil {
		return err
	}
	history := newHistory(j)
	for _, gone := range lost {
		if err := j.judgeLost(ctx, history, before, gone); err != nil {
			return err
		}
	}
	return nil
}

// needsBaseline reports whether one is at hand, or else whether a test may be missing.
func (j *passJudge) needsBaseline(ctx context.Context) (bool, error) {
	if j.knownBaseline(ctx) != nil {
		return true, nil
	}
	if hint := j.hint(); hint != nil {
		lost, err := j.lostToCode(ctx, hint.Report)
		return len(lost) > 0, err
	}
	if j.set == nil || j.Baseline {
		return j.Baseline, nil
	}
	// With tests inside source files, any change to the code may remove one.
	if _, err := j.changedTests(ctx); err != nil {
		return false, err
	}
	files := filesOf(j.now.Report)
	isRust := slices.ContainsFunc(j.now.Report.Tests, func(test testreport.Test) bool { return test.Style == testreport.Rust })
	return isRust || slices.ContainsFunc(j.split(ctx).code, func(file string) bool {
		hadTests := j.split(ctx).how[file] != change.Added && len(testfiles.Defined(file, read(ctx, j.set.Before, file))) > 0
		return files[file] || hadTests
	}), nil
}

// lostToCode returns the tests of an earlier run that do not run now, but for those that a change to the
// test files explains, which are for tests_intact to judge.
func (j *passJudge) lostToCode(ctx context.Context, before *testreport.Report) ([]lostTest, error) {
	lost := j.missing(ctx, before.Tests, j.now.Report)
	// With baseline: true and no other gate, a test may not go missing for any cause.
	if len(lost) == 0 || j.set == nil || j.declared == nil && j.Baseline {
		return lost, nil
	}
	changed, err := j.changedTests(ctx)
	if err != nil || len(changed) == 0 {
		return lost, err
	}
	old, err := j.runOldTests(ctx, attempt{declared: j.declared})
	if err != nil {
		return nil, err
	}
	pairs := j.pair(ctx, before.Tests, old.report.Tests)
	broken := old.brokenEntries()
	return slices.DeleteFunc(lost, func(gone lostTest) bool {
		if pair := pairs[gone.index]; pair >= 0 {
			return old.report.Tests[pair].Outcome != testreport.Skipped
		}
		return len(old.dropped) > 0 || j.brokenAround(ctx, gone.test, broken) != nil
	}), nil
}

func (j *passJudge) judgeLost(ctx context.Context, history *history, before *baseline, gone lostTest) error {
	test := gone.test
	test.Message = ""
	if declaration := j.declared.test(test); declaration != nil {
		j.found.warnOf(test, declaredByName(declaration, gone.how))
		return nil
	}
	if j.set != nil {
		files := slices.Concat(j.definedInChangeThen(ctx)[test.Defined()], []string{test.File})
		files = slices.DeleteFunc(files, func(file string) bool { return j.split(ctx).how[file] == "" })
		if declaration := j.declared.file(j.turn.Dir, files...); declaration != nil {
			j.found.warnOf(test, declaredByFile(declaration.Name, declaration))
			return nil
		}
	}
	if before.isRemembered && len(j.rebuilt(ctx, j.now)) == 0 {
		today, err := j.todaysBaseline(ctx)
		if err != nil {
			return err
		}
		if today.Problem == "" && !history.ranIn(ctx, before.Report, gone.index, today.Report) {
			const why = " on the old code too, so something outside the code has changed"
			j.found.warnOf(test, cause{one: gone.how + why, many: "no longer run" + why})
			return nil
		}
	}
	if unknown := j.unknownWork(ctx); len(unknown) > 0 {
		without, err := j.inCopy(ctx, variant{old: unknown})
		if err != nil {
			return err
		}
		if without.Problem != "" || history.ranIn(ctx, before.Report, gone.index, without.Report) {
			why := " after " + byUnknown + ", to " + someOf(unknown)
			j.found.warnOf(test, cause{one: gone.how + why, many: "no longer run" + why})
			return nil
		}
	}
	note := "ran before the agent's work, and " + gone.how
	if j.declared != nil {
		note += ", which is not declared"
		j.lacksDeclaration = true
	}
	j.found.fail(test.Name, note+within(test), "")
	return nil
}

// ranIn reports whether one of the baseline's tests ran in another run.
func (h *history) ranIn(ctx context.Context, before *testreport.Report, index int, other *testreport.Report) bool {
	if h.paired[other] == nil {
		h.paired[other] = h.pair(ctx, before.Tests, other.Tests)
	}
	pair := h.paired[other][index]
	return pair >= 0 && other.Tests[pair].Outcome != testreport.Skipped
}

func (s *suite) failuresRecord() string { return "failures of " + s.Name }

// notedFailures returns the tests that failed at an earlier stop of the phase, or of the open work.
func (s *suite) notedFailures() (noted []testreport.Test) {
	if s.turn.pinned(s.failuresRecord(), &noted) || s.set == nil {
		return noted
	}
	return s.runs.memory.FailuresOf(s.set.Began())
}

// noteFailures keeps the failed tests of this stop, with those of earlier stops.
func (s *suite) noteFailures(now *testreport.Report) {
	const maxNoted = 1000
	failures := now.Failures()
	if len(failures) == 0 {
		return
	}
	noted := s.notedFailures()
	known := idsOf(noted)
	for _, i := range failures {
		if test := now.Tests[i]; !known[test.ID()] && len(noted) < maxNoted {
			test.Message = ""
			noted = append(noted, test)
		}
	}
	s.turn.pin(s.failuresRecord(), noted)
	if s.set != nil {
		s.runs.memory.SaveFailures(s.set.Began(), noted)
	}
}

// warnOfVanishedFailures tells of the new tests that the agent has silenced since a correction. An old
// test that is gone is told of by other checks.
func (j *passJudge) warnOfVanishedFailures(ctx context.Context) {
	noted := j.notedFailures()
	if len(noted) == 0 {
		return
	}
	old := map[string]bool{}
	if before := j.knownBaseline(ctx); before != nil {
		old = idsOf(before.Report.Tests)
	} else if hint := j.hint(); hint != nil {
		old = idsOf(hint.Report.Tests)
	}
	for _, gone := range j.missing(ctx, noted, j.now.Report) {
		isOld := old[gone.test.ID()] || j.set != nil && j.definedInChangeThen(ctx)[gone.test.Defined()] != nil
		isToldAsSkipped := gone.how == skippedNow && j.isWrittenAnew(ctx, gone.test)
		if (!isOld || j.declared == nil) && !isToldAsSkipped {
			j.found.warnOf(gone.test, cause{
				one: "failed at an earlier stop, and " + gone.how, many: "failed at an earlier stop, and no longer run",
			})
		}
	}
}
