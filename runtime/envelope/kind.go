package envelope

import (
	"sync"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Kind is one kind of envelope, read into values of type T. It never changes, and is safe for
// concurrent use.
type Kind[T any] struct {
	definition
	// codec is empty for an AnyKind.
	codec Codec[T]
}

// Document is an envelope that has no Go type of its own.
type Document = jsontree.Value

// AnyKind is a Kind that reads into a Document.
type AnyKind = Kind[Document]

// definition is the part of a Kind that does not depend on its Go type.
type definition struct {
	name string
	// schema is empty if it is to be made from the shape.
	schema string
	// load is lazy, so that a program pays only for the kinds that it uses.
	load func() *loaded
	// extended is set once custom fields, expected values or choices have made the generated decoder out of date.
	extended   bool
	custom     []CustomField
	correction func(refusal *Error, shape string) string
}

type loaded struct {
	*shape.Kind
	placeholders map[string]bool
}

func lazily(kind func() *shape.Kind) func() *loaded {
	return sync.OnceValue(func() *loaded {
		l := &loaded{Kind: kind(), placeholders: map[string]bool{}}
		l.Type.Walk(func(t *shape.Type) {
			for _, f := range t.Fields {
				eachString(f.Type, func(text *shape.Type) { l.placeholders[f.Placeholder(text)] = true }, map[*shape.Type]bool{})
			}
		})
		return l
	})
}

// eachString visits the string types of a field: its own, and those in its lists, tuples and maps.
func eachString(t *shape.Type, visit func(*shape.Type), seen map[*shape.Type]bool) {
	if t = t.Resolve(); seen[t] {
		return
	}
	seen[t] = true
	switch t.Form {
	case shape.String:
		visit(t)
	case shape.List, shape.Tuple, shape.Map, shape.Either:
		for _, part := range t.Parts() {
			eachString(part, visit, seen)
		}
	}
}

// FromShape returns the kind of a spec that was loaded at run time. The schema is what Schema returns,
// and is made from the kind if it is empty.
func FromShape(kind *shape.Kind, schema string) *AnyKind {
	return &AnyKind{definition: definition{name: kind.Name, schema: schema, load: lazily(func() *shape.Kind { return kind })}}
}

// Name returns the kind's name in the spec.
func (k *Kind[T]) Name() string { return k.name }

// Doc returns the kind's doc.
func (k *Kind[T]) Doc() string { return k.load().Doc }

// Example returns the valid document that the prompt shows.
func (k *Kind[T]) Example() string { return k.load().Example.Indent() }

// Shape returns the kind's description, with its gates, writes and retries. It must not be changed.
func (k *Kind[T]) Shape() *shape.Kind { return k.load().Kind }

// Untyped returns the same kind without its Go type.
func (k *Kind[T]) Untyped() *AnyKind { return &AnyKind{definition: k.definition} }

// ClaimsSuccess reports whether v is valid and passes the contract's self_report test, if it has one.
func (k *Kind[T]) ClaimsSuccess(v *T) bool {
	document, err := k.Document(v)
	return err == nil && k.load().ClaimsSuccess(document)
}
