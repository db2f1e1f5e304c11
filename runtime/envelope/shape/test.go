package shape

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Rule ties an object's fields together. Any of its tests may be nil; without When, Require always applies.
type Rule struct {
	Name      string `json:"name"`
	When      *Test  `json:"when,omitempty"`
	Require   *Test  `json:"require,omitempty"`
	Otherwise *Test  `json:"otherwise,omitempty"`
	Hint      string `json:"hint,omitempty"`
}

// Predicate is a named test, which becomes a method.
type Predicate struct {
	Name string `json:"name"`
	// GoName is the method's name without its Is.
	GoName string `json:"-"`
	Test   *Test  `json:"test"`
}

// Op is what a Test does.
type Op string

// The operations. And and Or join Tests; the others look at Path.
const (
	And     Op = "and"
	Or      Op = "or"
	Equal   Op = "==" // equals one of Values
	Less    Op = "<"
	AtMost  Op = "<="
	Greater Op = ">"
	AtLeast Op = ">="
	Empty   Op = "empty"   // is absent, null, "", [], or a map or any without keys
	Present Op = "present" // has its key, even with null
	Matches Op = "matches"
	// Unlisted holds for a value with a string, at any depth, that an open enum does not list. A spec cannot spell it.
	Unlisted Op = "unlisted"
)

// Quantifier says how many items must pass where a test's path goes through lists.
type Quantifier string

// The quantifiers.
const (
	Some  Quantifier = "some"
	Every Quantifier = "every"
)

// Test is a condition on a valid value whose defaults are filled in. An absent value is empty, and
// fails every other operation.
type Test struct {
	Op Op `json:"op"`
	// Not inverts And and Or, and the other operations for each value, inside the quantifier.
	Not   bool    `json:"not,omitempty"`
	Tests []*Test `json:"tests,omitempty"`

	Quantifier Quantifier `json:"quantifier,omitempty"`
	Path       Path       `json:"path,omitempty"`
	// Length compares the length of a string or a list in place of the value.
	Length bool `json:"length,omitempty"`
	// Values holds what Equal accepts, or the one number of a comparison.
	Values Values `json:"values,omitempty"`
	// Group names the enum group that Values came from.
	Group   string   `json:"group,omitempty"`
	Pattern *Pattern `json:"pattern,omitempty"`
}

// Broken returns the test that a value of type t fails, or nil if it keeps the rule.
func (r *Rule) Broken(t *Type, v *jsontree.Value) *Test {
	applies := r.Require
	if r.When != nil && !r.When.Holds(t, v) {
		applies = r.Otherwise
	}
	if applies == nil || applies.Holds(t, v) {
		return nil
	}
	return applies
}

// Holds evaluates the test on a value of type t.
func (test *Test) Holds(t *Type, v *jsontree.Value) bool {
	switch test.Op {
	case And:
		return !slices.ContainsFunc(test.Tests, func(part *Test) bool { return !part.Holds(t, v) }) != test.Not
	case Or:
		return slices.ContainsFunc(test.Tests, func(part *Test) bool { return part.Holds(t, v) }) != test.Not
	}
	return test.HoldsAt(test.Path, t, v)
}

// HoldsAt evaluates a test that has a path from some way along: v, of type t, is where the rest of
// the path starts. If v is absent, t may be nil.
func (test *Test) HoldsAt(rest Path, t *Type, v *jsontree.Value) bool {
	if t != nil {
		t = t.Resolve()
	}
	switch {
	case len(rest) == 0:
		return test.passes(t, v) != test.Not
	case rest[0].Each:
		every := test.Quantifier == Every
		if v == nil || t == nil || t.Form != List {
			return every
		}
		for _, item := range v.Items {
			if test.HoldsAt(rest[1:], t.Elem, item) != every {
				return !every
			}
		}
		return every
	}
	if t != nil && v.Is(jsontree.Object) {
		if f := t.objectOf(v).Field(rest[0].Key); f != nil {
			return test.HoldsAt(rest[1:], f.Type, v.Get(f.Key))
		}
	}
	return test.HoldsAt(rest[1:], nil, nil)
}

// objectOf returns the member of a Union that v is, and any other type itself.
func (t *Type) objectOf(v *jsontree.Value) *Type {
	if t.Form == Union {
		if m := t.MemberOf(v); m != nil {
			return m.Type.Resolve()
		}
	}
	return t
}

func (test *Test) passes(t *Type, v *jsontree.Value) bool {
	if v == nil {
		return test.Op == Empty
	}
	if test.Length {
		switch v.Type {
		case jsontree.String:
			v = jsontree.NewInt(int64(utf8.RuneCountInString(v.Text)))
		case jsontree.Array:
			v = jsontree.NewInt(int64(len(v.Items)))
		default:
			return false
		}
	}
	asFloat := t != nil && t.Form == Number
	switch test.Op {
	case Present:
		return true
	case Empty:
		if v.Type == jsontree.Object && t != nil && (t.Form == Object || t.Form == Union) {
			return false
		}
		return v.Text == "" && len(v.Items) == 0 && len(v.Members) == 0
	case Unlisted:
		return t.holdsUnlisted(v)
	case Matches:
		return v.Type == jsontree.String && test.Pattern.Matches(v.Text)
	case Equal:
		return slices.ContainsFunc(test.Values, func(want *jsontree.Value) bool {
			order, ok := compareNumbers(v, want, true)
			return asFloat && ok && order == 0 || jsontree.Equal(v, want)
		})
	}
	order, ok := compareNumbers(v, test.Values[0], asFloat)
	return ok && (order < 0 && test.Op[0] == '<' || order > 0 && test.Op[0] == '>' || order == 0 && len(test.Op) == 2)
}

func compareNumbers(a, b *jsontree.Value, asFloat bool) (order int, ok bool) {
	if x, whole := a.Int(); whole && !asFloat {
		if y, whole := b.Int(); whole {
			return cmp.Compare(x, y), true
		}
	}
	x, okX := a.Float()
	y, okY := b.Float()
	return cmp.Compare(x, y), okX && okY
}

// Leaves returns the parts of the test that look at a path, in order.
func (test *Test) Leaves() []*Test {
	if test == nil {
		return nil
	}
	if test.Op != And && test.Op != Or {
		return []*Test{test}
	}
	var leaves []*Test
	for _, part := range test.Tests {
		leaves = append(leaves, part.Leaves()...)
	}
	return leaves
}

// String writes the test in the spec's language, with each group spelled out.
func (test *Test) String() string {
	if test.Op == And || test.Op == Or {
		parts := make([]string, len(test.Tests))
		for i, part := range test.Tests {
			if parts[i] = part.String(); len(part.Tests) > 1 && !part.Not {
				parts[i] = "(" + parts[i] + ")"
			}
		}
		text := strings.Join(parts, " "+string(test.Op)+" ")
		if test.Not {
			return "not (" + text + ")"
		}
		return text
	}
	subject := test.Path.String()
	if test.Length {
		subject = "length(" + subject + ")"
	}
	if test.Quantifier != "" {
		subject = string(test.Quantifier) + " " + subject
	}
	not := ""
	if test.Not {
		not = "not "
	}
	switch {
	case test.Op == Empty || test.Op == Present:
		return subject + " is " + not + string(test.Op)
	case test.Op == Matches:
		return subject + " " + not + "matches " + jsontree.NewString(test.Pattern.Source).String()
	case len(test.Values) != 1:
		return subject + " " + not + "in [" + test.Values.String() + "]"
	case test.Op == Equal && test.Not:
		return subject + " != " + test.Values.String()
	}
	return subject + " " + not + string(test.Op) + " " + test.Values.String()
}

func (r *Rule) String() string {
	var parts []string
	if r.When != nil {
		parts = append(parts, "when "+r.When.String())
	}
	if r.Require != nil {
		parts = append(parts, "require "+r.Require.String())
	}
	if r.Otherwise != nil {
		parts = append(parts, "otherwise require "+r.Otherwise.String())
	}
	return strings.Join(parts, ", ")
}

// String writes the values as JSON, with commas between them.
func (values Values) String() string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	return strings.Join(texts, ", ")
}
