package spec

import (
	"slices"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// maxInherited bounds what base, extends and unions copy, which can grow as the square of a spec.
const maxInherited = 1_000_000

// body is what an object or a union passes on to those that extend it. Its slices are shared.
type body struct {
	// fields are an object's, or those that a union's members have in common.
	fields     []*shape.Field
	unknown    shape.UnknownFields
	rules      []*parsedRule
	predicates []*parsedPredicate
	// further is the map that takes the keys beyond the fields. With ignoresOthers, a key that the
	// map does not admit is ignored, and without it refused.
	further       *shape.Type
	ignoresOthers bool
	choice        choice
	members       []*unionMember
	flawed        bool
}

func fieldKey(f *shape.Field) string { return f.Key }

// override appends own to inherited. An item with an inherited one's name takes its place.
func override[T any](inherited, own []T, name func(T) string) []T {
	if len(own) == 0 {
		return inherited
	}
	index := make(map[string]int, len(inherited))
	for i, item := range inherited {
		index[name(item)] = i
	}
	all := append(make([]T, 0, len(inherited)+len(own)), inherited...)
	for _, item := range own {
		if i, ok := index[name(item)]; ok {
			all[i] = item
			delete(index, name(item))
		} else {
			all = append(all, item)
		}
	}
	return all
}

func (d *draft) mayInherit(owner *declaration, count int) bool {
	if d.inherited <= maxInherited && d.inherited+count > maxInherited {
		d.report(d.spec.places[owner.t], "limit",
			"base, extends and unions copy more than %d fields, rules and gates in all", maxInherited).
			hint("move what is shared into a type, and give each kind one field of it")
	}
	d.inherited += count
	return d.inherited <= maxInherited
}

func (b *body) size() int { return len(b.fields) + len(b.rules) + len(b.predicates) + len(b.members) }

// startOf returns what an object that is not a kind starts from.
func (b *builder) startOf(extends *node) (start body, doc string) {
	if parent := b.ancestor(extends, false); parent != nil {
		return *parent.body, parent.t.Doc
	}
	return body{unknown: b.unknown, flawed: extends != nil}, ""
}

// extend adds a mapping's fields, rules and predicates to a body.
func (b *builder) extend(own body, m mapping, owner *declaration) body {
	if !b.mayInherit(owner, own.size()) {
		return body{flawed: true}
	}
	fields, flawed := b.readFields(m.get("fields"), "fields", owner)
	own.fields = override(own.fields, fields, fieldKey)
	own.flawed = own.flawed || flawed || m.flawed
	own.unknown = b.unknownFields(m.get("unknown_fields"), own.unknown)
	if e, ok := m.entries["further"]; ok {
		own.further = b.readFurther(e, owner)
		own.ignoresOthers = false
		own.flawed = own.flawed || own.further == nil
	}
	if policy := m.get("unknown_fields"); policy != nil && own.further != nil {
		own.ignoresOthers = own.unknown == shape.Ignore
		if own.unknown == shape.Keep {
			b.report(at(policy), "conflicting_keys", "unknown_fields: keep does not go with further").
				hint("remove it; the further keys are kept anyway")
		}
	}
	own.rules = override(own.rules, b.readRules(m.get("rules")), func(r *parsedRule) string { return r.key.Text })
	own.predicates = override(own.predicates, b.readPredicates(m.get("predicates")),
		func(p *parsedPredicate) string { return p.key.Text })
	return own
}

// readFurther returns the map that further spells, or nil if it has a mistake.
func (b *builder) readFurther(e entry, owner *declaration) *shape.Type {
	field := b.parseField(e)
	if field == nil {
		return nil
	}
	if field.Type.Form != shape.Map || field.Type.Nullable || field.Default != nil {
		b.report(at(e.Value), "bad_type", "further must be a map, without null or a default").
			hint("write map(int) for further keys that hold whole numbers")
		return nil
	}
	r := &resolver{
		builder: b,
		site:    site{owner, goname.InPlace(owner.t.GoName, "Extra", owner.kind != nil), e.Key},
		node:    e.Value,
	}
	further := r.resolve(field.Type)
	further.Doc = field.Doc
	return further
}

// buildObject makes d an object, or a union if it has or inherits members.
func (b *builder) buildObject(d *declaration, m mapping, start body) {
	whole := b.extend(start, m, d)
	d.body = &whole
	whole.choice = b.readChoice(m, whole.choice)
	own, ok := b.entries(m.get("union"), "union")
	switch isUnion := len(own)+len(whole.members) > 0; {
	case !ok:
		whole.flawed = true
	case !isUnion && m.first("union", "tag", "match") != nil:
		if !whole.flawed {
			b.report(at(m.first("union", "tag", "match")), "missing_key", "the union has no members").
				hint("list them under union, each by its value of the tag")
		}
		whole.flawed = true
	case isUnion:
		if whole.choice.tag == nil && !whole.choice.byKeys {
			if m.first("tag", "match") == nil && !whole.flawed {
				b.report(at(m.first("union")), "missing_key", "the union has no tag").
					hint("name the key that tells its members apart, as in tag: type, or write match: one if their required keys do")
			}
			whole.flawed = true
		}
		b.buildUnion(d, own)
		return
	}
	b.fillObject(d.t, &whole)
}

func (b *builder) fillObject(t *shape.Type, own *body) {
	t.Form = shape.Object
	t.Fields = slices.Clip(own.fields)
	t.Unknown = own.unknown
	t.Further = own.further
	if own.further != nil {
		t.Unknown = shape.Reject
		if own.ignoresOthers {
			t.Unknown = shape.Ignore
		}
	}
	if own.flawed {
		b.flawed[t] = true
		t.Unknown = shape.Ignore
	}
}
