package phase

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/envgen/envgen/gates"
)

// describeBoundary tells an agent where it may write. It is empty if that is anywhere.
func describeBoundary(boundary gates.Boundary) string {
	var sentences []string
	consequence := "fails the check."
	if boundary.Revert {
		consequence = "is reverted."
	}
	switch {
	case boundary.Writes != nil && len(boundary.Writes) == 0:
		return "This phase is read-only: do not add, edit or delete any file. Such a change " + consequence
	case boundary.Writes != nil:
		sentences = append(sentences, "You may change only files that match "+quoteAll(boundary.Writes)+".")
	}
	if len(boundary.Protected) > 0 {
		sentences = append(sentences, "Do not change files that match "+quoteAll(boundary.Protected)+".")
	}
	if sentences == nil {
		return ""
	}
	return strings.Join(sentences, " ") + " A change against this " + consequence
}

func quoteAll(globs []string) string {
	quoted := make([]string, len(globs))
	for i, glob := range globs {
		quoted[i] = strconv.Quote(glob)
	}
	return strings.Join(quoted, ", ")
}

// ReadOnly reports whether the agent has nothing to write, not even an envelope file.
func (j *Judge[T]) ReadOnly() bool {
	writes := j.Checker.Boundary.Writes
	return writes != nil && len(writes) == 0 && j.file == nil
}

// MayWrite reports whether the agent may write a path, which has slashes and starts at the worktree.
func (j *Judge[T]) MayWrite(path string) bool {
	if j.file != nil && filepath.Join(j.dir, path) == j.file.path {
		return true
	}
	return j.Worktree != nil && j.Worktree.Allows(j.Checker.Boundary, path)
}
