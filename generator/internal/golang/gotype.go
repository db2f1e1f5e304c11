package golang

import (
	"cmp"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func heldAs(t *shape.Type) shape.Form { return goname.HeldAs(t) }

func isCollection(t *shape.Type) bool { return heldAs(t) == shape.List || heldAs(t) == shape.Map }

func isStruct(t *shape.Type) bool {
	form := heldAs(t)
	return form == shape.Object || form == shape.Union || form == shape.Tuple
}

// isPointer reports whether null is held as a nil pointer. Lists, maps and raw JSON have a nil of their own.
func isPointer(t *shape.Type) bool {
	return t.AdmitsNull() && !isCollection(t) && heldAs(t) != shape.Any
}

// withoutAliases is goType for a type argument, where Go's type checker panics on an alias that leads
// back to the struct being declared.
func withoutAliases(t *shape.Type) *jen.Statement {
	switch resolved := t.Resolve(); {
	case t.ChosenGoType() != "":
	case hasOwnFunctions(resolved) && isPointer(t):
		return jen.Op("*").Id(resolved.GoName)
	case hasOwnFunctions(resolved):
		return jen.Id(resolved.GoName)
	case t.Form == shape.List:
		return jen.Index().Add(withoutAliases(t.Elem))
	case t.Form == shape.Map:
		return jen.Map(goType(keyType(t))).Add(withoutAliases(t.Elem))
	}
	return goType(t)
}

// goType spells t as the spec does, with its named types.
func goType(t *shape.Type) *jen.Statement {
	switch {
	case t.ChosenGoType() != "" && isPointer(t):
		return jen.Op("*").Add(chosenType(t))
	case t.ChosenGoType() != "":
		return chosenType(t)
	case t.Form == shape.Ref && isPointer(t) && !isPointer(t.Target):
		return jen.Op("*").Id(t.Ref)
	case t.Form == shape.Ref:
		return jen.Id(t.Ref)
	case isPointer(t):
		return jen.Op("*").Add(literalType(t))
	}
	return literalType(t)
}

// valueType is the Go type of t's values other than null.
func valueType(t *shape.Type) *jen.Statement {
	if t.ChosenGoType() != "" {
		return chosenType(t)
	}
	return usualType(t)
}

// usualType is valueType as it would be without a go_type on t.
func usualType(t *shape.Type) *jen.Statement {
	if t = t.Resolve(); hasOwnFunctions(t) {
		return jen.Id(t.GoName)
	}
	return literalType(t)
}

// hasOwnFunctions reports a type that Go defines, and does not merely give another name.
func hasOwnFunctions(t *shape.Type) bool {
	return t.GoName != "" && t.Form != shape.Ref && (isStruct(t) || isCollection(t) || t.Form == shape.Enum)
}

func literalType(t *shape.Type) *jen.Statement {
	switch heldAs(t) {
	case shape.String:
		return jen.String()
	case shape.Int:
		return jen.Int64()
	case shape.Number:
		return jen.Float64()
	case shape.Bool:
		return jen.Bool()
	case shape.Timestamp:
		return envelope("Timestamp")
	case shape.List:
		return jen.Index().Add(goType(t.Elem))
	case shape.Map:
		return jen.Map(goType(keyType(t))).Add(goType(t.Elem))
	}
	return jen.Qual("encoding/json", "RawMessage")
}

// keyType returns the type of a map's keys.
func keyType(t *shape.Type) *shape.Type {
	return cmp.Or(t.Key, &shape.Type{Form: shape.String, GoType: t.KeyGoType})
}

// hasTypedKeys reports a map whose keys are more than any Go string.
func hasTypedKeys(t *shape.Type) bool { return t.Key != nil || t.KeyGoType != "" }

// literal returns v as a constant of t's usual Go type, or nil if there is no such constant.
func literal(t *shape.Type, v *jsontree.Value) *jen.Statement {
	n, whole := v.Int()
	f, number := v.Float()
	switch form := heldAs(t); {
	case form == shape.Enum && v.Is(jsontree.String):
		if m := t.Resolve().Member(v.Text); m != nil {
			return jen.Id(m.GoName)
		}
	case (form == shape.String || form == shape.Timestamp) && v.Is(jsontree.String):
		return text(v.Text)
	case form == shape.Bool && v.Is(jsontree.Bool):
		return jen.Id(v.Text)
	case form == shape.Int && whole:
		return intLiteral(n)
	case form == shape.Number && number:
		return floatLiteral(f)
	}
	return nil
}

// constantOf is literal for a place of t's chosen Go type.
func constantOf(t *shape.Type, v *jsontree.Value) *jen.Statement {
	switch c := conversionOf(t); {
	case c == moment || c == isoDuration:
		return nil
	case c == underlying && heldAs(t) == shape.Enum && v.Is(jsontree.String):
		return text(v.Text)
	}
	return literal(t, v)
}

// isTag reports the field of a union's member that the union's struct stands for.
func isTag(object *shape.Type, f *shape.Field) bool {
	return object.Tag != "" && f == object.Fields[0]
}
