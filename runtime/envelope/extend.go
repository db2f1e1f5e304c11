package envelope

import (
	"cmp"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// editable returns copies of the kind and its schema for WithFields and Expect to change. The
// schema is nil if the kind has none.
func (k *Kind[T]) editable() (*shape.Kind, *Document) {
	kind := *k.load().Kind
	kind.Example = kind.Example.Clone()
	schema, _ := (&jsontree.Reader{MaxDepth: unlimited.maxDepth}).ReadAll(k.schema)
	return &kind, schema
}

func (k *Kind[T]) edited(kind *shape.Kind, schema *Document) *Kind[T] {
	extended := *k
	extended.extended, extended.load = true, lazily(func() *shape.Kind { return kind })
	if schema != nil {
		extended.schema = schema.Indent() + "\n"
	}
	return &extended
}

// extendObjects returns a copy of a kind's type with its object, or each of its members, edited.
func extendObjects(t *shape.Type, edit func(object *shape.Type)) *shape.Type {
	root := *t.Resolve()
	if root.Form == shape.Object {
		root.Fields = slices.Clip(root.Fields)
		edit(&root)
	}
	root.Members = slices.Clone(root.Members)
	for i, m := range root.Members {
		member := *m
		member.Type = extendObjects(m.Type, edit)
		root.Members[i] = &member
	}
	return shape.RefTo(&root)
}

// schemaObjects is Type.Objects for a kind's schema.
func schemaObjects(schema *Document) []*Document {
	switch members := cmp.Or(schema.Get("oneOf"), schema.Get("anyOf")); {
	case members != nil:
		return members.Items
	case schema != nil:
		return []*Document{schema}
	}
	return nil
}

// child returns the value of a key, which it adds if need be.
func child(object *Document, key string, jsonType jsontree.Type) *Document {
	if object.Get(key) == nil {
		object.Set(key, &Document{Type: jsonType})
	}
	return object.Get(key)
}

func pair(key string, value *Document) *Document {
	return jsontree.NewObject(jsontree.Member{Key: key, Value: value})
}
