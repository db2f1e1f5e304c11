package testgates

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/internal/worktree/change"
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
	listing, err := s.turn.list(ctx)
	files := slices.DeleteFunc(slices.Clone(listing.Files), func(file string) bool { return !split.list.Has(file) })
	files = slices.DeleteFunc(append(files, split.tests...), func(file string) bool { return split.how[file] == change.Added })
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
	split.definedThen = definitions(ctx, s.set.Before, files)
	return split.definedThen, nil
}

// definedNow is definedThen for all the changed files, as they are now.
func (s *suite) definedNow(ctx context.Context) map[string][]string {
	split := s.split(ctx)
	if split.changedNow == nil {
		split.changedNow = definitions(ctx, s.set.After, split.work())
	}
	return split.changedNow
}

// definedInChangeThen is definedNow for those files as they were.
func (s *suite) definedInChangeThen(ctx context.Context) map[string][]string {
	split := s.split(ctx)
	if split.changedThen == nil {
		split.changedThen = definitions(ctx, s.set.Before, split.work())
	}
	return split.changedThen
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

// addedLine returns the first of the files to which the change added a line that matches, or "".
func (s *suite) addedLine(ctx context.Context, files []string, matches func(string) bool) string {
	for _, file := range files {
		added, _, _ := s.set.Lines(ctx, file) // A file that cannot be read has no such line.
		if slices.ContainsFunc(added, func(line change.Line) bool { return matches(line.Text) }) {
			return file
		}
	}
	return ""
}
