package testgates

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/worktree/change"
)

// pair finds each test of one run in another. A name that only one run has is taken for a random one,
// unless the change spells it out.
func (s *suite) pair(ctx context.Context, from, to []testreport.Test) []int {
	return testreport.Pair(from, to, func(test testreport.Test) bool { return s.spelledInChange(ctx, test, true) })
}

// spelledInChange reports whether every word of a test's own name is in the changed lines or paths:
// the agent's, or else other people's.
func (s *suite) spelledInChange(ctx context.Context, test testreport.Test, byAgent bool) bool {
	if s.turn.Change == nil {
		return byAgent
	}
	split := s.split(ctx)
	if split.words[byAgent] == nil {
		split.words[byAgent] = s.changedWords(ctx, byAgent)
	}
	own := test.Path[len(test.Path)-1]
	if test.Style != testreport.Go && own != test.Defined() {
		own = strings.TrimPrefix(own, test.Defined())
	}
	return !slices.ContainsFunc(wordsOf(own), func(word string) bool { return !split.words[byAgent][word] })
}

func (s *suite) changedWords(ctx context.Context, byAgent bool) map[string]bool {
	const maxWords = 1 << 20
	words := map[string]bool{}
	for _, file := range s.turn.Change.Files() {
		if file.Incidental || (file.Author == change.Agent) != byAgent || len(words) > maxWords {
			continue
		}
		added, removed, _ := s.turn.Change.Lines(ctx, file.Path) // A file that cannot be read spells nothing.
		for _, line := range slices.Concat(added, removed, []change.Line{{Text: file.Path}}) {
			for _, word := range wordsOf(line.Text) {
				words[word] = true
			}
		}
	}
	return words
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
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
	return slices.DeleteFunc(lost, func(test lostTest) bool { return before[test.index].Below(ids) })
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
