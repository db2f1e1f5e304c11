package envelope

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// editable returns a copy of the kind for WithFields, Expect and WithChoices to change.
func (k *Kind[T]) editable() *shape.Kind {
	kind := *k.load().Kind
	kind.Example = kind.Example.Clone()
	return &kind
}

func (k *Kind[T]) edited(kind *shape.Kind) *Kind[T] {
	extended := *k
	extended.extended = true
	extended.schema = ""
	extended.load = lazily(func() *shape.Kind { return kind })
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
