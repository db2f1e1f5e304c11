package convert

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// question says what is wanted of a test on a value, beyond its verdicts on the value's type.
type question struct {
	// ifAbsent is the verdict on no value, which matters only with mayBeAbsent.
	mayBeAbsent, ifAbsent bool
	// terse is set under a quantifier, where one awkward comparison beats two plain ones.
	terse bool
}

// claim is that a set holds all of a type's values.
type claim struct {
	set logic.Set
	t   *shape.Type
}

// proof is a claim that is being looked into or that held. One about a recursive type is assumed on the way.
type proof struct{ held, assumed bool }

// valueTest returns the test that a value of type t passes exactly when it is in the set.
func (c *converter) valueTest(set logic.Set, t *shape.Type, q question) *shape.Test {
	c.Spend(8)
	everyValue := always
	if q.mayBeAbsent && !q.ifAbsent {
		everyValue = &shape.Test{Op: shape.Present}
	}
	key := claim{set, t}
	if p := c.proofs[key]; p != nil {
		p.assumed = true
		return everyValue
	}
	p := new(proof)
	c.proofs[key] = p
	v := c.verdicts(set, t, q)
	if p.held = v.allPass(); p.held {
		return everyValue
	}
	delete(c.proofs, key)
	if p.assumed {
		// What was proved on the way may rest on the assumption.
		for other, p := range c.proofs {
			if c.Spend(1); p.held {
				delete(c.proofs, other)
			}
		}
	}
	if obstacles := obstaclesIn(v.tests()...); obstacles != nil {
		return obstacles
	}
	if p.assumed {
		return c.obstacle(set[v.sorts[len(v.sorts)-1].jsonType], "a rule cannot follow a recursive type to any depth")
	}
	c.Spend(len(v.pass) * len(v.fail) / 8)
	if test := v.shortest(); test != nil {
		return test
	}
	// An object's fields can often be asked in a way that gives the right verdict without the object.
	if last := len(v.sorts) - 1; q.terse && last >= 0 && v.sorts[last].jsonType == jsontree.Object && (q.mayBeAbsent || t.AdmitsNull()) {
		if !q.mayBeAbsent {
			q.mayBeAbsent, q.ifAbsent = true, set[jsontree.Null] == logic.True
		}
		c.proofs[key] = p
		v.sorts[last].test = c.sortTest(set[jsontree.Object], t, v.sorts[last].option, q)
		delete(c.proofs, key)
		if test := v.shortest(); test != nil {
			return test
		}
	}
	return v.byCases()
}

// verdicts is what a set makes of a type's values.
type verdicts struct {
	t *shape.Type
	question
	// pass and fail hold the values that can be listed, and sorts has a test for the rest.
	pass, fail shape.Values
	sorts      []sortVerdict
}

type sortVerdict struct {
	jsonType jsontree.Type
	option   *shape.Type
	test     *shape.Test
}

// optionFor returns the resolved type that t's values of one JSON type have, or nil if there are none.
func optionFor(t *shape.Type, jsonType jsontree.Type) *shape.Type {
	switch t = t.Resolve(); {
	case !t.Admits(jsonType) || jsonType == jsontree.Null:
		return nil
	case t.Form == shape.Either:
		return optionFor(t.Option(jsonType), jsonType)
	case t.Form == shape.Any:
		return [...]*shape.Type{nil, {Form: shape.Bool}, {Form: shape.Number}, {Form: shape.String}, anyList, anyMap}[jsonType]
	}
	return t
}

func (c *converter) verdicts(set logic.Set, t *shape.Type, q question) *verdicts {
	v := &verdicts{t: t, question: q}
	judge := func(value *jsontree.Value) {
		switch verdict := c.Judge(set[value.Type], value); verdict {
		case logic.True:
			v.pass = append(v.pass, value)
		case logic.False:
			v.fail = append(v.fail, value)
		default:
			c.Atoms(verdict, func(atom *logic.Formula) {
				reason := atom.Reason
				if atom.Op != logic.Unknown {
					reason = "a number that this is asked of has too many digits"
				}
				v.sorts = append(v.sorts, sortVerdict{test: c.obstacle(atom, reason)})
			})
		}
	}
	for _, sort := range sorts {
		switch option := optionFor(t, sort); {
		case option == nil:
		case option.Form == shape.Bool:
			judge(jsontree.NewBool(true))
			judge(jsontree.NewBool(false))
		case option.Form == shape.Enum || option.Form == shape.Const:
			for _, m := range option.Members {
				judge(jsontree.NewString(m.Value))
			}
			for _, value := range option.Values {
				if value.Type == sort {
					judge(value)
				}
			}
		default:
			v.sorts = append(v.sorts, sortVerdict{sort, option, c.sortTest(set[sort], t, option, question{terse: q.terse})})
		}
	}
	if t.AdmitsNull() {
		judge(jsontree.NewNull())
	}
	return v
}

func (c *converter) sortTest(f *logic.Formula, t, option *shape.Type, q question) *shape.Test {
	test := c.test(f, scope{t: option, question: q})
	if option != t.Resolve() && slices.ContainsFunc(test.Leaves(), func(leaf *shape.Test) bool { return len(leaf.Path) > 0 }) {
		return c.obstacle(f, "a rule cannot look inside a value that has no one type")
	}
	return test
}

func (v *verdicts) tests() (tests []*shape.Test) {
	for _, sort := range v.sorts {
		tests = append(tests, sort.test)
	}
	return tests
}

func (v *verdicts) allPass() bool { return len(v.fail) == 0 && allOf(v.tests()...) == always }

// shortest returns a test that gives all the verdicts without taking the cases apart, or nil.
func (v *verdicts) shortest() *shape.Test {
	pass, fail := slices.Clone(v.pass), slices.Clone(v.fail)
	candidates := []*shape.Test{never, {Op: shape.Present, Not: true}}
	var others []*shape.Test
	for _, sort := range v.sorts {
		others = append(others, sort.spellings(v.terse)...)
		if test := sort.test; test.Op == shape.Equal && len(test.Path) == 0 && test.Not {
			fail = append(fail, test.Values...)
		} else if test.Op == shape.Equal && len(test.Path) == 0 {
			pass = append(pass, test.Values...)
		}
	}
	// Naming all the values that fail would not stay true when an enum grows.
	if v.terse || len(fail) <= len(pass) || len(v.sorts) > 0 {
		others = append(others, not(oneOf(fail)))
	}
	if len(fail) < len(pass)-1 {
		candidates = append(candidates, not(oneOf(fail)))
	}
	candidates = append(append(candidates, oneOf(pass)), others...)
	candidates = append(candidates, &shape.Test{Op: shape.Empty}, &shape.Test{Op: shape.Empty, Not: true})
	if i := slices.IndexFunc(candidates, v.givenBy); i >= 0 {
		return candidates[i]
	}
	return nil
}

func (v *verdicts) givenBy(test *shape.Test) bool {
	holds := func(value *jsontree.Value) bool { return test.Holds(v.t, value) }
	fails := func(value *jsontree.Value) bool { return !holds(value) }
	if v.mayBeAbsent && holds(nil) != v.ifAbsent || slices.ContainsFunc(v.pass, fails) || slices.ContainsFunc(v.fail, holds) {
		return false
	}
	for _, sort := range v.sorts {
		left := spelling(v.within(sort.jsonType, test))
		if !slices.ContainsFunc(sort.spellings(true), func(own *shape.Test) bool { return spelling(own) == left }) {
			return false
		}
	}
	return true
}

// spelling is equal for tests that are the same.
func spelling(test *shape.Test) string { return string(test.Op) + test.String() }

// spellings returns tests that agree with the sort's own on its values, and differ on others or on none.
func (s sortVerdict) spellings(all bool) []*shape.Test {
	test, hasLength := s.test, s.jsonType == jsontree.String || s.jsonType == jsontree.Array
	spellings := []*shape.Test{test}
	sameSign := func(others ...*shape.Test) {
		for _, other := range others {
			if test.Not {
				other = not(other)
			}
			spellings = append(spellings, other)
		}
	}
	switch opposite := opposites[test.Op]; {
	case len(test.Path) > 0:
	case test.Op == shape.Empty && hasLength:
		sameSign(length(shape.AtMost, 0), not(length(shape.AtLeast, 1)))
	case test.Op == shape.Equal && len(test.Values) == 1 && (&shape.Test{Op: shape.Empty}).Holds(s.option, test.Values[0]):
		sameSign(&shape.Test{Op: shape.Empty})
	case opposite != "" && (all || test.Not):
		flipped := *test
		flipped.Op, flipped.Not = opposite, !test.Not
		if spellings = append(spellings, &flipped); test.Not {
			slices.Reverse(spellings)
		}
	case isConstant(test) && all && hasLength:
		spellings = append(spellings, map[bool]*shape.Test{true: length(shape.AtLeast, 0), false: not(length(shape.AtLeast, 0))}[test == always])
	}
	return spellings
}

var opposites = map[shape.Op]shape.Op{shape.Less: shape.AtLeast, shape.AtLeast: shape.Less, shape.Greater: shape.AtMost, shape.AtMost: shape.Greater}

// within returns what is left of a test for values of one JSON type.
func (v *verdicts) within(jsonType jsontree.Type, test *shape.Test) *shape.Test {
	return rewrite(test, func(leaf shape.Test) *shape.Test {
		var applies bool
		switch form := v.t.Resolve().Form; {
		case len(leaf.Path) > 0:
			applies = true // Only a type of one sort has a path into it.
		case leaf.Op == shape.Present:
			return constant(!leaf.Not)
		case leaf.Length:
			applies = jsonType == jsontree.String || jsonType == jsontree.Array
		case leaf.Op == shape.Empty:
			applies = jsonType != jsontree.Number && form != shape.Object && form != shape.Union
		case leaf.Op == shape.Equal:
			leaf.Values = slices.DeleteFunc(slices.Clone(leaf.Values), func(value *jsontree.Value) bool { return value.Type != jsonType })
			applies = len(leaf.Values) > 0
		case leaf.Op == shape.Matches:
			applies = jsonType == jsontree.String
		default:
			applies = jsonType == jsontree.Number
		}
		if !applies {
			return constant(leaf.Not)
		}
		return &leaf
	})
}

// byCases returns a test with one alternative for absence, one for the listed values and one for each sort.
func (v *verdicts) byCases() *shape.Test {
	present := &shape.Test{Op: shape.Present}
	// guarded keeps a test from holding for no value or for a listed one, where it should not.
	guarded := func(test *shape.Test) *shape.Test {
		wrong := slices.DeleteFunc(slices.Clone(v.fail), func(value *jsontree.Value) bool { return !test.Holds(v.t, value) })
		if v.mayBeAbsent && !v.ifAbsent && test.Holds(v.t, nil) {
			return allOf(present, not(oneOf(wrong)), test)
		}
		return allOf(not(oneOf(wrong)), test)
	}
	var ways []*shape.Test
	if len(v.sorts) > 0 && allOf(v.tests()...) == always {
		ways = append(ways, guarded(always))
	} else {
		for _, sort := range v.sorts {
			test := sort.test
			if slices.ContainsFunc(v.sorts, func(other sortVerdict) bool {
				return other.jsonType != sort.jsonType && other.test != always && v.within(other.jsonType, test) != never
			}) {
				test = allOf(v.isSort(sort.jsonType), test)
			}
			ways = append(ways, guarded(test))
		}
	}
	rest := anyOf(ways...)
	missed := slices.DeleteFunc(slices.Clone(v.pass), func(value *jsontree.Value) bool { return rest.Holds(v.t, value) })
	if test := anyOf(oneOf(missed), rest); !v.mayBeAbsent || !v.ifAbsent || test.Holds(v.t, nil) {
		return test
	}
	return anyOf(not(present), oneOf(missed), rest)
}

// isSort tells values of one JSON type from those of the other sorts.
func (v *verdicts) isSort(jsonType jsontree.Type) *shape.Test {
	zero := shape.Values{jsontree.NewInt(0)}
	switch {
	case !v.t.Admits(jsonType):
		return never
	case jsonType == jsontree.String:
		return &shape.Test{Op: shape.Matches, Pattern: anyString}
	case jsonType == jsontree.Number:
		return anyOf(&shape.Test{Op: shape.Less, Values: zero}, &shape.Test{Op: shape.AtLeast, Values: zero})
	case jsonType == jsontree.Array:
		return allOf(length(shape.AtLeast, 0), not(v.isSort(jsontree.String)))
	}
	return not(anyOf(v.isSort(jsontree.String), v.isSort(jsontree.Number), v.isSort(jsontree.Array)))
}

var anyString = &shape.Pattern{Source: "^", Go: "^"}
