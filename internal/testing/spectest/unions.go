package spectest

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// union copies the fields that t has already into each member.
func (a *author) union(m *mapping, t *shape.Type, depth int) {
	t.Form = shape.Union
	tags, defaults := a.choice(m, t)
	if a.oneIn(3) {
		m.Set("fields", a.fields(t, 1, 0))
	}
	members := jsontree.NewObject()
	shared := a.fieldName()
	for _, value := range tags {
		member := jsontree.NewObject()
		object := &shape.Type{Tag: t.Tag, Fields: slices.Clone(t.Fields)}
		if t.Tag != "" {
			tag := &shape.Field{Key: t.Tag, Type: &shape.Type{Form: shape.Const, Values: shape.Values{value}}}
			object.Fields = slices.Insert(object.Fields, 0, tag)
			if defaults.Contains(value) {
				tag.Default = value
			}
		}
		a.document(member)
		a.object(member, object, a.between(1, 2), depth-1)
		// One key that means something a little different in each member.
		if f := (&shape.Field{Key: shared, Type: &shape.Type{Form: shape.Int}, Optional: true}); a.oneIn(2) {
			object.Fields = append(object.Fields, f)
			if a.oneIn(2) {
				member.Get("fields").Set(shared+"?", text("int"))
			} else {
				f.Optional = false
				f.Default = jsontree.NewInt(a.Int64N(3))
				member.Get("fields").Set(shared, text("int = "+f.Default.Text))
			}
		}
		// Most members that can do without a tag get a required key of their own.
		if (t.Tag == "" || defaults.Contains(value)) && !a.oneIn(5) {
			f := &shape.Field{Key: a.fieldName(), Type: &shape.Type{Form: shape.Bool}}
			object.Fields = append(object.Fields, f)
			member.Get("fields").Set(f.Key, text("bool"))
		}
		members.Set(value.Text, member)
		t.Members = append(t.Members, &shape.Member{Value: value.Text, Type: shape.RefTo(object)})
	}
	t.Fields = nil
	m.Set("union", members)
	a.rules(m, t)
}

// choice writes how a union tells its members apart. It returns their tags or names, and the tags
// that may be left out.
func (a *author) choice(m *mapping, t *shape.Type) (tags, defaults shape.Values) {
	tags = texts(several(a.dice, memberNames, 2, 3)...).Items
	sort := a.IntN(8)
	if sort < 2 {
		t.FirstMatch = sort == 0
		m.Set("match", text([]string{"first", "one"}[sort]))
		return tags, nil
	}
	t.Tag = pick(a.dice, tagKeys)
	tag := entry("key", text(t.Tag))
	switch sort {
	case 2:
		t.TagType = shape.Bool
		tags = literals("true", "false")
	case 3:
		t.TagType = shape.Int
		tags = several(a.dice, literals("0", "1", "-9", "404"), 2, 3)
	}
	if t.TagType != "" {
		tag.Set("type", text(string(t.TagType)))
	}
	if a.oneIn(3) {
		defaults = several(a.dice, tags, 1, 2)
		tag.Set("default", jsontree.NewArray(defaults...))
		t.FirstMatch = a.oneIn(2)
		if t.FirstMatch {
			m.Set("match", text("first"))
		}
	}
	if len(tag.Members) == 1 {
		tag = text(t.Tag)
	}
	m.Set("tag", tag)
	return tags, defaults
}

// mayBeAmbiguous reports whether t is a union of which an object can be several members.
func mayBeAmbiguous(t *shape.Type) bool {
	return t.Form == shape.Union && len(slices.DeleteFunc(slices.Clone(t.Members), (*shape.Member).NeedsTag)) > 1
}
