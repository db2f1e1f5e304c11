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

func (l *loader) mayInherit(d *declaration, count int) bool {
	if l.inherited <= maxInherited && l.inherited+count > maxInherited {
		l.report(l.spec.places[d.t], "limit", "base, extends and unions copy more than %d fields, rules and gates in all", maxInherited).
			hint("move what is shared into a type, and give each kind one field of it")
	}
	l.inherited += count
	return l.inherited <= maxInherited
}

func (b *body) size() int { return len(b.fields) + len(b.rules) + len(b.predicates) + len(b.members) }

// startOf returns what an object that is not a kind starts from.
func (l *loader) startOf(extends *node) (start body, doc string) {
	if parent := l.ancestor(extends, false); parent != nil {
		return *parent.body, parent.t.Doc
	}
	return body{unknown: l.unknown, flawed: extends != nil}, ""
}

// extend adds a mapping's fields, rules and predicates to a body.
func (l *loader) extend(b body, m mapping, owner *declaration) body {
	if !l.mayInherit(owner, b.size()) {
		return body{flawed: true}
	}
	fields, flawed := l.readFields(m.get("fields"), "fields", owner)
	b.fields, b.flawed = override(b.fields, fields, fieldKey), b.flawed || flawed || m.flawed
	b.unknown = l.unknownFields(m.get("unknown_fields"), b.unknown)
	if e, ok := m.entries["further"]; ok {
		b.further, b.ignoresOthers = l.readFurther(e, owner), false
		b.flawed = b.flawed || b.further == nil
	}
	if policy := m.get("unknown_fields"); policy != nil && b.further != nil {
		if b.ignoresOthers = b.unknown == shape.Ignore; b.unknown == shape.Keep {
			l.report(at(policy), "conflicting_keys", "unknown_fields: keep does not go with further").hint("remove it; the further keys are kept anyway")
		}
	}
	b.rules = override(b.rules, l.readRules(m.get("rules")), func(r *parsedRule) string { return r.key.Text })
	b.predicates = override(b.predicates, l.readPredicates(m.get("predicates")), func(p *parsedPredicate) string { return p.key.Text })
	return b
}

// readFurther returns the map that further spells, or nil if it has a mistake.
func (l *loader) readFurther(e entry, owner *declaration) *shape.Type {
	field := l.parseField(e)
	if field == nil {
		return nil
	}
	if field.Type.Form != shape.Map || field.Type.Nullable || field.Default != nil {
		l.report(at(e.Value), "bad_type", "further must be a map, without null or a default").hint("write map(int) for further keys that hold whole numbers")
		return nil
	}
	r := &resolver{loader: l, site: site{owner, goname.InPlace(owner.t.GoName, "Extra", owner.kind != nil), e.Key}, node: e.Value}
	further := r.resolve(field.Type)
	further.Doc = field.Doc
	return further
}

// buildObject makes d an object, or a union if it has or inherits members.
func (l *loader) buildObject(d *declaration, m mapping, start body) {
	b := l.extend(start, m, d)
	d.body = &b
	b.choice = l.readChoice(m, b.choice)
	own, ok := l.entries(m.get("union"), "union")
	switch isUnion := len(own)+len(b.members) > 0; {
	case !ok:
		b.flawed = true
	case !isUnion && m.first("union", "tag", "match") != nil:
		if !b.flawed {
			l.report(at(m.first("union", "tag", "match")), "missing_key", "the union has no members").hint("list them under union, each by its value of the tag")
		}
		b.flawed = true
	case isUnion:
		if b.choice.tag == nil && !b.choice.byKeys {
			if m.first("tag", "match") == nil && !b.flawed {
				l.report(at(m.first("union")), "missing_key", "the union has no tag").
					hint("name the key that tells its members apart, as in tag: type, or write match: one if their required keys do")
			}
			b.flawed = true
		}
		l.buildUnion(d, own)
		return
	}
	l.fillObject(d.t, &b)
}

func (l *loader) fillObject(t *shape.Type, b *body) {
	t.Form, t.Fields, t.Unknown = shape.Object, slices.Clip(b.fields), b.unknown
	if t.Further = b.further; b.further != nil {
		if t.Unknown = shape.Reject; b.ignoresOthers {
			t.Unknown = shape.Ignore
		}
	}
	if b.flawed {
		l.flawed[t], t.Unknown = true, shape.Ignore
	}
}
