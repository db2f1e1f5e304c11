package python

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// annotation writes a type. Names of the standard library and of pydantic keep their module in
// front, so that a contract may have its own Field, Literal or Any.
func (m *module) annotation(t *shape.Type) string {
	text := m.withoutNull(t)
	bare := *t
	bare.Nullable = false
	if t.Nullable && !bare.AdmitsNull() {
		text += " | None"
	}
	return text
}

func (m *module) withoutNull(t *shape.Type) string {
	switch t.Form {
	case shape.Ref:
		return className(t.Target)
	case shape.Bool:
		return "bool"
	case shape.Any:
		return m.use("pydantic.JsonValue")
	case shape.String:
		return m.constrained("str", "_rt.Text", named("min", string(t.Min)), named("max", string(t.Max)),
			named("pattern", pattern(t.Pattern)))
	case shape.Timestamp:
		return m.annotated("str", call("_rt.Timestamp", named("pattern", pattern(t.Pattern))))
	case shape.Version:
		return m.annotated("str", call("_rt.Version", quote(m.contract.Version)))
	case shape.Int:
		if !t.Constrained() {
			return "_rt.Int64"
		}
		return m.annotated("int",
			call("_rt.Int", named("min", string(t.Min)), named("max", string(t.Max)),
				named("multiple_of", string(t.MultipleOf))))
	case shape.Number:
		return m.number(t)
	case shape.Const:
		return m.constant(t.Values)
	case shape.Enum:
		listed := m.use("typing.Literal") + "[" + memberValues(t) + "]"
		if t.Open {
			return m.annotated(listed+" | str", call("_rt.OpenEnum", memberValues(t)))
		}
		return listed
	case shape.List:
		return m.constrained("list["+m.annotation(t.Elem)+"]", "_rt.Items", lengthArguments(t)...)
	case shape.Tuple:
		return m.tuple(t)
	case shape.Map:
		return "dict[" + m.key(t.Key, "int") + ", " + m.annotation(t.Elem) + "]"
	case shape.Union:
		return m.union(t)
	}
	return m.annotated(strings.Join(m.annotations(t.Options), " | "), "_rt.Either()")
}

func (m *module) annotations(types []*shape.Type) []string {
	texts := make([]string, len(types))
	for i, t := range types {
		texts[i] = m.annotation(t)
	}
	return texts
}

func (m *module) annotated(base string, markers ...string) string {
	return m.use("typing.Annotated") + "[" + base + ", " + strings.Join(nonEmpty(markers), ", ") + "]"
}

// constrained annotates base with a marker, if that has any argument.
func (m *module) constrained(base, marker string, arguments ...string) string {
	if nonEmpty(arguments) == nil {
		return base
	}
	return m.annotated(base, call(marker, arguments...))
}

func lengthArguments(t *shape.Type) []string {
	return []string{named("min", string(t.Min)), named("max", string(t.Max)), flag("unique", t.Unique)}
}

func (m *module) number(t *shape.Type) string {
	bound := func(inclusive, exclusive, value string, isExclusive bool) string {
		switch {
		case value == "":
			return ""
		case isExclusive:
			return named(exclusive, floatLiteral(value))
		}
		return named(inclusive, floatLiteral(value))
	}
	step := ""
	if t.MultipleOf != "" {
		step = quote(string(t.MultipleOf))
	}
	return m.annotated("float", call("_rt.Number",
		bound("min", "above", string(t.Min), t.ExclusiveMin), bound("max", "below", string(t.Max), t.ExclusiveMax),
		named("multiple_of", step)))
}

func (m *module) constant(values shape.Values) string {
	var inLiteral []*jsontree.Value
	var others []string
	for _, v := range values {
		_, whole := v.Int()
		switch {
		case v.Type == jsontree.Array || v.Type == jsontree.Object:
			return m.annotated(m.use("pydantic.JsonValue"), call("_rt.Const", literals(values)))
		case v.Type == jsontree.Null:
			others = append(others, "None")
		case v.Type == jsontree.Number && !whole:
			others = append(others, "float")
		default:
			inLiteral = append(inLiteral, v)
		}
	}
	// Linters want None last.
	slices.Sort(others)
	slices.Reverse(others)
	options := slices.Compact(others)
	if inLiteral != nil {
		options = slices.Insert(options, 0, m.use("typing.Literal")+"["+literals(inLiteral)+"]")
	}
	if !slices.ContainsFunc(values, func(v *jsontree.Value) bool { return v.Type != jsontree.String }) {
		return options[0]
	}
	return m.annotated(strings.Join(options, " | "), call("_rt.Const", literals(values)))
}

// tuple writes one tuple type for each length that the optional items allow.
func (m *module) tuple(t *shape.Type) string {
	items := m.annotations(t.Items)
	lo, hi := t.IntRange()
	var variants []string
	for count := min(int(lo), len(items)); count <= len(items) && int64(count) <= hi; count++ {
		variant := slices.Clone(items[:count])
		if count == len(items) && t.Elem != nil {
			variant = append(variant, "*tuple["+m.annotation(t.Elem)+", ...]")
		}
		if count == 0 {
			variant = []string{"()"}
		}
		variants = append(variants, "tuple["+strings.Join(variant, ", ")+"]")
	}
	return m.annotated(strings.Join(variants, " | "), call("_rt.Tuple", lengthArguments(t)...))
}

// key writes the type of a map's keys. Keys that are whole numbers have the Python type forInt.
func (m *module) key(t *shape.Type, forInt string) string {
	switch {
	case t == nil:
		return "str"
	case t.Resolve().Form == shape.Int:
		return m.annotated(forInt,
			call("_rt.IntKey", named("min", string(t.Resolve().Min)), named("max", string(t.Resolve().Max))))
	}
	return m.annotation(t)
}

func (m *module) union(t *shape.Type) string {
	var classes, members []string
	for _, member := range t.Members {
		class := className(member.Type.Resolve())
		tag := "None"
		if t.Tag != "" {
			tag = literal(member.Tag())
		}
		classes = append(classes, class)
		members = append(members, class+": "+tag)
	}
	tag := ""
	rules := ""
	if t.Tag != "" {
		tag = quote(t.Tag)
	}
	if len(t.Rules) > 0 && !chosenByTagAlone(t) {
		rules = call(m.use("pydantic.AfterValidator"), rulesFunction(t))
	}
	choice := call("_rt.Members", "{"+strings.Join(members, ", ")+"}", named("tag", tag),
		flag("first_match", t.FirstMatch))
	return m.annotated(strings.Join(classes, " | "), choice, rules)
}

// chosenByTagAlone reports whether the union's members can check its rules themselves. In other
// unions, a broken rule must not pass the choice on to the next member.
func chosenByTagAlone(union *shape.Type) bool {
	return !slices.ContainsFunc(union.Members, func(member *shape.Member) bool { return !member.NeedsTag() })
}

func memberValues(enum *shape.Type) string {
	values := make([]string, len(enum.Members))
	for i, member := range enum.Members {
		values[i] = member.Value
	}
	return quoteAll(values)
}

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return strings.Join(quoted, ", ")
}
