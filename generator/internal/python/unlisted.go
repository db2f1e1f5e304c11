package python

import (
	"fmt"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// holdsUnlisted writes the test that a value is or contains a string which an open enum does not list.
// The test fails for None and for a value of another type. depth keeps the names of nested loops apart.
func (m *module) holdsUnlisted(t *shape.Type, value string, depth int) condition {
	if t == nil || !t.ReachesOpenEnum() {
		return always.not()
	}
	var parts []condition
	switch t.Form {
	case shape.Ref:
		if t.Resolve().Form != shape.Enum {
			return asks(m.addUnlistedSearch(t.Target), value)
		}
		return m.holdsUnlisted(t.Target, value, depth)
	case shape.Enum:
		return asks("_rt.is_unlisted", value, memberValues(t))
	case shape.Either:
		for _, option := range t.Options {
			parts = append(parts, m.holdsUnlisted(option, value, depth))
		}
	case shape.List, shape.Tuple:
		items := call("_rt.items_of", value)
		for i, item := range t.Items {
			parts = append(parts, m.someHoldsUnlisted(item, fmt.Sprintf("%s[%d:%d]", items, i, i+1), depth))
		}
		if len(t.Items) > 0 {
			items += fmt.Sprintf("[%d:]", len(t.Items))
		}
		parts = append(parts, m.someHoldsUnlisted(t.Elem, items, depth))
	case shape.Map:
		entries := call("_rt.entries_of", value)
		parts = append(parts, m.someHoldsUnlisted(t.Key, entries, depth), m.someHoldsUnlisted(t.Elem, entries+".values()", depth))
	case shape.Union:
		for _, member := range t.Members {
			parts = append(parts, m.holdsUnlisted(member.Type, value, depth))
		}
	case shape.Object:
		for _, f := range t.Fields {
			parts = append(parts, m.holdsUnlisted(f.Type, value+"."+m.attributes(t)[f], depth))
		}
		parts = append(parts, m.holdsUnlisted(t.Further, value+".model_extra", depth))
		return join("and", asks("_rt.is_a", value, className(t)), join("or", parts...))
	}
	return join("or", parts...)
}

func (m *module) someHoldsUnlisted(t *shape.Type, values string, depth int) condition {
	part := fmt.Sprint("part", depth)
	holds := m.holdsUnlisted(t, part, depth+1)
	if holds.isConstant() {
		return holds
	}
	return asks("any", holds.bare()+" for "+part+" in "+values)
}

// addUnlistedSearch writes holdsUnlisted as a function, since a declared type may contain itself, and returns its name.
func (m *module) addUnlistedSearch(t *shape.Type) string {
	name := "_unlisted_in_" + className(t)
	if slices.Contains(m.searched, t) {
		return name
	}
	m.searched = append(m.searched, t)
	result := m.holdsUnlisted(t, "it", 0).asBool()
	m.tests = append(m.tests, fmt.Sprintf("def %s(it: %s) -> bool:\n    return %s", name, m.use("typing.Any"), result))
	return name
}
