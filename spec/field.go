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

var fieldKeys = format.Keys[format.Field]()

func (b *builder) readFields(n *node, what string, owner *declaration) (fields []*shape.Field, flawed bool) {
	entries, ok := b.entries(n, what)
	seen := make(map[string]*node, len(entries))
	for _, e := range entries {
		if what == "base" && e.Key.Text == "fields" && e.Value.Kind == yamltree.Map &&
			!slices.ContainsFunc(definitionKeys, func(key string) bool { return lookUp(e.Value, key) != nil }) {
			b.report(at(e.Key), "unknown_key", "base holds its fields directly").
				hint("remove this line, and move the fields out by one level")
			ok = false
			continue
		}
		declared := len(owner.inPlace)
		f := b.readField(e, owner)
		if earlier := seen[f.Key]; earlier != nil {
			b.relate(b.report(at(e.Key), "duplicate_key", "the field %s comes twice", jsontree.PathKey(f.Key)).
				hint("remove one, or rename it"), at(earlier), "the first is here")
			eachDeclaration(owner.inPlace[declared:], func(d *declaration) { b.flawed[d.t] = true })
			continue
		}
		seen[f.Key] = e.Key
		fields = append(fields, f)
	}
	return fields, !ok
}

func (b *builder) readField(e entry, owner *declaration) *shape.Field {
	name, optional := strings.CutSuffix(e.Key.Text, "?")
	if optional && e.Key.IsBare() {
		name = strings.TrimSpace(name)
	}
	m := mapping{entries: map[string]entry{"type": e}}
	if e.Value.Kind == yamltree.Map {
		m = b.mapping(e.Value, "a field", fieldKeys...)
	}
	f := &shape.Field{
		Key:      name,
		GoName:   b.goName(m.get("go_name"), goname.Exported(name)),
		Optional: b.boolean(m.get("optional")) || optional,
	}
	b.spec.places[f] = at(e.Key)
	if key, ok := b.text(m.get("key")); ok {
		f.Key = key
	}
	defined := b.define(m, site{owner, goname.InPlace(owner.t.GoName, f.GoName, owner.kind != nil), e.Key}, nil)
	f.Type = defined.t
	f.Doc = defined.doc
	f.Deprecated = b.deprecation(m.get("deprecated"))

	fallback := defined.fallback
	if n := m.get("default"); n != nil {
		if fallback != nil {
			b.report(at(m.first("default")), "bad_default", "the field has a default in its type already").
				hint("remove one")
		}
		fallback = &givenValue{place: at(n)}
	}
	if fallback != nil {
		if f.Optional {
			b.report(fallback.place, "bad_default", "a field is either optional or has a default").
				hint("a default already lets the key be absent, so drop the ? to keep it")
		}
		// Until it is checked, null holds the default's place.
		f.Optional = false
		f.Default = jsontree.NewNull()
		fallback.t = f.Type
		fallback.what = "default"
		fallback.into = &f.Default
		b.defaults[f] = fallback
		b.values = append(b.values, fallback)
	} else if b.flawed[f.Type] {
		f.Optional = true // The part that could not be read may have had a default.
	}
	if n := m.get("example"); n != nil {
		b.values = append(b.values, &givenValue{place: at(n), t: f.Type, what: "example", into: &f.Example})
	}
	b.readGoKeys(f, m)
	return f
}

func (r *reader) deprecation(n *node) string {
	if n == nil || n.IsBare() && strings.EqualFold(n.Text, "false") {
		return ""
	}
	const usual = "Do not use this field."
	if n.IsBare() && strings.EqualFold(n.Text, "true") {
		return usual
	}
	return cmp.Or(r.prose(n), usual)
}
