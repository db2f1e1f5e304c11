package spec

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// openEnums comes after the author's tests, defaults and examples have been checked, so that a
// misspelled member in one of those is a mistake.
func (d *draft) openEnums() {
	if len(d.opens) == 0 {
		return
	}
	for _, t := range d.opens {
		t.Open = true
	}
	// A value may now be valid as more members of a union than it was.
	for _, given := range d.values {
		given.state = unstarted
	}
	(&valueChecker{draft: d}).checkValues()
	for _, kind := range d.spec.Kinds {
		kind.Unlisted = unlistedTest(kind)
	}
}

// unlistedTest returns the test for an unlisted member in what self_report reads, or nil if there can be none.
func unlistedTest(kind *shape.Kind) *shape.Test {
	var tests []*shape.Test
	for _, leaf := range kind.SelfReport.Leaves() {
		types, _ := leaf.Path.Types(kind.Type)
		isKnown := slices.ContainsFunc(tests, func(test *shape.Test) bool { return slices.Equal(test.Path, leaf.Path) })
		if !isKnown && slices.ContainsFunc(types, (*shape.Type).ReachesOpenEnum) {
			tests = append(tests, &shape.Test{Op: shape.Unlisted, Quantifier: shape.Some, Path: leaf.Path})
		}
	}
	if tests == nil {
		return nil
	}
	return &shape.Test{Op: shape.Or, Tests: tests}
}
