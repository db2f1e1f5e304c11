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
		for _, t := range types {
			path := pathToOpenEnum(leaf.Path, t)
			isKnown := slices.ContainsFunc(tests, func(test *shape.Test) bool { return slices.Equal(test.Path, path) })
			if path != nil && !isKnown {
				tests = append(tests, &shape.Test{Op: shape.Unlisted, Quantifier: shape.Some, Path: path})
			}
		}
	}
	if tests == nil {
		return nil
	}
	return &shape.Test{Op: shape.Or, Tests: tests}
}

// pathToOpenEnum extends the path of a value of type t through its lists. It returns nil if that
// leads to no open enum.
func pathToOpenEnum(path shape.Path, t *shape.Type) shape.Path {
	seen := map[*shape.Type]bool{} // A named list may hold itself.
	for t = t.Resolve(); t.Form == shape.List && !seen[t]; t = t.Elem.Resolve() {
		seen[t] = true
		path = append(slices.Clip(path), shape.Step{Each: true})
	}
	if t.OpenEnum() == nil {
		return nil
	}
	return path
}
