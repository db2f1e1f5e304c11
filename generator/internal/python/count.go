package python

import (
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// The runtime's decode proves that no key came twice by counting the keys that the models took.
// A walk over every value would cost more than pydantic's reading, so what can be counted from the
// types alone is counted here. A count may be too low, which only costs time, but never too high.

// keyCounterOf names the function that counts the keys of a kind's envelope. With None, decode leaves
// pydantic's reader out. That one takes 3.0 for no int, and so could choose another member of a union.
func keyCounterOf(root *shape.Type) string {
	hangsOnAnInt := false
	root.Walk(func(union *shape.Type) {
		if union.Form == shape.Union && !chosenByTagAlone(union) {
			union.Walk(func(t *shape.Type) { hangsOnAnInt = hangsOnAnInt || t.Form == shape.Int })
		}
	})
	switch {
	case hangsOnAnInt:
		return "None"
	case root.Form == shape.Object:
		return "models." + className(root) + "._count_keys"
	}
	return "runtime.count_keys"
}

// varies is the count of a type whose values do not all have the same number of keys.
const varies = -1

// fixedCount returns how many keys each value of t has, at all depths.
func (m *module) fixedCount(t *shape.Type) int {
	if count, known := m.fixedCounts[t]; known {
		return count
	}
	m.fixedCounts[t] = varies // This is the answer for a cycle.
	count := 0
	switch t.Form {
	case shape.Ref:
		count = m.fixedCount(t.Target)
	case shape.Any, shape.Map, shape.Union:
		count = varies
	case shape.Const:
		if slices.ContainsFunc(t.Values, func(v *jsontree.Value) bool { return v.Is(jsontree.Array) || v.Is(jsontree.Object) }) {
			count = varies
		}
	case shape.Object:
		var terms []string
		count, terms = m.countInObject(t)
		if terms != nil {
			count = varies
		}
	default:
		if slices.ContainsFunc(t.Parts(), func(part *shape.Type) bool { return m.fixedCount(part) != 0 }) {
			count = varies
		}
	}
	if count > 0 && t.Nullable {
		count = varies
	}
	m.fixedCounts[t] = count
	return count
}

// countInObject returns the keys in the model self as a constant and the terms to add to it.
func (m *module) countInObject(t *shape.Type) (fixed int, terms []string) {
	if keepsKeys(t) || slices.ContainsFunc(t.Fields, func(f *shape.Field) bool { return !f.Required() }) {
		terms = append(terms, "len(self.__pydantic_fields_set__)")
	} else {
		fixed = len(t.Fields)
	}
	for _, f := range t.Fields {
		name := m.attributes(t)[f]
		switch count := m.fixedCount(f.Type); {
		case count == 0 || count > 0 && f.Required():
			fixed += count
		case f.Default != nil && (len(f.Default.Items) > 0 || f.Default.Is(jsontree.Object)):
			// The keys of a default were not in the text.
			terms = append(terms,
				"("+m.countIn(f.Type, "self."+name, false)+" if "+quote(name)+" in self.__pydantic_fields_set__ else 0)")
		default:
			terms = append(terms, m.countIn(f.Type, "self."+name, f.Optional))
		}
	}
	if keepsKeys(t) {
		terms = append(terms, "sum(map(_rt.count_keys, (self.model_extra or {}).values()))")
	}
	return fixed, terms
}

// countIn writes the count of the keys in a value.
func (m *module) countIn(t *shape.Type, value string, optional bool) string {
	var count string
	switch resolved := t.Resolve(); {
	case resolved.Form == shape.Object:
		count = value + "._count_keys()"
	case resolved.Form != shape.List || resolved.Elem.AdmitsNull() || resolved.Elem.Resolve().Form != shape.Object:
		return call("_rt.count_keys", value)
	case m.fixedCount(resolved.Elem) != varies:
		count = strconv.Itoa(m.fixedCount(resolved.Elem)) + " * len(" + value + ")"
	case m.hasNoObjectsInside(resolved.Elem.Resolve()):
		count = "sum(map(len, map(_rt.fields_set, " + value + ")))"
	default:
		count = "sum(map(" + className(resolved.Elem.Resolve()) + "._count_keys, " + value + "))"
	}
	if optional || t.AdmitsNull() {
		return "(0 if " + value + " is None else " + count + ")"
	}
	return count
}

func (m *module) hasNoObjectsInside(object *shape.Type) bool {
	return !keepsKeys(object) &&
		!slices.ContainsFunc(object.Fields, func(f *shape.Field) bool { return m.fixedCount(f.Type) != 0 })
}

// keyCounter writes the method that counts a model's keys, unless the inherited one will do.
func (m *module) keyCounter(t *shape.Type) string {
	if m.hasNoObjectsInside(t) {
		return ""
	}
	fixed, terms := m.countInObject(t)
	if fixed > 0 {
		terms = slices.Insert(terms, 0, strconv.Itoa(fixed))
	}
	sum := terms[0]
	if len(terms) > 1 {
		sum = "(\n            " + strings.Join(terms, "\n            + ") + "\n        )"
	}
	return "def _count_keys(self) -> int:\n        return " + sum
}
