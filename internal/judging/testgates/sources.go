package testgates

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"github.com/envgen/envgen/internal/judging/change"
	"github.com/envgen/envgen/internal/judging/testfiles"
	"github.com/envgen/envgen/internal/judging/testreport"
	"github.com/envgen/envgen/internal/system/textfile"
)

// side is change.Set's Before or After.
type side func(context.Context, string) (io.ReadCloser, fs.FileMode, error)

const maxSource = 4 << 20

// read returns nil for a file that is missing, unreadable or too large to be a test's source.
func read(ctx context.Context, open side, path string) []byte {
	content, _, err := open(ctx, path)
	if err != nil {
		return nil
	}
	defer content.Close()
	text, _ := textfile.Read(content, maxSource)
	return text
}

// oldTestFiles lists the suite's test files as they were.
func (s *suite) oldTestFiles(ctx context.Context) ([]string, error) {
	split := s.split(ctx)
	files, _, err := s.turn.Change.Listing(ctx)
	files = slices.DeleteFunc(slices.Concat(files, split.tests), func(file string) bool {
		return split.how[file] == change.Added || !split.list.Has(file)
	})
	return slices.Compact(slices.Sorted(slices.Values(files))), err
}

// definedThen returns, for the name of each test in the old test files, the files that define it.
func (s *suite) definedThen(ctx context.Context) (map[string][]string, error) {
	split := s.split(ctx)
	if split.definedThen != nil {
		return split.definedThen, nil
	}
	files, err := s.oldTestFiles(ctx)
	if err != nil {
		return nil, err
	}
	split.definedThen = definitions(ctx, s.turn.Change.Before, files)
	return split.definedThen, nil
}

// definedNow is definedThen for the changed test files as they are now.
func (s *suite) definedNow(ctx context.Context) map[string][]string {
	split := s.split(ctx)
	if split.definedNow == nil {
		split.definedNow = definitions(ctx, s.turn.Change.After, split.tests)
	}
	return split.definedNow
}

func definitions(ctx context.Context, open side, files []string) map[string][]string {
	defined := map[string][]string{}
	for _, file := range files {
		if testfiles.IsSource(file) {
			for _, name := range testfiles.Defined(file, read(ctx, open, file)) {
				defined[name] = append(defined[name], file)
			}
		}
	}
	return defined
}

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

// addedLine returns the first of the files to which the change added a line that matches, or "".
func (s *suite) addedLine(ctx context.Context, files []string, matches func(string) bool) string {
	for _, file := range files {
		added, _, _ := s.turn.Change.Lines(ctx, file) // A file that cannot be read has no such line.
		if slices.ContainsFunc(added, func(line change.Line) bool { return matches(line.Text) }) {
			return file
		}
	}
	return ""
}
