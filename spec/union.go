package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

var (
	memberKeys = format.Keys[format.UnionMember]()
	tagKeys    = format.Keys[format.Tag]()
)

// choice is how a union tells its members apart.
type choice struct {
	// tag is the node that names the key, or nil.
	tag     *node
	tagType shape.Form
	// defaults name the members that may leave the tag out.
	defaults []*node
	// byKeys is set by match, which a union without a tag must have.
	byKeys, firstMatch bool
}

type unionMember struct {
	key    *node
	doc    string
	goName string
	// body holds only what is the member's own.
	body       body
	ownsPolicy bool
}

// readChoice reads tag and match, each of which replaces the inherited one.
func (l *loader) readChoice(m mapping, c choice) choice {
	if match := m.get("match"); match != nil {
		c.byKeys, c.firstMatch = true, l.oneOf(match, "way to match", "one", "first") == "first"
	}
	key := m.get("tag")
	if key == nil {
		return c
	}
	c.tagType, c.defaults = "", nil
	if key.Kind == yamltree.Map {
		tag := l.mapping(key, "a tag", tagKeys...)
		if key = tag.get("key"); key == nil && !tag.flawed {
			l.report(at(m.first("tag")), "missing_key", "the tag has no key").hint("name it, as in tag: {key: ok, type: bool}")
		}
		if tagType := l.oneOf(tag.get("type"), "type of tag", "string", "bool", "int"); tagType != "string" {
			c.tagType = shape.Form(tagType)
		}
		if n := tag.get("default"); n != nil && n.Kind == yamltree.List {
			c.defaults = n.Items
		} else if n != nil {
			c.defaults = []*node{n}
		}
	}
	if name, ok := l.text(key); ok {
		if c.tag = key; name == "" {
			l.report(at(key), "bad_name", "the tag cannot be the empty key").hint("name the key that tells the members apart, as in tag: type")
		}
	}
	return c
}

func (l *loader) buildUnion(d *declaration, own []entry) {
	b := d.body
	d.t.Form, d.t.FirstMatch = shape.Union, b.choice.firstMatch
	if b.choice.tag != nil {
		d.t.Tag, d.t.TagType = b.choice.tag.Text, b.choice.tagType
	}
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
	defaults := l.defaultMembers(b.choice, values)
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
		l.fillMember(object, member, b, defaults[values[i]])
		built := &shape.Member{Value: values[i], GoName: goName, Doc: member.doc, Type: shape.RefTo(object.t)}
		l.spec.places[built] = at(member.key)
		d.t.Members = append(d.t.Members, built)
	}
}

// defaultMembers returns the names of the members that may leave the tag out.
func (l *loader) defaultMembers(c choice, names []string) map[string]bool {
	defaults := map[string]bool{}
	for _, n := range c.defaults {
		name, ok := l.text(n)
		if ok && !slices.Contains(names, name) {
			l.report(at(n), "bad_default", "the union has no member %s", quote(name)).Hint = l.choose(name, "its members", names)
		}
		defaults[name] = true
	}
	return defaults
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
	member.ownsPolicy = m.get("unknown_fields") != nil || start.unknown != l.unknown || member.body.further != nil
}

// fillMember gives a member's object the tag, then the union's fields, then its own.
func (l *loader) fillMember(object *declaration, member *unionMember, union *body, isDefault bool) {
	b := member.body
	if !l.mayInherit(object, len(union.fields)+b.size()+1) {
		return
	}
	b.fields, b.flawed = override(union.fields, b.fields, fieldKey), b.flawed || union.flawed
	if union.choice.tag != nil {
		b.fields = l.withTag(b.fields, union.choice.tag, l.tagValue(member.key, union.choice.tagType), isDefault)
		object.t.Tag = union.choice.tag.Text
	}
	if !member.ownsPolicy {
		b.unknown, b.further, b.ignoresOthers = union.unknown, union.further, union.ignoresOthers
	}
	object.body = &b
	l.fillObject(object.t, &b)
	object.t.Doc = member.doc
}

// tagValue reads a member's name as a value of the tag's type.
func (l *loader) tagValue(name *node, tagType shape.Form) *jsontree.Value {
	n, isInt := shape.IntKey(name.Text)
	switch {
	case tagType == shape.Int && isInt:
		return jsontree.NewInt(n)
	case tagType == shape.Int:
		l.report(at(name), "bad_name", "the tag is an int, and %s is not one", quote(name.Text)).hint("write plain digits, and give the member a go_name")
	case tagType == shape.Bool && (name.Text == "true" || name.Text == "false"):
		return jsontree.NewBool(name.Text == "true")
	case tagType == shape.Bool:
		l.report(at(name), "bad_name", "the tag is a bool, and %s is not one", quote(name.Text)).Hint = l.choose(strings.ToLower(name.Text), "its values", []string{"true", "false"})
	}
	return jsontree.NewString(name.Text)
}

// withTag returns a member's fields with the tag as the first.
func (l *loader) withTag(fields []*shape.Field, tag *node, value *jsontree.Value, isDefault bool) []*shape.Field {
	tagField := &shape.Field{Key: tag.Text, GoName: goname.Exported(tag.Text), Type: &shape.Type{Form: shape.Const, Values: shape.Values{value}}}
	if l.spec.places[tagField] = at(tag); isDefault {
		tagField.Default = value
	}
	tagged := []*shape.Field{tagField}
	for _, f := range fields {
		if f.Key != tag.Text {
			tagged = append(tagged, f)
			continue
		}
		// A field may spell the tag out, as long as it allows this member.
		tagField.Doc, tagField.GoName = f.Doc, f.GoName
		l.values = append(l.values, &givenValue{place: l.spec.places[f], json: value, t: f.Type, what: "tag", into: new(*jsontree.Value)})
	}
	return tagged
}
