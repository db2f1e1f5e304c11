package testgates

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/worktree/change"
)

// split is the change, divided by what each file is to the suite.
type split struct {
	list testfiles.List
	how  map[string]change.How
	// tests are the changed test files that the agent answers for, and code the other changed files.
	tests, code []string
	// unsaved has those that git ignores and the snapshot has no copy of.
	unsaved map[string]bool

	// The words of the changed lines, and the tests that files define, are read on first use.
	words       map[bool]map[string]bool
	definedThen map[string][]string
	definedNow  map[string][]string
}

func (s *split) changed() []string {
	return slices.Sorted(slices.Values(slices.Concat(s.tests, s.code)))
}

// forCopy returns the old paths that a copy restores, and the changed files that it has as they are
// now. An old path that is unsaved is in neither, so the copy lacks it.
func (s *split) forCopy(old []string) (restored, kept []string) {
	isOld := map[string]bool{}
	for _, file := range old {
		if isOld[file] = true; !s.unsaved[file] {
			restored = append(restored, file)
		}
	}
	return restored, slices.DeleteFunc(s.changed(), func(file string) bool { return isOld[file] || s.how[file] == change.Deleted })
}

func (s *suite) split(ctx context.Context) *split {
	if s.change != nil {
		return s.change
	}
	list := testfiles.For(s.Suite, s.turn.Dir, func(path string) []byte { return read(ctx, s.turn.Change.Before, path) })
	s.change = &split{list: list, how: map[string]change.How{}, unsaved: map[string]bool{}, words: map[bool]map[string]bool{}}
	for _, file := range s.turn.Change.Files() {
		s.change.add(file)
	}
	for _, name := range s.turn.Change.WrittenIgnored() {
		if how, _ := s.turn.Change.Ignored(name); s.change.how[name] == "" && (how == change.Added || list.Has(name)) {
			s.change.unsaved[name] = true
			s.change.add(change.File{Path: name, How: how, Author: change.Agent, Incidental: true})
		}
	}
	for _, file := range slices.Clone(s.change.code) {
		if s.Files == nil && s.hidesGoTests(ctx, file) {
			s.change.code = slices.DeleteFunc(s.change.code, func(other string) bool { return other == file })
			s.change.tests = append(s.change.tests, file)
		}
	}
	return s.change
}

func (s *split) add(file change.File) {
	if file.How == "" {
		return
	}
	s.how[file.Path] = file.How
	byGate := file.Author == change.GateCommand
	switch {
	case file.Author == change.OthersCommits || file.Author == change.OtherPhase:
	// Git may ignore a run's output, but a conftest.py takes effect whether it is ignored or not.
	case file.Incidental && !byGate && !testfiles.IsHandwritten(file.Path):
	case !s.list.Has(file.Path):
		if !file.Incidental || !byGate {
			s.code = append(s.code, file.Path)
		}
	case file.Author == change.Unknown:
	// What an earlier turn's test run added changes no test, but what it rewrote may.
	case byGate && file.How == change.Added:
	default:
		s.tests = append(s.tests, file.Path)
	}
}

// hidesGoTests reports whether a file is a go.mod that may take old tests out of "./...": a new one
// above them, or one with a new ignore directive. Any other go.mod is code, since it lists dependencies.
func (s *suite) hidesGoTests(ctx context.Context, file string) bool {
	if path.Base(file) != "go.mod" {
		return false
	}
	if s.change.how[file] != change.Added {
		return s.addedLine(ctx, []string{file}, func(line string) bool { return strings.HasPrefix(line, "ignore ") }) != ""
	}
	old, _ := s.oldTestFiles(ctx) // If the files cannot be listed, no copy can be made either.
	return slices.ContainsFunc(old, func(test string) bool {
		return strings.HasPrefix(test, path.Dir(file)+"/") && strings.HasSuffix(test, "_test.go")
	})
}
