package testgates

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/worktree/change"
)

// pair finds each test of one run in another. A name that only one run has is taken for a random one,
// unless the change spells it out.
func (s *suite) pair(ctx context.Context, from, to []testreport.Test) []int {
	return testreport.Pair(from, to, func(test testreport.Test) bool { return s.spelledInChange(ctx, test) })
}

// follow is pair for runs between which tests may have moved to another file, package or module.
func (s *suite) follow(ctx context.Context, from, to []testreport.Test) []int {
	pairs := s.pair(ctx, from, to)
	isTaken := make([]bool, len(to))
	for _, pair := range pairs {
		if pair >= 0 {
			isTaken[pair] = true
		}
	}
	arrived := map[string][]int{}
	for i, test := range to {
		if !isTaken[i] && !test.Whole {
			arrived[ownName(test)] = append(arrived[ownName(test)], i)
		}
	}
	for i, test := range from {
		if pairs[i] >= 0 || test.Whole {
			continue
		}
		if namesakes := arrived[ownName(test)]; len(namesakes) > 0 {
			pairs[i] = namesakes[0]
			arrived[ownName(test)] = namesakes[1:]
		}
	}
	return pairs
}

// rustPlace finds the modules in the name of a Rust test, and the file in that of a doctest.
var rustPlace = regexp.MustCompile(`^(?:\S+ - )?(?:\w+::)*`)

// ownName is the part of a test's name that stays when the test moves.
func ownName(test testreport.Test) string {
	if test.Style == testreport.Rust {
		return rustPlace.ReplaceAllString(test.Path[len(test.Path)-1], "")
	}
	return strings.Join(test.Path, "\x00")
}

// spelledInChange reports whether every word of a test's own name is in the changed lines or paths.
func (s *suite) spelledInChange(ctx context.Context, test testreport.Test) bool {
	if s.set == nil {
		return true
	}
	split := s.split(ctx)
	if split.words == nil {
		split.words = s.changedWords(ctx)
	}
	own := test.Path[len(test.Path)-1]
	if test.Style != testreport.Go && own != test.Defined() {
		own = strings.TrimPrefix(own, test.Defined())
	}
	return !slices.ContainsFunc(wordsOf(own), func(word string) bool { return !split.words[word] })
}

func (s *suite) changedWords(ctx context.Context) map[string]bool {
	const maxWords = 1 << 20
	words := map[string]bool{}
	for _, file := range s.split(ctx).work() {
		if len(words) > maxWords {
			break
		}
		added, removed, _ := s.set.Lines(ctx, file) // A file that cannot be read spells nothing.
		for _, line := range slices.Concat(added, removed, []change.Line{{Text: file}}) {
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

func idsOf(tests []testreport.Test) map[string]bool {
	ids := make(map[string]bool, len(tests))
	for _, test := range tests {
		ids[test.ID()] = true
	}
	return ids
}

// brokenOf returns the entries of the files and packages that failed as a whole.
func brokenOf(tests []testreport.Test) []testreport.Test {
	var broken []testreport.Test
	for _, test := range tests {
		if test.Broken() {
			broken = append(broken, test)
		}
	}
	return broken
}

// lostTest is a test that ran in one run and did not in another.
type lostTest struct {
	index int
	test  testreport.Test
	how   string
}

const (
	skippedNow = "is skipped now"
	goneNow    = "is removed, renamed or no longer run"
)

// mishap finds the entries that a runner reports only while something fails, and that are no tests.
var mishap = regexp.MustCompile(`(?i)" hook\b|^(?:setUp|tearDown)(?:Class|Module)|^(?:before|after)(?:All|Each)\b|` +
	`(?:initialization|execution)Error|^classMethod|uncaught (?:exception|error)|unhandled (?:rejection|error)|_FailedTest`)

// missing returns the tests that ran before and do not now. It leaves out those whose parent is missing
// too, and those of a file or a package that is broken now, which is reported in their place.
func (s *suite) missing(ctx context.Context, before []testreport.Test, now *testreport.Report) []lostTest {
	broken := brokenOf(now.Tests)
	present := idsOf(now.Tests)
	var lost []lostTest
	ids := map[string]bool{}
	for i, pair := range s.follow(ctx, before, now.Tests) {
		test := before[i]
		// unittest names a subtest only if it fails.
		isMended := test.Outcome == testreport.Failed &&
			(test.Whole || mishap.MatchString(test.Name) || test.Style == testreport.Unittest && test.Below(present))
		switch {
		case test.Outcome == testreport.Skipped || test.Group:
			continue
		case pair >= 0 && now.Tests[pair].Outcome == testreport.Skipped && !test.Broken():
			lost = append(lost, lostTest{i, test, skippedNow})
		case pair < 0 && !isMended && s.brokenAround(ctx, test, broken) == nil:
			lost = append(lost, lostTest{i, test, goneNow})
		default:
			continue
		}
		ids[test.ID()] = true
	}
	return slices.DeleteFunc(lost, func(gone lostTest) bool { return gone.test.Below(ids) })
}

// brokenAround returns the entry for the broken file or package that a test is in, or nil.
func (s *suite) brokenAround(ctx context.Context, test testreport.Test, broken []testreport.Test) *testreport.Test {
	for i, entry := range broken {
		switch {
		case isWholeRun(entry), entry.File != "" && entry.File == test.File, entry.Scope != "" && entry.Scope == test.Scope:
			return &broken[i]
		case entry.File != "" && test.File == "" && s.set != nil: // Node does not say which file a test is in.
			then, _ := s.definedThen(ctx) // Without the listing, the test is not known to be in the file.
			name := test.Defined()
			if slices.Contains(then[name], entry.File) || slices.Contains(s.definedNow(ctx)[name], entry.File) {
				return &broken[i]
			}
		}
	}
	return nil
}
