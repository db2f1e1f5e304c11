package golang

import (
	"fmt"
	"go/types"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Misfit says why a type of the user's program cannot be the go_type of t, or returns "". It can if Go
// converts between it and t's usual type. self is the import path of the generated package.
func Misfit(own types.Type, t *shape.Type, self string) string {
	resolved := t.Resolve()
	m := matcher{self}
	switch underlying := own.Underlying().(type) {
	case *types.Basic:
		return goname.Misfit(underlying.Name(), resolved)
	case *types.Slice, *types.Map:
		if isCollection(t) && m.sameParts(underlying, resolved) {
			return ""
		}
		if isCollection(t) {
			return fmt.Sprintf("is a %s, and the spec gives %#v", underlying, literalType(resolved))
		}
	case *types.Struct:
		if resolved.Form == shape.Object {
			return m.structMisfit(underlying, resolved)
		}
	}
	return "cannot hold " + goname.FormPhrase(t)
}

type matcher struct{ self string }

func (m matcher) structMisfit(own *types.Struct, t *shape.Type) string {
	fields := t.OwnFields()
	if t.Unknown == shape.Keep || t.Further != nil {
		return "has no place for keys beyond the fields"
	}
	if own.NumFields() != len(fields) {
		return fmt.Sprintf("has %d fields, and the spec gives %d", own.NumFields(), len(fields))
	}
	for i, f := range fields {
		field := own.Field(i)
		if field.Name() != f.GoName || field.Embedded() || isWrapped(f) || !m.same(field.Type(), heldType(f)) {
			return fmt.Sprintf("has the field %s %s where the spec gives %s %#v", field.Name(), field.Type(), f.GoName, fieldType(f))
		}
	}
	return ""
}

// same reports whether own is the Go type that holds t.
func (m matcher) same(own types.Type, t *shape.Type) bool {
	own = types.Unalias(own)
	pointer, isOwnPointer := own.(*types.Pointer)
	if isOwnPointer != isPointer(t) {
		return false
	}
	if isOwnPointer {
		own = types.Unalias(pointer.Elem())
	}
	name := types.TypeString(own, nil)
	if basic, ok := own.(*types.Basic); ok {
		name = types.Typ[basic.Kind()].Name() // byte is uint8.
	}
	switch resolved := t.Resolve(); {
	case t.ChosenGoType() == "any":
		return types.Identical(own, types.Universe.Lookup("any").Type())
	case t.ChosenGoType() != "":
		return name == t.ChosenGoType() || own.String() == t.ChosenGoType()
	case hasOwnFunctions(resolved):
		// The type is invalid as long as the package has not been generated.
		return name == m.self+"."+resolved.GoName || own == types.Typ[types.Invalid]
	case isCollection(t):
		return m.sameParts(own, resolved)
	case heldAs(t) == shape.Any:
		return name == "encoding/json.RawMessage"
	case heldAs(t) == shape.Timestamp:
		return name == envelopePath+".Timestamp"
	}
	return name == usualNames[heldAs(t)]
}

func (m matcher) sameParts(own types.Type, t *shape.Type) bool {
	switch own := own.(type) {
	case *types.Slice:
		return t.Form == shape.List && m.same(own.Elem(), t.Elem)
	case *types.Map:
		return t.Form == shape.Map && m.same(own.Key(), keyType(t)) && m.same(own.Elem(), t.Elem)
	}
	return false
}
