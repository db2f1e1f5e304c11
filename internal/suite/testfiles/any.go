package testfiles

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// OfAny returns a test for the test files of any of the suites in the worktree at root. It reads no
// file, and so leaves out the scripts that a suite's own script runs.
func OfAny(suites []shape.Suite, root string) func(file string) bool {
	var lists []List
	for _, suite := range suites {
		lists = append(lists, For(suite, root, func(string) []byte { return nil }))
	}
	return func(file string) bool {
		return slices.ContainsFunc(lists, func(list List) bool { return list.Has(file) })
	}
}
