package testgates

import (
	"context"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/suite/testreport"
)

// A declared file covers the old tests that fail only because of it. To find them, the old tests run a
// second time with that file as it is now. A file whose author is unknown is dealt with in the same way.

// declaredFiles returns the changed test files that the envelope declares.
func (j *intactJudge) declaredFiles(ctx context.Context) []string {
	return slices.DeleteFunc(slices.Clone(j.split(ctx).tests), func(file string) bool {
		return j.declared.file(j.turn.Dir, file) == nil
	})
}

// withoutCovered warns of the charges that such files cover. It returns the other charges, with any that
// the second run brings to light.
func (j *intactJudge) withoutCovered(ctx context.Context, charges []int) ([]int, error) {
	split := j.split(ctx)
	isDeclared := setOf(j.declaredFiles(ctx))
	kept := slices.DeleteFunc(slices.Clone(split.tests), func(file string) bool {
		return !isDeclared[file] && !split.unknown[file]
	})
	isOpen := func(index int) bool {
		test := j.tests[index]
		failsNow, _ := j.inNow.has(index, testreport.Failed) // The run in the worktree has been made.
		return !failsNow && j.declared.test(test) == nil && (!test.Whole || !isDeclared[test.Name])
	}
	if len(kept) == 0 || !slices.ContainsFunc(charges, isOpen) && len(j.outcome.dropped) == 0 {
		return charges, nil
	}
	// With nothing left to put back, the second run would be that of the new tests, which tests_pass judges.
	second := &oldTests{report: &testreport.Report{}, last: j.now}
	if len(kept) < len(split.tests) {
		var err error
		second, err = j.runOldTests(ctx, attempt{declared: j.declared, kept: kept})
		if err != nil {
			return nil, err
		}
	}

	entries := second.entries()
	pairs := j.pair(ctx, j.tests, entries)
	broken := second.brokenEntries()
	isDropped := idsOf(second.dropped)
	stillFails := func(index int) bool {
		test := j.tests[index]
		switch {
		case isWholeRun(test):
			return slices.ContainsFunc(broken, isWholeRun)
		case test.Whole:
			return slices.ContainsFunc(entries, func(entry testreport.Test) bool {
				return entry.Broken() && entry.Name == test.Name
			})
		case pairs[index] >= 0:
			return entries[pairs[index]].Outcome == testreport.Failed
		}
		// A file that was left as it is ran in a later round, so only what stayed broken hides a test.
		return isDropped[test.ID()] || j.brokenAround(ctx, test, brokenOf(second.report.Tests)) != nil
	}
	hidTests := len(j.outcome.brokenEntries()) > 0 || len(j.outcome.dropped) > 0
	charges = slices.DeleteFunc(slices.Clone(charges), func(index int) bool {
		isCovered := isOpen(index) && !stillFails(index)
		if isCovered {
			j.explained = j.explained || j.tests[index].Whole
			j.found.warnOf(j.tests[index], j.coveredBy(ctx, j.likelyCauses(ctx, j.tests[index], kept)))
		}
		return isCovered
	})
	if !hidTests {
		return charges, nil
	}
	return append(charges, j.adopt(ctx, second)...), nil
}

// adopt takes over the failures of old tests that only the second run got to, and returns their indexes.
func (j *intactJudge) adopt(ctx context.Context, second *oldTests) []int {
	entries := second.entries()
	pairs := j.pair(ctx, entries, j.tests)
	isKnown := func(entry testreport.Test) bool {
		return slices.ContainsFunc(j.tests, func(test testreport.Test) bool { return test.Broken() && test.Name == entry.Name })
	}
	var charges []int
	for _, i := range (&testreport.Report{Tests: entries}).Failures() {
		entry := entries[i]
		if entry.Whole && !isKnown(entry) || !entry.Whole && pairs[i] < 0 && !j.isWrittenAnew(ctx, entry) {
			charges = append(charges, len(j.tests))
			j.tests = append(j.tests, entry)
		}
	}
	j.outcome = &oldTests{report: j.outcome.report, unbuilt: j.outcome.unbuilt, dropped: second.dropped, last: second.last}
	return charges
}

// filesWith returns those of the files in which an old test was written.
func (j *intactJudge) filesWith(ctx context.Context, test testreport.Test, files []string) []string {
	holders := []string{test.File}
	if test.Whole {
		holders = append(holders, test.Name)
	} else if test.File == "" {
		holders = j.definedInChangeThen(ctx)[test.Defined()]
	}
	return slices.DeleteFunc(slices.Clone(holders), func(file string) bool { return !slices.Contains(files, file) })
}

// likelyCauses picks the files to name for a covered test: its own, or else the data and the helpers.
func (j *intactJudge) likelyCauses(ctx context.Context, test testreport.Test, kept []string) []string {
	if own := j.filesWith(ctx, test, kept); len(own) > 0 {
		return own
	}
	if data := slices.DeleteFunc(slices.Clone(kept), testfiles.IsSource); len(data) > 0 {
		return data
	}
	return kept
}

// coveredBy returns the cause for tests that these files cover.
func (j *intactJudge) coveredBy(ctx context.Context, files []string) cause {
	if j.split(ctx).unknown[files[0]] && j.declared.file(j.turn.Dir, files[0]) == nil {
		return cause{subject: someOf(files), many: "has " + byUnknown + ", and it hides the failure of %s"}
	}
	declaration := j.declared.file(j.turn.Dir, files[0])
	if len(files) > maxApart {
		return cause{subject: fmt.Sprintf("%d files", len(files)), many: "are declared, and cover %s" + reasonOf(declaration)}
	}
	return declaredByFile(someOf(files), declaration)
}
