package schema

import (
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// equalsOneOf returns the condition that a value of type t is one of the values, once its defaults
// are filled in and its ignored keys dropped.
func equalsOneOf(t *shape.Type, values ...*jsontree.Value) *jsonschema.Schema {
	var asWritten shape.Values
	var ways []*jsonschema.Schema
	for _, want := range values {
		if want.Type >= jsontree.Array && changesWhenRead(t) {
			ways = append(ways, equalsInParts(t.Resolve(), want))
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

func equalsInParts(t *shape.Type, want *jsontree.Value) *jsonschema.Schema {
	switch {
	case !t.Admits(want.Type):
		return never
	case t.Form == shape.Either:
		return equalsOneOf(t.Option(want.Type), want)
	case t.Form == shape.Union:
		if tag := want.Get(t.Tag); tag != nil && t.Member(tag.Text) != nil {
			return equalsObject(t.Member(tag.Text).Type.Resolve(), want)
		}
		return never
	case t.Form == shape.List:
		length := uint64(len(want.Items))
		s := &jsonschema.Schema{Type: "array", MinItems: &length, MaxItems: &length}
		for _, item := range want.Items {
			s.PrefixItems = append(s.PrefixItems, equalsOneOf(t.Elem, item))
		}
		return s
	}
	return equalsObject(t, want)
}

// equalsObject takes a Map as an object without fields.
func equalsObject(t *shape.Type, want *jsontree.Value) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
	for _, f := range t.Fields {
		if want.Get(f.Key) == nil && !f.Optional {
			return never
		}
		s.Properties.Set(f.Key, never)
	}
	open := t.Form == shape.Map || t.Unknown == shape.Keep
	for _, m := range want.Members {
		f := t.Field(m.Key)
		switch {
		case f != nil:
			s.Properties.Set(m.Key, equalsOneOf(f.Type, m.Value))
		case !open:
			return never
		case t.Form == shape.Map:
			s.Properties.Set(m.Key, equalsOneOf(t.Elem, m.Value))
		default:
			s.Properties.Set(m.Key, oneOfValues(shape.Values{m.Value}))
		}
		if f == nil || !jsontree.Equal(f.Default, m.Value) {
			s.Required = append(s.Required, m.Key)
		}
	}
	if open {
		s.AdditionalProperties = never
	}
	return s
}
