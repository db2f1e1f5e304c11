package spec

import (
	"cmp"
	"slices"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/yamltree"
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
	tag        *node
	members    []*unionMember
	flawed     bool
}

type unionMember struct {
	key    *node
	doc    string
	goName string
	// body holds only what is the member's own.
	body       body
	ownsPolicy bool
}

var (
	objectKeys = []string{"extends", "fields", "tag", "union", "unknown_fields", "rules", "predicates"}
	memberKeys = []string{"doc", "extends", "fields", "unknown_fields", "rules", "predicates", "go_name"}
)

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
	b.rules = override(b.rules, l.readRules(m.get("rules")), func(r *parsedRule) string { return r.key.Text })
	b.predicates = override(b.predicates, l.readPredicates(m.get("predicates")), func(p *parsedPredicate) string { return p.key.Text })
	return b
}

// buildObject makes d an object, or a union if it has or inherits members.
func (l *loader) buildObject(d *declaration, m mapping, start body) {
	b := l.extend(start, m, d)
	d.body = &b
	if tag, ok := l.text(m.get("tag")); ok {
		if b.tag = m.get("tag"); tag == "" {
			l.report(at(b.tag), "bad_name", "the tag cannot be the empty key").hint("name the key that tells the members apart, as in tag: type")
		}
	}
	own, ok := l.entries(m.get("union"), "union")
	switch isUnion := len(own)+len(b.members) > 0; {
	case !ok:
		b.flawed = true
	case !isUnion && m.first("union", "tag") != nil:
		if !b.flawed {
			l.report(at(m.first("union", "tag")), "missing_key", "the union has no members").hint("list them under union, each by its value of the tag")
		}
		b.flawed = true
	case isUnion:
		if b.tag == nil {
			if m.get("tag") == nil && !b.flawed {
				l.report(at(m.first("union")), "missing_key", "the union has no tag").hint("name the key that tells its members apart, as in tag: type")
			}
			b.tag, b.flawed = m.first("union"), true
		}
		l.buildUnion(d, own)
		return
	}
	l.fillObject(d.t, &b)
}

func (l *loader) fillObject(t *shape.Type, b *body) {
	t.Form, t.Fields, t.Unknown = shape.Object, slices.Clip(b.fields), b.unknown
	if b.flawed {
		l.flawed[t], t.Unknown = true, shape.Ignore
	}
}

func (l *loader) buildUnion(d *declaration, own []entry) {
	b := d.body
	d.t.Form, d.t.Tag = shape.Union, b.tag.Text
	if b.flawed {
		l.flawed[d.t] = true
	}
	// Members that are written here take the place of inherited ones, and are read once they have names.
	written := map[*unionMember]*node{}
	var members []*unionMember
	for _, e := range own {
		member := &unionMember{key: e.Key, goName: l.goName(lookUp(e.Value, "go_name"), "")}
		members, written[member] = append(members, member), e.Value
	}
	b.members = override(b.members, members, func(m *unionMember) string { return m.key.Text })
	values := make([]string, len(b.members))
	for i, member := range b.members {
		values[i] = member.key.Text
	}
	for i, goName := range goname.UnionMembers(values) {
		member := b.members[i]
		goName = cmp.Or(member.goName, goName)
		objectName := goname.InPlace(d.t.GoName, goName, d.kind != nil)
		if n := written[member]; n != nil && cmp.Or(lookUp(n, "extends"), n).Text == objectName {
			objectName += "Member" // The type that it is made from has that name.
		}
		object := l.declareInPlace(site{d, objectName, member.key})
		if n := written[member]; n != nil {
			l.readMember(member, n, object)
		}
		l.fillMember(object, member, b)
		built := &shape.Member{Value: values[i], GoName: goName, Doc: member.doc, Type: shape.RefTo(object.t)}
		l.spec.places[built] = at(member.key)
		d.t.Members = append(d.t.Members, built)
	}
}

func (l *loader) readMember(member *unionMember, n *node, object *declaration) {
	m := mapping{entries: map[string]entry{"extends": {Key: member.key, Value: n}}}
	if n.Kind != yamltree.Scalar || n.IsNull() {
		m = l.mapping(n, "a union's member", memberKeys...)
	}
	start, doc := l.startOf(m.get("extends"))
	if len(start.members) > 0 {
		l.report(at(m.get("extends")), "bad_type", "%s is a union, but a member must be an object", m.get("extends").Text).hint("list its members here instead")
		start = body{flawed: true}
	}
	member.doc = cmp.Or(l.prose(m.get("doc")), doc)
	member.body = l.extend(start, m, object)
	member.ownsPolicy = m.get("unknown_fields") != nil || start.unknown != l.unknown
}

// fillMember gives a member's object the tag, then the union's fields, then its own.
func (l *loader) fillMember(object *declaration, member *unionMember, union *body) {
	b, tag, value := member.body, union.tag.Text, jsontree.NewString(member.key.Text)
	if !l.mayInherit(object, len(union.fields)+b.size()+1) {
		return
	}
	tagField := &shape.Field{Key: tag, GoName: goname.Exported(tag), Type: &shape.Type{Form: shape.Const, Values: shape.Values{value}}}
	l.spec.places[tagField] = at(union.tag)
	fields := []*shape.Field{tagField}
	for _, f := range override(union.fields, b.fields, fieldKey) {
		if f.Key != tag {
			fields = append(fields, f)
			continue
		}
		// A field may spell the tag out, as long as it allows this member.
		tagField.Doc, tagField.GoName = f.Doc, f.GoName
		l.values = append(l.values, &givenValue{place: l.spec.places[f], json: value, t: f.Type, what: "tag", into: new(*jsontree.Value)})
	}
	b.fields, b.flawed = fields, b.flawed || union.flawed
	if !member.ownsPolicy {
		b.unknown = union.unknown
	}
	object.body = &b
	l.fillObject(object.t, &b)
	object.t.Tag, object.t.Doc = tag, member.doc
}
