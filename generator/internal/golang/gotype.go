package golang

import (
	"cmp"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// heldAs returns the form whose Go type holds t's values. It is Any for raw JSON.
func heldAs(t *shape.Type) shape.Form {
	switch t = t.Resolve(); t.Form {
	case shape.Either:
		return shape.Any
	case shape.Version:
		return shape.String
	case shape.Const:
		form := shape.Form("")
		for _, v := range t.Values {
			switch own := formOf(v); {
			case v.Type == jsontree.Null:
			case form == "" || form == own:
				form = own
			default:
				return shape.Any
			}
		}
		if form == "" {
			return shape.Any
		}
		return form
	}
	return t.Form
}

func formOf(v *jsontree.Value) shape.Form {
	if _, whole := v.Int(); whole {
		return shape.Int
	}
	switch v.Type {
	case jsontree.String:
		return shape.String
	case jsontree.Bool:
		return shape.Bool
	}
	return shape.Any
}

func isCollection(t *shape.Type) bool { return heldAs(t) == shape.List || heldAs(t) == shape.Map }

func isStruct(t *shape.Type) bool {
	form := heldAs(t)
	return form == shape.Object || form == shape.Union || form == shape.Tuple
}

// isPointer reports whether null is held as a nil pointer. Lists, maps and raw JSON have a nil of their own.
func isPointer(t *shape.Type) bool {
	return t.AdmitsNull() && !isCollection(t) && heldAs(t) != shape.Any
}

// heldType returns the type as a field holds it. An optional struct is behind a pointer, so that it
// may contain itself.
func heldType(f *shape.Field) *shape.Type {
	if f.Optional && isStruct(f.Type) && !f.Type.AdmitsNull() {
		pointer := *f.Type
		pointer.Nullable = true
		return &pointer
	}
	return f.Type
}

func fieldType(f *shape.Field) *jen.Statement {
	if f.Optional {
		return envelope("Optional").Types(withoutAliases(heldType(f)))
	}
	return goType(f.Type)
}

// withoutAliases is goType for a type argument, where Go's type checker panics on an alias that leads
// back to the struct being declared.
func withoutAliases(t *shape.Type) *jen.Statement {
	switch resolved := t.Resolve(); {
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
func keyType(t *shape.Type) *shape.Type { return cmp.Or(t.Key, &shape.Type{Form: shape.String}) }

// literal returns v as a constant of t's Go type, or nil if there is no such constant.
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

// isTag reports the field of a union's member that the union's struct stands for.
func isTag(object *shape.Type, f *shape.Field) bool {
	return object.Tag != "" && f == object.Fields[0]
}
