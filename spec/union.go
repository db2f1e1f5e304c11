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
func (r *reader) readChoice(m mapping, c choice) choice {
	if match := m.get("match"); match != nil {
		c.byKeys = true
		c.firstMatch = r.oneOf(match, "way to match", "one", "first") == "first"
	}
	key := m.get("tag")
	if key == nil {
		return c
	}
	c.tagType = ""
	c.defaults = nil
	if key.Kind == yamltree.Map {
		tag := r.mapping(key, "a tag", tagKeys...)
		key = tag.get("key")
		if key == nil && !tag.flawed {
			r.report(at(m.first("tag")), "missing_key", "the tag has no key").
				hint("name it, as in tag: {key: ok, type: bool}")
		}
		if tagType := r.oneOf(tag.get("type"), "type of tag", "string", "bool", "int"); tagType != "string" {
			c.tagType = shape.Form(tagType)
		}
		if n := tag.get("default"); n != nil && n.Kind == yamltree.List {
			c.defaults = n.Items
		} else if n != nil {
			c.defaults = []*node{n}
		}
	}
	if name, ok := r.text(key); ok {
		c.tag = key
		if name == "" {
			r.report(at(key), "bad_name", "the tag cannot be the empty key").
				hint("name the key that tells the members apart, as in tag: type")
		}
	}
	return c
}

func (b *builder) buildUnion(d *declaration, own []entry) {
	whole := d.body
	d.t.Form = shape.Union
	d.t.FirstMatch = whole.choice.firstMatch
	if whole.choice.tag != nil {
		d.t.Tag = whole.choice.tag.Text
		d.t.TagType = whole.choice.tagType
	}
	if whole.flawed {
		b.flawed[d.t] = true
	}
	// Members that are written here take the place of inherited ones, and are read once they have names.
	written := map[*unionMember]*node{}
	var members []*unionMember
	for _, e := range own {
		member := &unionMember{key: e.Key, goName: b.goName(lookUp(e.Value, "go_name"), "")}
		members = append(members, member)
		written[member] = e.Value
	}
	whole.members = override(whole.members, members, func(m *unionMember) string { return m.key.Text })
	values := make([]string, len(whole.members))
	for i, member := range whole.members {
		values[i] = member.key.Text
	}
	defaults := b.defaultMembers(whole.choice, values)
	for i, goName := range goname.UnionMembers(values) {
		member := whole.members[i]
		goName = cmp.Or(member.goName, goName)
		objectName := goname.InPlace(d.t.GoName, goName, d.kind != nil)
		if n := written[member]; n != nil && cmp.Or(lookUp(n, "extends"), n).Text == objectName {
			objectName += "Member" // The type that it is made from has that name.
		}
		object := b.declareInPlace(site{d, objectName, member.key})
		if n := written[member]; n != nil {
			b.readMember(member, n, object)
		}
		b.fillMember(object, member, whole, defaults[values[i]])
		built := &shape.Member{Value: values[i], GoName: goName, Doc: member.doc, Type: shape.RefTo(object.t)}
		b.spec.places[built] = at(member.key)
		d.t.Members = append(d.t.Members, built)
	}
}

// defaultMembers returns the names of the members that may leave the tag out.
func (r *reader) defaultMembers(c choice, names []string) map[string]bool {
	defaults := map[string]bool{}
	for _, n := range c.defaults {
		name, ok := r.text(n)
		if ok && !slices.Contains(names, name) {
			r.report(at(n), "bad_default", "the union has no member %s", quote(name)).Hint = r.choose(name,
				"its members", names)
		}
		defaults[name] = true
	}
	return defaults
}

func (b *builder) readMember(member *unionMember, n *node, object *declaration) {
	m := mapping{entries: map[string]entry{"extends": {Key: member.key, Value: n}}}
	if n.Kind != yamltree.Scalar || n.IsNull() {
		m = b.mapping(n, "a union's member", memberKeys...)
	}
	start, doc := b.startOf(m.get("extends"))
	if len(start.members) > 0 {
		b.report(at(m.get("extends")), "bad_type", "%s is a union, but a member must be an object", m.get("extends").Text).
			hint("list its members here instead")
		start = body{flawed: true}
	}
	member.doc = cmp.Or(b.prose(m.get("doc")), doc)
	member.body = b.extend(start, m, object)
	member.ownsPolicy = m.get("unknown_fields") != nil || start.unknown != b.unknown || member.body.further != nil
}

// fillMember gives a member's object the tag, then the union's fields, then its own.
func (b *builder) fillMember(object *declaration, member *unionMember, union *body, isDefault bool) {
	own := member.body
	if !b.mayInherit(object, len(union.fields)+own.size()+1) {
		return
	}
	own.fields = override(union.fields, own.fields, fieldKey)
	own.flawed = own.flawed || union.flawed
	if union.choice.tag != nil {
		own.fields = b.withTag(own.fields, union.choice.tag, b.tagValue(member.key, union.choice.tagType), isDefault)
		object.t.Tag = union.choice.tag.Text
	}
	if !member.ownsPolicy {
		own.unknown = union.unknown
		own.further = union.further
		own.ignoresOthers = union.ignoresOthers
	}
	object.body = &own
	b.fillObject(object.t, &own)
	object.t.Doc = member.doc
}

// tagValue reads a member's name as a value of the tag's type.
func (r *reader) tagValue(name *node, tagType shape.Form) *jsontree.Value {
	n, isInt := shape.IntKey(name.Text)
	switch {
	case tagType == shape.Int && isInt:
		return jsontree.NewInt(n)
	case tagType == shape.Int:
		r.report(at(name), "bad_name", "the tag is an int, and %s is not one", quote(name.Text)).
			hint("write plain digits, and give the member a go_name")
	case tagType == shape.Bool && (name.Text == "true" || name.Text == "false"):
		return jsontree.NewBool(name.Text == "true")
	case tagType == shape.Bool:
		d := r.report(at(name), "bad_name", "the tag is a bool, and %s is not one", quote(name.Text))
		d.Hint = r.choose(strings.ToLower(name.Text), "its values", []string{"true", "false"})
	}
	return jsontree.NewString(name.Text)
}

// withTag returns a member's fields with the tag as the first.
func (b *builder) withTag(fields []*shape.Field, tag *node, value *jsontree.Value, isDefault bool) []*shape.Field {
	tagField := &shape.Field{
		Key:    tag.Text,
		GoName: goname.Exported(tag.Text),
		Type:   &shape.Type{Form: shape.Const, Values: shape.Values{value}},
	}
	b.spec.places[tagField] = at(tag)
	if isDefault {
		tagField.Default = value
	}
	tagged := []*shape.Field{tagField}
	for _, f := range fields {
		if f.Key != tag.Text {
			tagged = append(tagged, f)
			continue
		}
		// A field may spell the tag out, as long as it allows this member.
		tagField.Doc = f.Doc
		tagField.GoName = f.GoName
		b.values = append(b.values,
			&givenValue{place: b.spec.places[f], json: value, t: f.Type, what: "tag", into: new(*jsontree.Value)})
	}
	return tagged
}
