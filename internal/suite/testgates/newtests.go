package testgates

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/worktree/change"
)

// isWrittenAnew reports whether the changed files define a test that they did not define before.
// One that has only moved is not new.
func (s *suite) isWrittenAnew(ctx context.Context, test testreport.Test) bool {
	if s.set == nil {
		return false
	}
	now := s.definedNow(ctx)[test.Defined()]
	then := s.definedInChangeThen(ctx)[test.Defined()]
	isInNewPlace := test.File == "" || slices.Contains(now, test.File) && !slices.Contains(then, test.File)
	return len(now) > len(then) && isInNewPlace
}

// newTests returns the tests that the agent has added. With no baseline at hand it goes by the sources,
// and misses those that are made at run time.
func (s *suite) newTests(ctx context.Context, now *testreport.Report) []testreport.Test {
	if s.set == nil || s.isUncounted() {
		return nil
	}
	var isNew func(index int) bool
	if before := s.knownBaseline(ctx); before != nil && before.Problem == "" {
		pairs := s.follow(ctx, now.Tests, before.Report.Tests)
		broken := brokenOf(before.Report.Tests)
		isNew = func(i int) bool { return pairs[i] < 0 && s.brokenAround(ctx, now.Tests[i], broken) == nil }
	} else {
		known := map[string]bool{}
		if hint := s.hint(); hint != nil {
			known = idsOf(hint.Report.Tests)
		}
		isNew = func(i int) bool { return !known[now.Tests[i].ID()] && s.isWrittenAnew(ctx, now.Tests[i]) }
	}
	var added []testreport.Test
	for i, test := range now.Tests {
		if !test.Group && !test.Whole && isNew(i) {
			added = append(added, test)
		}
	}
	return added
}

func (j *passJudge) warnOfNewSkips(ctx context.Context) {
	if j.now.Report.Counts().Skipped == 0 {
		return
	}
	for _, test := range j.newTests(ctx, j.now.Report) {
		if test.Outcome == testreport.Skipped {
			j.found.warnOf(test, cause{one: "is a new test that is skipped", many: "are new tests that are skipped"})
		}
	}
}

// warnOfIdleFiles tells of the new files that define tests, of which no suite has a result.
func warnOfIdleFiles(ctx context.Context, ran []*passJudge, found *findings) {
	defined := map[string][]string{}
	for _, j := range ran {
		// Such a run does not tell which tests there are.
		if j.set == nil || j.isUncounted() || j.now.Problem != "" || len(brokenOf(j.now.Report.Tests)) > 0 {
			return
		}
		split := j.split(ctx)
		for name, files := range j.definedNow(ctx) {
			for _, file := range files {
				isMeantToRun := (split.list.Has(file) || testfiles.SoundsLikeTest(file)) && !testfiles.IsData(file)
				// A Go example without an expected output is only compiled.
				isExample := strings.HasPrefix(name, "Example")
				if split.how[file] == change.Added && split.isInput(file) && isMeantToRun && !isExample {
					defined[file] = append(defined[file], name)
				}
			}
		}
	}
	if len(defined) == 0 {
		return
	}
	var results strings.Builder
	for _, j := range ran {
		for _, test := range j.now.Report.Tests {
			delete(defined, test.File)
			results.WriteString(test.Name + "\n" + test.Defined() + "\n")
			// tape reports each assertion, with the test's title as its group.
			results.WriteString(strings.Join(test.Path, "\n") + "\n")
		}
	}
	hasResult := func(name string) bool {
		// A title may have places for the values of each case.
		fixed, _, _ := strings.Cut(strings.ReplaceAll(name, "$", "%"), "%")
		if fixed != name {
			return strings.Contains(results.String(), fixed)
		}
		return strings.Contains(results.String(), name+"\n")
	}
	for _, file := range slices.Sorted(maps.Keys(defined)) {
		if !slices.ContainsFunc(defined[file], hasResult) && ran[0].turn.isUntold("idle "+file) {
			names := slices.Compact(slices.Sorted(slices.Values(defined[file])))
			found.warn(file, "is a new file that defines tests ("+someOf(names)+"), and no suite ran them", "")
		}
	}
}
