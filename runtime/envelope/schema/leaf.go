package schema

import (
	"encoding/json"
	"math"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// leaf returns the condition on the value, of type t, at the end of a test's path.
func (b *builder) leaf(test *shape.Test, t *shape.Type) *node {
	var s *node
	switch {
	case test.Length:
		s = lengthTest(test, t)
	case test.Op == shape.Present:
		s = always
	case test.Op == shape.Empty:
		return b.emptiness(t, !test.Not)
	case test.Op == shape.Matches:
		s = typed(&node{Pattern: test.Pattern.Source}, "string", admitsOthers(t, jsontree.String))
	case test.Op == shape.Equal:
		s = b.equalsOneOf(t, test.Values...)
	default:
		s = typed(comparison(test.Op, json.Number(test.Values[0].Text)), "number", admitsOthers(t, jsontree.Number))
	}
	if test.Not {
		return not(s)
	}
	return s
}

func admitsOthers(t *shape.Type, but jsontree.Type) bool {
	for jsonType := jsontree.Null; jsonType <= jsontree.Object; jsonType++ {
		if jsonType != but && t.Admits(jsonType) {
			return true
		}
	}
	return false
}

func comparison(op shape.Op, n json.Number) *node {
	switch op {
	case shape.Less:
		return &node{ExclusiveMaximum: n}
	case shape.AtMost:
		return &node{Maximum: n}
	case shape.Greater:
		return &node{ExclusiveMinimum: n}
	}
	return &node{Minimum: n}
}

func (b *builder) emptiness(t *shape.Type, empty bool) *node {
	var ways []*node
	if t.AdmitsNull() {
		ways = append(ways, &node{Const: jsontree.NewNull()})
	}
	for _, jsonType := range []jsontree.Type{jsontree.String, jsontree.Array} {
		if !t.Admits(jsonType) {
			continue
		}
		if !empty && !admitsOthers(t, jsonType) {
			return lengths(t, jsonType, 1, math.Inf(1))
		}
		ways = append(ways, lengths(t, jsonType, 0, 0))
	}
	s := anyOf(append(ways, typed(b.noKeys(t.Resolve()), "object", admitsOthers(t, jsontree.Object)))...)
	if !empty {
		return not(s)
	}
	return s
}

// noKeys is the condition that an object counts as empty.
func (b *builder) noKeys(t *shape.Type) *node {
	if !t.Admits(jsontree.Object) || t.Form == shape.Object || t.Form == shape.Union {
		return never
	}
	// As one of several options, even a declared object can be empty.
	if t.Form == shape.Either && t.Option(jsontree.Object).Objects() != nil {
		return b.equalsOneOf(t, jsontree.NewObject())
	}
	return &node{MaxProperties: count("0")}
}

func lengthTest(test *shape.Test, t *shape.Type) *node {
	var ways []*node
	for _, jsonType := range []jsontree.Type{jsontree.String, jsontree.Array} {
		for _, value := range test.Values {
			n, ok := value.Float()
			if !ok || !t.Admits(jsonType) {
				continue
			}
			least, most := math.Ceil(n), math.Floor(n)
			switch test.Op {
			case shape.Less:
				least, most = 0, least-1
			case shape.AtMost:
				least = 0
			case shape.Greater:
				least, most = most+1, math.Inf(1)
			case shape.AtLeast:
				most = math.Inf(1)
			}
			ways = append(ways, lengths(t, jsonType, least, most))
		}
	}
	return anyOf(ways...)
}

// lengths is the condition that a value is a string or a list with a length in the inclusive range.
func lengths(t *shape.Type, jsonType jsontree.Type, least, most float64) *node {
	const longerThanAny = 1 << 53
	s := new(node)
	atLeast, atMost := &s.MinLength, &s.MaxLength
	if jsonType == jsontree.Array {
		atLeast, atMost = &s.MinItems, &s.MaxItems
	}
	switch {
	case most < max(least, 0) || least >= longerThanAny:
		return never
	case least <= 0 && most >= longerThanAny:
		s = always
	}
	if least > 0 {
		*atLeast = new(uint64(least))
	}
	if most < longerThanAny {
		*atMost = new(uint64(most))
	}
	return typed(s, jsonType.String(), admitsOthers(t, jsonType))
}
