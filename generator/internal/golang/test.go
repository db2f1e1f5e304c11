package golang

import (
	"encoding/json"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// test returns the condition under which a test on v, a struct of type t, comes out as want.
func (g *generator) test(test *shape.Test, t *shape.Type, want bool) condition {
	if test.Op != shape.And && test.Op != shape.Or {
		return leaf{g, test, want}.within(test.Path, t, jen.Id("v"))
	}
	want = want != test.Not
	parts := make([]condition, len(test.Tests))
	for i, part := range test.Tests {
		parts[i] = g.test(part, t, want)
	}
	return join(want == (test.Op == shape.And), parts)
}

// leaf follows one test's path through Go values. Wherever the value is absent or null it asks the
// interpreter for the outcome, so the two cannot disagree about those.
type leaf struct {
	*generator
	*shape.Test
	want bool
}

func (l leaf) given(rest shape.Path, t *shape.Type, v *jsontree.Value) condition {
	return constant(l.HoldsAt(rest, t, v) == l.want)
}

// guarded is inner where the guard holds, and the constant otherwise where it does not.
func guarded(guard func(want bool) condition, inner, otherwise condition) condition {
	if otherwise.value {
		return or(guard(false), inner)
	}
	return and(guard(true), inner)
}

func notNil(x *jen.Statement) func(bool) condition {
	return func(want bool) condition { return compare(x, "!=", jen.Nil(), want) }
}

// at goes on from x, which holds a t and may be null.
func (l leaf) at(rest shape.Path, t *shape.Type, x *jen.Statement) condition {
	if heldAs(t) == shape.Any || !t.AdmitsNull() {
		return l.notNull(rest, t, x)
	}
	inner := l.notNull(rest, t, x)
	if isCollection(t) && (l.Op == shape.Empty && len(rest) == 0 || len(rest) > 0) {
		return inner // Nil is empty and has no items, as null.
	}
	return guarded(notNil(x), inner, l.given(rest, t, jsontree.NewNull()))
}

// notNull goes on from x, which holds a t that is known not to be null.
func (l leaf) notNull(rest shape.Path, t *shape.Type, x *jen.Statement) condition {
	// A selector goes through a pointer, and a chosen struct has the fields of the usual one.
	if len(rest) > 0 && isStruct(t) {
		return l.within(rest, t.Resolve(), x)
	}
	if isPointer(t) {
		x = jen.Op("*").Add(x)
	}
	return l.within(rest, t.Resolve(), toUsual(t, x))
}

// within goes on from x, which has the usual Go type of a resolved type.
func (l leaf) within(rest shape.Path, t *shape.Type, x *jen.Statement) condition {
	switch {
	case len(rest) == 0:
		return l.operation(t, x, l.want != l.Not)
	case rest[0].Each && t.Form == shape.List:
		// Every is "none fails", so both quantifiers search for one item.
		some := l.Quantifier != shape.Every
		item := leaf{l.generator, l.Test, some}.at(rest[1:], t.Elem, jen.Id("item"))
		switch {
		case item.expression == nil && item.value:
			return compare(jen.Len(x), ">", jen.Lit(0), some == l.want)
		case item.expression == nil:
			return constant(some != l.want)
		}
		search := jen.Func().Params(jen.Id("item").Add(goType(t.Elem))).Bool().Block(jen.Return(item.code()))
		return call(jen.Qual("slices", "ContainsFunc").Call(x, search), some == l.want)
	case !rest[0].Each && t.Form == shape.Union:
		members := make([]condition, len(t.Members))
		for i, m := range t.Members {
			member := x.Clone().Dot(m.GoName)
			members[i] = and(notNil(member)(true), l.within(rest, m.Type.Resolve(), member))
		}
		return or(members...)
	case !rest[0].Each && t.Field(rest[0].Key) != nil:
		return l.field(rest[1:], t, t.Field(rest[0].Key), x)
	}
	return l.given(rest, nil, nil)
}

func (l leaf) field(rest shape.Path, object *shape.Type, f *shape.Field, x *jen.Statement) condition {
	x = x.Clone().Dot(f.GoName)
	switch {
	case isTag(object, f):
		return l.given(rest, f.Type, f.Type.Values[0])
	case !f.Optional:
		return l.at(rest, f.Type, x)
	}
	present := func(want bool) condition { return isPresent(f, x, want) }
	if isWrapped(f) {
		return guarded(present, l.at(rest, heldType(f), x.Clone().Dot("Value")), l.given(rest, nil, nil))
	}
	return guarded(present, l.notNull(rest, heldType(f), x), l.given(rest, nil, nil))
}

// operation is the test's operation on x at the end of the path, without its Not.
func (l leaf) operation(t *shape.Type, x *jen.Statement, want bool) condition {
	form := heldAs(t)
	switch {
	case l.Op == shape.Present:
		return constant(want)
	case form == shape.Any:
		return call(l.rawTest().Call(x), want)
	case form == shape.Tuple:
		return call(l.rawTest().Call(wire("Encoded").Call(x, l.usualWriter(t))), want)
	case l.Length && isText(t):
		return l.comparison(&shape.Type{Form: shape.Int}, wire("Length").Call(x), want)
	case l.Length && form == shape.List:
		return l.comparison(&shape.Type{Form: shape.Int}, jen.Int64().Call(jen.Len(x)), want)
	case l.Length:
	case l.Op == shape.Empty && isText(t):
		return compareConstant(x, "==", jen.Lit(""), "", want)
	case l.Op == shape.Empty && isCollection(t):
		return compare(jen.Len(x), "==", jen.Lit(0), want)
	case l.Op == shape.Matches && isText(t):
		if form != shape.String {
			x = jen.String().Call(x)
		}
		return call(l.pattern(l.Pattern).Dot("Matches").Call(x), want)
	case l.Op == shape.Equal && (isStruct(t) || isCollection(t)):
		if slices.ContainsFunc(l.Values, func(v *jsontree.Value) bool { return v.Type != jsontree.Null }) {
			return call(l.rawTest().Call(wire("Encoded").Call(x, l.usualWriter(t))), want)
		}
	case l.Op != shape.Empty && l.Op != shape.Matches:
		return l.comparison(t, x, want)
	}
	return constant(!want)
}

// comparison holds a scalar against the test's values.
func (l leaf) comparison(t *shape.Type, x *jen.Statement, want bool) condition {
	for _, group := range t.Groups {
		if group.Name == l.Group && slices.EqualFunc(group.Members, l.Values, func(m string, v *jsontree.Value) bool { return m == v.Text }) {
			return call(jen.Add(parenthesized(x)).Dot("Is"+group.GoName).Call(), want)
		}
	}
	if l.Op != shape.Equal && heldAs(t) != shape.Int && heldAs(t) != shape.Number {
		return constant(!want)
	}
	var parts []condition
	for i, v := range l.Values {
		f, number := v.Float()
		switch y := literal(t, v); {
		case l.Values[:i].Contains(v):
		case y != nil && v.Type == jsontree.Bool:
			parts = append(parts, call(x, want == (v.Text == "true")))
		case y != nil:
			parts = append(parts, compareConstant(x, string(l.Op), y, constantValue(t, v), want))
		case number && l.Op != shape.Equal:
			parts = append(parts, compare(jen.Float64().Call(x), string(l.Op), floatLiteral(f), want))
		}
	}
	return join(!want, parts)
}

// constantValue is the same for two literals of t that Go takes for equal.
func constantValue(t *shape.Type, v *jsontree.Value) string {
	switch f, number := v.Float(); {
	case !number:
		return v.Text
	case f == 0:
		return "0" // Also -0.
	}
	return literal(t, v).GoString()
}

// parenthesized readies x, which may be a dereference, for a method call.
func parenthesized(x *jen.Statement) *jen.Statement {
	if x.GoString()[0] == '*' {
		return jen.Parens(x)
	}
	return x
}

// rawTest has the interpreter do the operation, for a value that Go cannot compare.
func (l leaf) rawTest() *jen.Statement {
	operation := shape.Test{Op: l.Op, Length: l.Length, Values: l.Values, Pattern: l.Pattern}
	description, _ := json.Marshal(&operation)
	return l.helper(nameFor("contractTest", string(description)), func(name string) jen.Code {
		return jen.Var().Id(name).Op("=").Add(wire("RawTest")).Call(text(string(description)))
	})
}
