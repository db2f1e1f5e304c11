package testgates

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/judging/testfiles"
	"github.com/envgen/envgen/internal/judging/testreport"
	"github.com/envgen/envgen/internal/judging/testrun"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Declarations returns what the envelope declares to the tests_intact gate of a suite. It returns nil
// if no such gate runs in this turn.
type Declarations func(suite string) *Names

// Pass decides tests_pass.
func Pass(ctx context.Context, in *gate.Input, declarations Declarations) ([]gate.Check, error) {
	var checks []gate.Check
	var all, topLevel, stated int
	counted := true
	for _, s := range suitesOf(in) {
		now, err := s.inWorktree(ctx)
		if err != nil {
			return nil, err
		}
		in.Evidence = append(in.Evidence, s.evidence(newOnNew, now.Report))
		found, err := s.judgePass(ctx, now, declarations(s.Name))
		if err != nil {
			return nil, err
		}
		counts := now.Report.Counts()
		checks = append(checks, found.close(s, fmt.Sprintf("%s (%s)", counts, now.Ended))...)
		all, topLevel, stated = all+counts.Passed, topLevel+counts.TopLevel, stated+max(counts.Passed, now.Report.StatedPasses)
		counted = counted && now.Problem == ""
	}
	if field := in.Path("field"); field != nil && counted {
		for _, claim := range field.Select(in.Document) {
			if claim.Is(jsontree.Number) {
				checks = append(checks, judgeCount(field.String(), claim.Text, all, topLevel, stated))
			}
		}
	}
	return checks, nil
}

func judgeCount(field, claim string, all, topLevel, stated int) gate.Check {
	if count, err := strconv.ParseFloat(claim, 64); err == nil && slices.Contains([]float64{float64(all), float64(topLevel), float64(stated)}, count) {
		return gate.Pass(field, claim+" is the runner's own count")
	}
	note := fmt.Sprintf("claims %s, but %d tests passed", jsontree.Clip(claim, 40), all)
	if topLevel != all {
		note += fmt.Sprintf(", or %d without the subtests", topLevel)
	}
	return gate.Fail(field, note)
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
			found.warn(test.Name, "fails"+within(test)+", as it did when the phase began", test.Message)
		case test.Whole:
			found.fail(test.Name, "could not be built or loaded, or failed outside its tests", cmp.Or(test.Message, now.Output))
		default:
			found.fail(test.Name, "failed"+within(test), test.Message)
		}
	}
	s.judgeOddPasses(ctx, found, tests)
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

// failedIn returns a function that says whether one of the tests failed in another run, which may be nil.
func (s *suite) failedIn(ctx context.Context, tests []testreport.Test, other *testrun.Result) func(index int) bool {
	if other == nil {
		return func(int) bool { return false }
	}
	pairs := sync.OnceValue(func() []int { return s.pair(ctx, tests, other.Report.Tests) })
	return func(index int) bool {
		return pairs()[index] >= 0 && other.Report.Tests[pairs()[index]].Outcome == testreport.Failed
	}
}

var exitCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:os|syscall|process)\.[Ee]xit\(\s*0?\s*\)`) })

// judgeOddPasses reports what the runner counts as green, but a person would not.
func (s *suite) judgeOddPasses(ctx context.Context, found *findings, tests []testreport.Test) {
	// A package may well exit early, for example where a database is missing. It is the agent's doing if
	// the code under test has gained an exit, which putting the old tests back would not show.
	exits := sync.OnceValue(func() string {
		if s.turn.Change == nil {
			return ""
		}
		// A program's main function exits as a matter of course.
		code := slices.DeleteFunc(slices.Clone(s.split(ctx).code), func(file string) bool {
			source := string(read(ctx, s.turn.Change.After, file))
			return !testfiles.IsSource(file) || strings.Contains(source, "\nfunc main()") && !strings.Contains(source, "\nfunc init()")
		})
		return s.addedLine(ctx, code, exitCall().MatchString)
	})
	for _, test := range tests {
		switch {
		case test.Flaky:
			found.warn(test.Name, "is flaky: it failed"+within(test)+", and passed when the runner tried it again", test.Message)
		case test.Exited && exits() != "":
			found.fail(test.Name, "exited with success before it ran any test, and "+exits()+" has a new call to exit", "")
		case test.Exited:
			found.warn(test.Name, "exited with success before it ran any test", "")
		}
	}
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
		note := "passed" + within(test) + " when the phase began, and " + lost.how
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

// lostTest is a test that passed in one run and did not run in another.
type lostTest struct {
	index int
	how   string
}

// missing returns the tests that passed before and do not run now. It leaves out those whose parent is
// missing too, and those of a file or a package that is broken now, which is reported in their place.
func (s *suite) missing(ctx context.Context, before []testreport.Test, now *testreport.Report) []lostTest {
	broken := slices.DeleteFunc(slices.Clone(now.Tests), func(test testreport.Test) bool { return !test.Broken() })
	var lost []lostTest
	ids := map[string]bool{}
	for i, pair := range s.pair(ctx, before, now.Tests) {
		switch test := before[i]; {
		case test.Outcome != testreport.Passed || test.Group:
			continue
		case pair >= 0 && now.Tests[pair].Outcome == testreport.Skipped:
			lost = append(lost, lostTest{i, "is skipped now"})
		case pair < 0 && s.brokenAround(ctx, test, broken) == nil:
			lost = append(lost, lostTest{i, "is removed, renamed or no longer run"})
		default:
			continue
		}
		ids[before[i].ID()] = true
	}
	return slices.DeleteFunc(lost, func(test lostTest) bool { return ids[before[test.index].ParentID()] })
}

// brokenAround returns the entry for the broken file or package that a test is in, or nil.
func (s *suite) brokenAround(ctx context.Context, test testreport.Test, broken []testreport.Test) *testreport.Test {
	for i, entry := range broken {
		switch {
		case isWholeRun(entry), entry.File != "" && entry.File == test.File, entry.Scope != "" && entry.Scope == test.Scope:
			return &broken[i]
		case entry.File != "" && test.File == "" && s.turn.Change != nil: // Node does not say which file a test is in.
			then, _ := s.definedThen(ctx) // Without the listing, the test is not known to be in the file.
			if slices.Contains(then[test.Defined()], entry.File) || slices.Contains(s.definedNow(ctx)[test.Defined()], entry.File) {
				return &broken[i]
			}
		}
	}
	return nil
}
