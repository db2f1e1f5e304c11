package spec

import (
	"cmp"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/syntax"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// The groups of keys that say what the values of a field or a named type are.
var (
	objectKeys     = format.Keys[format.Composite]()
	enumKeys       = format.Keys[format.Choices]()
	constraintKeys = format.Keys[format.Constraints]()
	definitionKeys = format.Keys[format.Definition]()
)

// definition is what a field or a named type says of its values.
type definition struct {
	t        *shape.Type
	doc      string
	fallback *givenValue
}

// define reads a definition. If it is that of a named type, self is its declaration, which an enum,
// an object or a union is then built into.
func (b *builder) define(m mapping, s site, self *declaration) definition {
	defined := definition{doc: b.prose(m.get("doc"))}
	nullable := b.boolean(m.get("nullable"))
	// Null is admitted by a reference, so the named type is one, to a type of its own.
	if nullable {
		self = nil
	}
	switch {
	case m.get("type") != nil && m.first("enum", "fields", "union") == nil:
		b.refuseKeys(m, "type", objectKeys)
		defined = b.defineByText(m, s, self, defined.doc)
	case m.get("enum") != nil:
		b.refuseKeys(m, "enum", slices.Concat([]string{"type"}, objectKeys, constraintKeys))
		d := b.declarationFor(s, self)
		b.buildEnum(d.t, b.readEnumMembers(m.entries["enum"]), m.get("groups"))
		defined.t = use(d, self)
	case m.first("fields", "union", "extends", "tag", "further") != nil:
		b.refuseKeys(m, m.first("fields", "union", "extends", "tag", "further").Text,
			slices.Concat([]string{"type"}, enumKeys, constraintKeys))
		d := b.declarationFor(s, self)
		build := func() {
			start, doc := b.startOf(m.get("extends"))
			d.t.Doc = doc
			b.buildObject(d, m, start)
		}
		if d == self {
			build()
		} else {
			// It may extend the very type that it is written in.
			b.pending = append(b.pending, build)
		}
		defined.t = use(d, self)
	default:
		if !m.flawed {
			b.report(at(s.key), "missing_key", "%s has no type", quote(s.key.Text)).
				hint("give it one of type, fields, enum and union")
		}
		defined.t = b.flawedType()
	}
	if b.boolean(m.get("open")) {
		b.opens = append(b.opens, cmp.Or(defined.t.Target, defined.t))
	}
	if nullable && !defined.t.Values.Contains(jsontree.NewNull()) && defined.t.Form != shape.Any {
		defined.t.Nullable = true
	}
	return defined
}

func (b *builder) declarationFor(s site, self *declaration) *declaration {
	if self != nil {
		return self
	}
	return b.declareInPlace(s)
}

func use(d, self *declaration) *shape.Type {
	if d == self {
		return d.t
	}
	return shape.RefTo(d.t)
}

func (r *reader) refuseKeys(m mapping, beside string, keys []string) {
	for _, key := range keys {
		if n := m.first(key); n != nil {
			d := r.report(at(n), "conflicting_keys", "%s does not go with %s", key, beside).hint("remove one")
			switch {
			case key == "type":
				d.hint("%s is the type already; for a list of these, name it under types and write Name[]", beside)
			case beside == "type":
				d.hint("write extends in place of type, to add to an object")
			}
		}
	}
}

func (b *builder) defineByText(m mapping, s site, self *declaration, doc string) definition {
	n := m.get("type")
	field := b.parseField(m.entries["type"])
	if field == nil {
		return definition{t: b.flawedType(), doc: doc}
	}
	if doc != "" && field.Doc != "" {
		b.report(at(m.first("doc")), "conflicting_keys", "there is a doc after -- in the type already").hint("remove one")
	}
	defined := definition{doc: cmp.Or(doc, field.Doc)}
	if field.Default != nil {
		defined.fallback = &givenValue{place: inside(n, field.DefaultOffset), json: field.Default}
	}
	if field.Type.Form == shape.List && self != nil {
		s.goName = self.t.GoName + "Item"
	}
	r := &resolver{builder: b, site: s, node: n}
	if field.Type.Form == shape.Enum {
		r.groups = m.get("groups")
	} else {
		b.refuseKeys(m, "a type that is not an enum", []string{"groups", "open"})
	}
	if (field.Type.Form == shape.Enum || field.Type.Form == shape.Tuple) && !field.Type.Nullable {
		r.self = self
	}
	defined.t = r.resolve(field.Type)
	b.constrain(defined.t, m, r.failed)
	return defined
}

func (r *reader) parseField(e entry) *syntax.Field {
	n := e.Value
	switch {
	case n.IsNull():
		d := r.report(at(e.Key), "missing_key", "%s has no type", quote(e.Key.Text)).
			hint("write one such as string; for a value that is always null, const(null)")
		if isCutByComma(e) {
			d.Hint = commaHint
		}
		return nil
	case n.Kind != yamltree.Scalar:
		d := r.mismatch(n, "a type",
			"text").hint("write a list as string[], a choice of strings as enum(a, b), and alternatives as string | null")
		if n.Kind == yamltree.Map {
			d.hint("an object's fields go under fields, in place of type")
		}
		return nil
	}
	field, err := syntax.ParseField(n.Text)
	// A comment right behind a whole type is just that.
	if (err != nil || field.Doc != "") && r.checkCutShort(n) && err != nil {
		return nil
	}
	if err != nil {
		r.report(inside(n, err.Offset), "bad_type", "%s", err.Message).Hint = err.Hint
	}
	return field
}
