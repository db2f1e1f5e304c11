package schema

import (
	"reflect"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A condition is a schema that, of the values which are valid for some type, accepts those that
// pass a test. What it makes of invalid values does not matter. Conditions are never changed once
// made, so they can be shared.

// withRules adds one entry to allOf for each of t's rules, with the rule's name as its title and
// the hint as its description.
func (b *builder) withRules(s *node, t *shape.Type) *node {
	for _, rule := range t.Rules {
		if !b.standard() {
			note(s, "Rule: "+rule.String()+".")
			note(s, rule.Hint)
			continue
		}
		var entry node
		switch require := b.condition(rule.Require, t); {
		case rule.When != nil:
			entry = node{If: b.condition(rule.When, t), Then: require, Else: b.condition(rule.Otherwise, t)}
		case require == never:
			entry.Not = always
		case require != nil && require.Ref != "":
			entry.AllOf = []*node{require}
		case require != nil && require != always:
			entry = *require
		}
		if rule.Name != shape.ExpectedValue {
			entry.Title = rule.Name
			entry.Description = rule.Hint
		}
		s.AllOf = append(s.AllOf, &entry)
	}
	return s
}

func (b *builder) condition(test *shape.Test, t *shape.Type) *node {
	if test == nil {
		return nil
	}
	if test.Op != shape.And && test.Op != shape.Or {
		return (&pathTest{Test: test, b: b, made: map[place]*node{}}).at(test.Path, t)
	}
	parts := make([]*node, len(test.Tests))
	for i, part := range test.Tests {
		parts[i] = b.condition(part, t)
	}
	joined := anyOf(parts...)
	if test.Op == shape.And {
		joined = allOf(parts...)
	}
	if test.Not {
		return not(joined)
	}
	return joined
}

// pathTest follows shape.Test.HoldsAt step by step, and asks it about values that are absent.
type pathTest struct {
	*shape.Test
	b *builder
	// made keeps a path through unions of unions from costing members to the power of steps.
	made map[place]*node
}

type place struct {
	stepsLeft int
	resolved  *shape.Type
	nullable  bool
}

// at returns the condition on a value of type t that is present, where the rest of the path starts.
func (p *pathTest) at(rest shape.Path, t *shape.Type) *node {
	key := place{len(rest), t.Resolve(), t.AdmitsNull()}
	if p.made[key] == nil {
		switch {
		case len(rest) == 0:
			p.made[key] = p.b.leaf(p.Test, t)
		case rest[0].Each:
			p.made[key] = p.items(rest, t)
		default:
			p.made[key] = p.key(rest, t)
		}
	}
	return p.made[key]
}

func (p *pathTest) items(rest shape.Path, t *shape.Type) *node {
	every := p.Quantifier == shape.Every
	if t.Resolve().Form != shape.List {
		return fixed(every)
	}
	item := p.at(rest[1:], t.Resolve().Elem)
	switch {
	case item == fixed(every):
		return item
	case every:
		return &node{Items: item}
	}
	return typed(&node{Contains: item}, "array", t.AdmitsNull())
}

func (p *pathTest) key(rest shape.Path, t *shape.Type) *node {
	ifAbsent := p.HoldsAt(rest, nil, nil)
	objects := t.Objects()
	if objects == nil {
		return fixed(ifAbsent)
	}
	// A union's members that have the same condition share one branch.
	var branches []*node
	var members [][]int
	for i, object := range objects {
		branch := fixed(ifAbsent)
		if f := object.Field(rest[0].Key); f != nil {
			branch = p.field(rest[1:], f)
		}
		at := slices.IndexFunc(branches, func(other *node) bool { return reflect.DeepEqual(other, branch) })
		if at < 0 {
			at, branches, members = len(branches), append(branches, branch), append(members, nil)
		}
		members[at] = append(members[at], i)
	}
	if len(branches) > 1 {
		for i, branch := range branches {
			if branch != never {
				branches[i] = allOf(p.b.readAsOneOf(t.Resolve(), members[i]), branch)
			}
		}
	}
	// Null passes properties and required. It is refused only by a condition that holds for no object,
	// or that tells members apart by their whole schemas.
	byWholeMembers := len(branches) > 1 && slices.ContainsFunc(t.Resolve().Members, func(m *shape.Member) bool { return !m.NeedsTag() })
	switch s := anyOf(branches...); {
	case !t.AdmitsNull():
		return s
	case ifAbsent && (s == never || byWholeMembers):
		return anyOf(&node{Type: "null"}, s)
	default:
		return typed(s, "object", !ifAbsent)
	}
}

// readAsOneOf is readAs for several members, whose tags share one condition.
func (b *builder) readAsOneOf(union *shape.Type, indexes []int) *node {
	var tags shape.Values
	var ways []*node
	for _, i := range indexes {
		if m := union.Members[i]; m.NeedsTag() {
			tags = append(tags, m.Tag())
		} else {
			ways = append(ways, b.readAs(union, i))
		}
	}
	return anyOf(append(ways, property(union.Tag, oneOfValues(tags), true))...)
}

func (p *pathTest) field(rest shape.Path, f *shape.Field) *node {
	return property(f.Key, p.at(rest, f.Type), !p.HoldsAt(rest, f.Type, f.Default))
}

func property(key string, value *node, required bool) *node {
	if value == fixed(!required) {
		return value
	}
	s := new(node)
	if value != always {
		s.Properties = new(properties)
		s.Properties.set(key, value)
	}
	if required {
		s.Required = []string{key}
	}
	return s
}

// typed makes s refuse other JSON types, if any can come.
func typed(s *node, jsonType string, needed bool) *node {
	if !needed || s == never {
		return s
	}
	var narrowed node
	if s != always {
		narrowed = *s
	}
	if narrowed.Ref != "" { // Draft 07 passes over what stands beside a reference.
		narrowed = node{AllOf: []*node{s}}
	}
	narrowed.Type = jsonType
	return &narrowed
}

func fixed(holds bool) *node {
	if holds {
		return always
	}
	return never
}

func not(s *node) *node {
	if s == always || s == never {
		return fixed(s == never)
	}
	return &node{Not: s}
}

func allOf(parts ...*node) *node {
	parts, only := fold(parts, true)
	if only != nil {
		return only
	}
	return &node{AllOf: parts}
}

func anyOf(parts ...*node) *node {
	parts, only := fold(parts, false)
	if only != nil {
		return only
	}
	return &node{AnyOf: parts}
}

// fold drops the parts that make no difference, and returns the one that decides if there is one.
func fold(parts []*node, neutral bool) (left []*node, only *node) {
	left = slices.DeleteFunc(slices.Clone(parts), func(part *node) bool { return part == fixed(neutral) })
	switch {
	case len(left) == 0:
		return nil, fixed(neutral)
	case slices.Contains(left, fixed(!neutral)):
		return nil, fixed(!neutral)
	case len(left) == 1:
		return nil, left[0]
	}
	return left, nil
}
