package sample

import (
	"math"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Not returns the opposite of a test.
func Not(test *shape.Test) *shape.Test {
	return &shape.Test{Op: shape.And, Not: true, Tests: []*shape.Test{test}}
}

// Keeps returns the test that holds exactly where the rule is kept.
func Keeps(rule *shape.Rule) *shape.Test {
	all := &shape.Test{Op: shape.And}
	either := func(tests ...*shape.Test) { all.Tests = append(all.Tests, &shape.Test{Op: shape.Or, Tests: tests}) }
	switch {
	case rule.Require != nil && rule.When == nil:
		either(rule.Require)
	case rule.Require != nil:
		either(rule.Require, Not(rule.When))
	}
	if rule.Otherwise != nil && rule.When != nil {
		either(rule.Otherwise, rule.When)
	}
	return all
}

func isCompound(test *shape.Test) bool { return test.Op == shape.And || test.Op == shape.Or }

// demand asks that a test with a path, of which rest is still to go, come out as want.
type demand struct {
	test *shape.Test
	rest shape.Path
	want bool
}

func (d demand) here() bool { return len(d.rest) == 0 }

// affirms reports whether the test's operation must pass, as opposed to fail.
func (d demand) affirms() bool { return d.want != d.test.Not }

func (d demand) further() demand { return demand{d.test, d.rest[1:], d.want} }

// metBy takes a value whose defaults are filled in, or nil for an absent one.
func (d demand) metBy(t *shape.Type, v *jsontree.Value) bool {
	return d.test.HoldsAt(d.rest, t, v) == d.want
}

func (d demand) forbidsAnyValue() bool { return d.here() && d.test.Op == shape.Present && !d.affirms() }

// forbids reports whether the sort of t alone keeps its values, other than null, from meeting d.
func (d demand) forbids(t *shape.Type) bool {
	isObject := t.Form == shape.Object || t.Form == shape.Union
	switch {
	case !d.here():
		goesOn := d.rest[0].Each && t.Form == shape.List || !d.rest[0].Each && isObject
		return !goesOn && !d.metBy(nil, nil)
	case !d.affirms() || d.test.Op == shape.Present:
		return false
	case d.test.Length:
		return !t.Admits(jsontree.String) && !t.Admits(jsontree.Array)
	case d.test.Op == shape.Empty:
		return isObject || t.Form == shape.Int || t.Form == shape.Number
	case d.test.Op == shape.Matches:
		return !t.Admits(jsontree.String)
	}
	return d.test.Op != shape.Equal && !t.Admits(jsontree.Number)
}

// arrive turns the goal into demands on the value at hand.
func (r request) arrive() request {
	for _, test := range r.goal.Tests {
		if isCompound(test) {
			r.tests = append(slices.Clip(r.tests), test)
		} else {
			r.demands = append(slices.Clip(r.demands), demand{test, test.Path, true})
		}
	}
	r.try, r.goal = r.goal.Try, nil
	return r
}

func (r request) metBy(t *shape.Type, v *jsontree.Value) bool {
	if len(r.demands)+len(r.tests)+len(r.rules) == 0 {
		return true
	}
	v = withDefaults(t, v)
	return !slices.ContainsFunc(r.demands, func(d demand) bool { return !d.metBy(t, v) }) &&
		!slices.ContainsFunc(r.tests, func(test *shape.Test) bool { return !test.Holds(t, v) }) &&
		!slices.ContainsFunc(r.rules, func(rule *shape.Rule) bool { return rule.Broken(t, v) != nil })
}

// withDefaults returns v as tests see it. Unlike the interpreter, it takes values that break rules.
func withDefaults(t *shape.Type, v *jsontree.Value) *jsontree.Value {
	switch t = t.Resolve(); {
	case t.Form == shape.List && len(v.Items) > 0:
		items := make([]*jsontree.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = withDefaults(t.Elem, item)
		}
		return jsontree.NewArray(items...)
	case t.Form == shape.Union:
		if m := t.MemberOf(v); m != nil {
			return withDefaults(m.Type, v)
		}
	case t.Form == shape.Object && v.Type == jsontree.Object:
		filled := jsontree.NewObject()
		for _, f := range t.Fields {
			if value := v.Get(f.Key); value != nil {
				filled.Members = append(filled.Members, jsontree.Member{Key: f.Key, Value: withDefaults(f.Type, value)})
			} else if f.Default != nil {
				filled.Members = append(filled.Members, jsontree.Member{Key: f.Key, Value: f.Default})
			}
		}
		return filled
	}
	return v
}

// span is a range of lengths, with both ends.
type span struct{ lo, hi int64 }

// lengths returns, in rising order, the lengths from lo to hi that the demands allow. Zero is always
// a span of its own.
func lengths(lo, hi int64, demands []demand) []span {
	starts := []int64{lo, 1}
	var onLength []demand
	for _, d := range demands {
		test := *d.test
		switch {
		case !d.here():
			continue
		case test.Op == shape.Empty:
			test.Op, test.Values = shape.Equal, shape.Values{jsontree.NewInt(0)}
		case !test.Length:
			continue
		}
		test.Length = false
		onLength = append(onLength, demand{test: &test, want: d.want})
		for _, v := range test.Values {
			if f, ok := v.Float(); ok && math.Abs(f) < 1<<62 {
				starts = append(starts, int64(f), int64(f)+1)
			}
		}
	}
	slices.Sort(starts)
	starts = slices.DeleteFunc(slices.Compact(starts), func(n int64) bool { return n < lo || n > hi })
	var spans []span
	for i, start := range starts {
		end := hi
		if i+1 < len(starts) {
			end = starts[i+1] - 1
		}
		if !slices.ContainsFunc(onLength, func(d demand) bool { return !d.metBy(nil, jsontree.NewInt(start)) }) {
			spans = append(spans, span{start, end})
		}
	}
	return spans
}

// emptyLast moves the span of length zero to the end.
func emptyLast(spans []span) []span {
	if len(spans) > 1 && spans[0].hi == 0 {
		return append(spans[1:], spans[0])
	}
	return spans
}
