package python

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Tests become Python conditions on a variable "it". That is an Any, because a type checker would
// complain of a test that the spec allows and that happens to be always true.

func rulesFunction(t *shape.Type) string { return "_rules_of_" + className(t) }

// addRules writes the function that checks the rules of an object or a union, if it has any.
func (m *module) addRules(t *shape.Type) {
	if len(t.Rules) == 0 {
		return
	}
	text := fmt.Sprintf("def %s(it: %s) -> %[2]s:\n    broken: list[%[2]s] = []\n", rulesFunction(t), m.use("typing.Any"))
	for _, rule := range t.Rules {
		message := "the rule " + rule.Name + " is broken (" + rule.String() + ")"
		if rule.Hint != "" {
			message += ". " + rule.Hint
		}
		refuse := func(applies condition, test *shape.Test) {
			if test != nil {
				broken := call("_rt.broken_rule", quote(strings.Join(strings.Fields(message), " ")),
					quoteAll(placeOf(test)))
				text += "    if " + join("and", applies, m.condition(test, t).not()).bare() +
					":\n        broken.append(" + broken + ")\n"
			}
		}
		when := always
		if rule.When != nil {
			when = m.condition(rule.When, t)
		}
		refuse(when, rule.Require)
		refuse(when.not(), rule.Otherwise)
	}
	m.tests = append(m.tests, text+"    if broken:\n        raise _rt.all_of(broken, it)\n    return it")
}

// placeOf returns the keys that lead to the first field that a test looks at.
func placeOf(test *shape.Test) (keys []string) {
	if leaves := test.Leaves(); len(leaves) > 0 {
		for _, step := range leaves[0].Path {
			if step.Each {
				break
			}
			keys = append(keys, step.Key)
		}
	}
	return keys
}

// addSelfReport writes a kind's self_report test as a function, and returns its name.
func (m *module) addSelfReport(kind *shape.Kind) string {
	name := "_self_report_of_" + className(kind.Type.Target)
	claims := m.condition(kind.SelfReport, kind.Type)
	if kind.Unlisted != nil {
		claims = join("and", claims, m.condition(kind.Unlisted, kind.Type).not())
	}
	result := claims.asBool()
	m.tests = append(m.tests, fmt.Sprintf("def %s(it: %s) -> bool:\n    return %s", name, m.use("typing.Any"), result))
	return name
}

func (m *module) predicateBody(indent, subject string, test *shape.Test, t *shape.Type) string {
	body := indent + docstring(indent, "Whether "+test.String()+".") + "\n"
	holds := m.condition(test, t)
	if !holds.isConstant() {
		body += indent + "it: " + m.use("typing.Any") + " = " + subject + "\n"
	}
	return body + indent + "return " + holds.asBool()
}

// condition writes a test on "it", which is of type t.
func (m *module) condition(test *shape.Test, t *shape.Type) condition {
	if test.Op != shape.And && test.Op != shape.Or {
		return m.along(test, test.Path, t, "it")
	}
	parts := make([]condition, len(test.Tests))
	for i, part := range test.Tests {
		parts[i] = m.condition(part, t)
	}
	joined := join(string(test.Op), parts...)
	if test.Not {
		return joined.not()
	}
	return joined
}

// along writes the test for a value that is present, from which the rest of the path leads on.
func (m *module) along(test *shape.Test, rest shape.Path, t *shape.Type, value string) condition {
	if len(rest) == 0 {
		if test.Not {
			return m.passes(test, t.Resolve(), value).not()
		}
		return m.passes(test, t.Resolve(), value)
	}
	ifAbsent := constant(test.HoldsAt(rest, nil, nil))
	holds := ifAbsent
	switch resolved := t.Resolve(); {
	case rest[0].Each && resolved.Form == shape.List:
		item := fmt.Sprint("item", len(test.Path)-len(rest))
		quantifier := "any"
		if test.Quantifier == shape.Every {
			quantifier = "all"
		}
		holds = asks(quantifier, m.along(test, rest[1:], resolved.Elem, item).bare()+" for "+item+" in "+value)
	case !rest[0].Each && resolved.Objects() != nil:
		objects := resolved.Objects()
		byMember := make([]condition, len(objects))
		for i, object := range objects {
			byMember[i] = m.inField(test, rest, object, value)
		}
		holds = byMember[0]
		if slices.ContainsFunc(byMember, func(other condition) bool { return other != holds }) {
			for i, object := range objects {
				byMember[i] = join("and", asks("_rt.is_a", value, className(object)), byMember[i])
			}
			holds = join("or", byMember...)
		}
	}
	if t.AdmitsNull() {
		return choose(compares(value, "is not", "None"), holds, ifAbsent)
	}
	return holds
}

func (m *module) inField(test *shape.Test, rest shape.Path, object *shape.Type, value string) condition {
	ifAbsent := constant(test.HoldsAt(rest[1:], nil, nil))
	f := object.Field(rest[0].Key)
	if f == nil {
		return ifAbsent
	}
	name := m.attributes(object)[f]
	holds := m.along(test, rest[1:], f.Type, value+"."+name)
	switch {
	case !f.Optional:
		return holds
	case f.Type.AdmitsNull():
		return choose(compares(quote(name), "in", value+".model_fields_set"), holds, ifAbsent)
	}
	return choose(compares(value+"."+name, "is not", "None"), holds, ifAbsent)
}

// passes writes the test's operation on the value at the end of its path.
func (m *module) passes(test *shape.Test, t *shape.Type, value string) condition {
	switch test.Op {
	case shape.Present:
		return always
	case shape.Unlisted:
		return m.holdsUnlisted(t, value, 0)
	case shape.Empty:
		// As one of several options, even a declared object can be empty.
		return asks("_rt.is_empty", value, flag("models_too", t.Form == shape.Either && t.Admits(jsontree.Object)))
	case shape.Matches:
		name := fmt.Sprintf("_PATTERN_%08X", crc32.ChecksumIEEE([]byte(test.Pattern.Source)))
		for m.patterns[name] != "" && m.patterns[name] != pattern(test.Pattern) {
			name += "_"
		}
		m.patterns[name] = pattern(test.Pattern)
		return asks(name+".matches", value)
	}
	operands := make([]string, len(test.Values))
	for i, v := range test.Values {
		operands[i] = literal(v)
		if v.Is(jsontree.Number) && t.Form == shape.Number && !test.Length {
			operands[i] = floatLiteral(v.Text)
		}
	}
	if test.Length {
		value = call("_rt.length", value)
	}
	switch onlyStrings := !slices.ContainsFunc(test.Values, func(v *jsontree.Value) bool { return !v.Is(jsontree.String) }); {
	case test.Op != shape.Equal:
		return join("and", asks("_rt.is_number", value), compares(value, string(test.Op), operands[0]))
	case len(operands) == 1 && onlyStrings:
		return compares(value, "==", operands[0])
	case len(operands) > 1 && onlyStrings:
		return compares(value, "in", "("+strings.Join(operands, ", ")+")")
	case len(operands) == 1 && (test.Values[0].Is(jsontree.Null) || test.Values[0].Is(jsontree.Bool)):
		return compares(value, "is", operands[0])
	}
	return asks("_rt.is_one_of", append([]string{value}, operands...)...)
}
