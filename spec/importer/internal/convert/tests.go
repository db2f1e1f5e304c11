package convert

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// The tests here are never changed once made. Their paths start at the value that they are about,
// and negation is in the leaves.

var always, never = &shape.Test{Op: shape.And}, &shape.Test{Op: shape.Or}

func constant(holds bool) *shape.Test {
	if holds {
		return always
	}
	return never
}

func isConstant(test *shape.Test) bool { return test == always || test == never }

func isLeaf(test *shape.Test) bool { return test.Op != shape.And && test.Op != shape.Or }

// unsayable is the Op of a leaf that stands for an obstacle. It may yet fold away, as in "true or
// unsayable"; if it does not, it is a problem.
const unsayable shape.Op = "unsayable"

type obstacle struct {
	at     *logic.Formula
	reason string
}

func (c *converter) obstacle(at *logic.Formula, reason string) *shape.Test {
	leaf := &shape.Test{Op: unsayable}
	c.obstacles[leaf] = obstacle{at, reason}
	return leaf
}

// obstaclesIn returns a test of just the obstacles in the tests, or nil if there are none.
func obstaclesIn(tests ...*shape.Test) *shape.Test {
	var found []*shape.Test
	for _, test := range tests {
		found = append(found, slices.DeleteFunc(test.Leaves(), func(leaf *shape.Test) bool { return leaf.Op != unsayable })...)
	}
	if len(found) == 0 {
		return nil
	}
	return &shape.Test{Op: shape.And, Tests: distinct(found)}
}

func allOf(tests ...*shape.Test) *shape.Test { return junction(always, never, tests) }
func anyOf(tests ...*shape.Test) *shape.Test { return junction(never, always, tests) }

func junction(neutral, decisive *shape.Test, tests []*shape.Test) *shape.Test {
	if slices.Contains(tests, decisive) {
		return decisive
	}
	var parts []*shape.Test
	seen := map[string]bool{}
	for _, test := range tests {
		flat := []*shape.Test{test}
		if test.Op == neutral.Op {
			flat = test.Tests
		}
		for _, part := range flat {
			if isLeaf(part) && part.Op != unsayable {
				if seen[not(part).String()] {
					return decisive
				}
				if seen[part.String()] {
					continue
				}
				seen[part.String()] = true
			}
			parts = append(parts, part)
		}
	}
	switch len(parts) {
	case 0:
		return neutral
	case 1:
		return parts[0]
	}
	return &shape.Test{Op: neutral.Op, Tests: parts}
}

// rewrite returns the test with each of its leaves replaced.
func rewrite(test *shape.Test, replace func(leaf shape.Test) *shape.Test) *shape.Test {
	switch {
	case test.Op == unsayable:
		return test
	case isLeaf(test):
		return replace(*test)
	}
	parts := make([]*shape.Test, len(test.Tests))
	for i, part := range test.Tests {
		parts[i] = rewrite(part, replace)
	}
	if test.Op == shape.And {
		return allOf(parts...)
	}
	return anyOf(parts...)
}

var otherQuantifier = map[shape.Quantifier]shape.Quantifier{shape.Some: shape.Every, shape.Every: shape.Some}

func not(test *shape.Test) *shape.Test {
	switch {
	case test.Op == unsayable:
		return test
	case isLeaf(test):
		leaf := *test
		leaf.Not, leaf.Quantifier = !leaf.Not, otherQuantifier[leaf.Quantifier]
		return &leaf
	}
	parts := make([]*shape.Test, len(test.Tests))
	for i, part := range test.Tests {
		parts[i] = not(part)
	}
	if test.Op == shape.And {
		return anyOf(parts...)
	}
	return allOf(parts...)
}

// below moves a test on a value to the object that has it under the key.
func below(key string, test *shape.Test) *shape.Test {
	return rewrite(test, func(leaf shape.Test) *shape.Test {
		leaf.Path = append(shape.Path{{Key: key}}, leaf.Path...)
		return &leaf
	})
}

// quantified moves a test on an item to its list. A quantifier covers one comparison, so "every"
// can be shared out over "and" and "some" over "or"; for anything else the result is nil.
func quantified(q shape.Quantifier, test *shape.Test) *shape.Test {
	joins := map[shape.Quantifier]shape.Op{shape.Every: shape.And, shape.Some: shape.Or}[q]
	switch test = exactLength(test); {
	case test == constant(q == shape.Every):
		return test
	case isConstant(test):
		return &shape.Test{Op: shape.Empty, Not: q == shape.Some}
	case !isLeaf(test) && (test.Op != joins || len(test.Leaves()) != len(test.Tests)),
		slices.ContainsFunc(test.Leaves(), func(leaf *shape.Test) bool { return leaf.Quantifier == otherQuantifier[q] }):
		return nil
	}
	return rewrite(test, func(leaf shape.Test) *shape.Test {
		leaf.Path, leaf.Quantifier = append(shape.Path{{Each: true}}, leaf.Path...), q
		return &leaf
	})
}

// exactLength makes one comparison of two bounds on a length that are the same.
func exactLength(test *shape.Test) *shape.Test {
	if len(test.Tests) != 2 {
		return test
	}
	a, b := *test.Tests[0], *test.Tests[1]
	if a.Op == shape.Empty { // As a bound, this is how lengthTest spells "at least one".
		a.Op, a.Not, a.Length, a.Values = shape.AtLeast, !a.Not, true, shape.Values{jsontree.NewInt(1)}
	}
	areBounds := a.Op == shape.AtLeast && b.Op == shape.AtMost || a.Op == shape.AtMost && b.Op == shape.AtLeast
	if !areBounds || !a.Length || a.Quantifier != "" || a.Not != (test.Op == shape.Or) {
		return test
	}
	if a.Op, b.Op = shape.Equal, shape.Equal; a.String() != b.String() {
		return test
	}
	return &a
}

func oneOf(values shape.Values) *shape.Test {
	if len(values) == 0 {
		return never
	}
	return &shape.Test{Op: shape.Equal, Values: values}
}

func conditional(when, then, otherwise *shape.Test) *shape.Test {
	return allOf(anyOf(not(when), then), anyOf(when, otherwise))
}

func exactlyOne(tests []*shape.Test) *shape.Test {
	parts := []*shape.Test{anyOf(tests...)}
	for i, first := range tests {
		for _, second := range tests[i+1:] {
			parts = append(parts, not(allOf(first, second)))
		}
	}
	return allOf(parts...)
}
