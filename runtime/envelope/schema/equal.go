package schema

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// equalsOneOf returns the condition that a value of type t is one of the values, once its defaults
// are filled in and its ignored keys dropped.
func (b *builder) equalsOneOf(t *shape.Type, values ...*jsontree.Value) *node {
	var asWritten shape.Values
	var ways []*node
	for _, want := range values {
		if want.Type >= jsontree.Array && changesWhenRead(t) {
			ways = append(ways, b.equalsInParts(t.Resolve(), want))
		} else {
			asWritten = append(asWritten, want)
		}
	}
	return anyOf(append(ways, oneOfValues(asWritten))...)
}

func changesWhenRead(t *shape.Type) (changes bool) {
	t.Walk(func(part *shape.Type) {
		changes = changes || part.Form == shape.Object && part.Unknown == shape.Ignore ||
			slices.ContainsFunc(part.Fields, func(f *shape.Field) bool { return f.Default != nil })
	})
	return changes
}

func (b *builder) equalsInParts(t *shape.Type, want *jsontree.Value) *node {
	switch {
	case !t.Admits(want.Type):
		return never
	case t.Form == shape.Either:
		return b.equalsOneOf(t.Option(want.Type), want)
	case t.Form == shape.Union:
		var ways []*node
		for _, m := range t.Candidates(want) {
			way := b.equalsObject(m.Type.Resolve(), want)
			if !m.NeedsTag() && way != never {
				way = allOf(b.readAs(t, slices.Index(t.Members, m)), way)
			}
			ways = append(ways, way)
		}
		return anyOf(ways...)
	case t.Form == shape.List || t.Form == shape.Tuple:
		length := uint64(len(want.Items))
		s := &node{Type: "array", MinItems: &length, MaxItems: &length}
		for i, item := range want.Items {
			if t.ItemType(i) == nil {
				return never
			}
			s.PrefixItems = append(s.PrefixItems, b.equalsOneOf(t.ItemType(i), item))
		}
		return s
	}
	return b.equalsObject(t, want)
}

// equalsObject takes a Map as an object without fields.
func (b *builder) equalsObject(t *shape.Type, want *jsontree.Value) *node {
	s := &node{Type: "object", Properties: new(properties)}
	for _, f := range t.Fields {
		if want.Get(f.Key) == nil && !f.Optional {
			return never
		}
		s.Properties.set(f.Key, never)
	}
	open := t.Form == shape.Map || t.Unknown == shape.Keep || t.Further != nil
	for _, m := range want.Members {
		f := t.Field(m.Key)
		switch {
		case f != nil:
			s.Properties.set(m.Key, b.equalsOneOf(f.Type, m.Value))
		case t.ValueType(m.Key) != nil:
			s.Properties.set(m.Key, b.equalsOneOf(t.ValueType(m.Key), m.Value))
		case t.Unknown != shape.Keep:
			return never
		default:
			s.Properties.set(m.Key, oneOfValues(shape.Values{m.Value}))
		}
		if f == nil || !jsontree.Equal(f.Default, m.Value) {
			s.Required = append(s.Required, m.Key)
		}
	}
	switch {
	case t.Further != nil && t.Further.Key != nil && t.Unknown == shape.Ignore:
		// Only a key that fits the pattern is kept, so only such a key must be one of those wanted.
		wanted := make(shape.Values, len(want.Members))
		for i, m := range want.Members {
			wanted[i] = jsontree.NewString(m.Key)
		}
		s.PropertyNames = anyOf(oneOfValues(wanted), not(b.keys(t.Further.Key)))
	case open:
		s.AdditionalProperties = never
	}
	return s
}
