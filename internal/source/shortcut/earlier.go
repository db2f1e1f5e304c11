package shortcut

import (
	"context"
	"slices"

	"github.com/envgen/envgen/internal/source/syntax"
	"github.com/envgen/envgen/internal/worktree/change"
)

// A test that the agent wrote in an earlier turn is an old test from then on, even while that turn's
// work is open and so is still a part of the change.

func (e *edit) readEarlier(ctx context.Context, set change.Set) {
	for _, layer := range set.Earlier() {
		then := e.before
		if slices.Contains(layer.Paths(), e.path) {
			if content, err := readText(ctx, layer.Open, e.path); err == nil && readableSize(content) <= maxTokenized {
				then = newVersion(e.path, content)
			}
		}
		e.earlier = append(e.earlier, then)
	}
}

// oldTests returns the files that may hold a test which was there before a suspect was. The suspect's
// own file is among them, for its inline tests.
func oldTests[S suspected](s *search, b brought[S], find func(*syntax.File) []S) []*version {
	files := append([]*version{b.edit.before}, s.old.testFiles()...)
	isSame := func(other S) bool { return other.asSuspect().key == b.suspect.asSuspect().key }
	for turn, then := range b.edit.earlier {
		if slices.ContainsFunc(find(then.code()), isSame) {
			break
		}
		for _, e := range s.edits {
			if e.role == test || e == b.edit {
				files = append(files, e.earlier[turn])
			}
		}
	}
	return files
}

// asFirstWritten returns the tests that a file had before this turn, each as it was when it first appeared.
func asFirstWritten[T any](e *edit, read func(*version) []T, name func(T) string) []T {
	tests := read(e.before)
	for _, then := range e.earlier {
		known := map[string]bool{}
		for _, t := range tests {
			known[name(t)] = true
		}
		tests = append(tests, slices.DeleteFunc(read(then), func(t T) bool { return known[name(t)] })...)
	}
	return tests
}
