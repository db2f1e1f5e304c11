package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

func writerName(t *shape.Type) string { return "write" + t.GoName + "JSON" }

func writerParams(valueType jen.Code) *jen.Statement {
	return jen.Params(jen.Id("e").Op("*").Add(wire("Encoder")), jen.Id("v").Add(valueType))
}

func encoder(method string, args ...jen.Code) *jen.Statement {
	return selector("e", method).Call(args...)
}

func (g *generator) declareObjectEncoder(f *jen.File, t *shape.Type) {
	body := []jen.Code{jen.If(jen.Op("!").Add(encoder("Begin"))).Block(jen.Return())}
	value := "_"
	for _, field := range t.Fields {
		if key := encoder("Key", text(field.Key)); isTag(t, field) {
			body = append(body, g.write(field.Type, key, literal(field.Type, field.Type.Values[0])))
		} else {
			body, value = append(body, g.writeField(field, key)), "v"
		}
	}
	if t.Further != nil {
		body, value = append(body, wire("PutEntries").Call(jen.Id("e"), selector("v", "Extra"), g.writer(t.Further.Elem))), "v"
	}
	if t.Unknown == shape.Keep {
		body, value = append(body, encoder("Extra", selector("v", "Extra"))), "v"
	}
	f.Line()
	f.Func().Id(writerName(t)).Params(jen.Id("e").Op("*").Add(wire("Encoder")), jen.Id(value).Id(t.GoName)).
		Block(append(body, encoder("End"))...)
}

// writeField returns the statement that writes a field of v to the encoder e, unless it is absent.
func (g *generator) writeField(field *shape.Field, e *jen.Statement) *jen.Statement {
	x := selector("v", field.GoName)
	if field.Optional {
		return jen.If(x.Clone().Dot("Present")).Block(g.write(heldType(field), e, x.Clone().Dot("Value")))
	}
	return g.write(field.Type, e, x)
}

// write returns the statement that writes x, a t, to the encoder e.
func (g *generator) write(t *shape.Type, e, x *jen.Statement) *jen.Statement {
	switch {
	case isPointer(t):
		return wire("PutNullable").Call(e, x, g.valueWriter(t.Resolve()))
	case t.AdmitsNull() && isCollection(t):
		return wire("PutOrNull").Call(e, x.Clone().Op("==").Nil(), x, g.valueWriter(t.Resolve()))
	case hasOwnFunctions(t.Resolve()):
		return g.valueWriter(t.Resolve()).Call(e, x)
	}
	return g.writeInPlace(t.Resolve(), e, x)
}

// writer returns the function that writes a t.
func (g *generator) writer(t *shape.Type) *jen.Statement {
	if heldAs(t) == shape.Any || !t.AdmitsNull() {
		return g.valueWriter(t.Resolve())
	}
	return jen.Func().Add(writerParams(goType(t))).Block(g.write(t, jen.Id("e"), jen.Id("v")))
}

var putFunctions = map[shape.Form]string{
	shape.String: "PutString", shape.Timestamp: "PutString", shape.Enum: "PutString", shape.Int: "PutInt",
	shape.Number: "PutNumber", shape.Bool: "PutBool", shape.Any: "PutRaw", shape.List: "PutList", shape.Map: "PutMap",
}

// valueWriter is writer for the values other than null.
func (g *generator) valueWriter(t *shape.Type) *jen.Statement {
	body := func() jen.Code { return g.writeInPlace(t, jen.Id("e"), jen.Id("v")) }
	switch {
	case isStruct(t):
		return jen.Id(writerName(t))
	case isCollection(t) && hasOwnFunctions(t):
		return g.helper(writerName(t), func(name string) jen.Code {
			return jen.Func().Id(name).Add(writerParams(jen.Id(t.GoName))).Block(body())
		})
	case isCollection(t) || t.Form == shape.Version:
		return jen.Func().Add(writerParams(valueType(t))).Block(body())
	}
	return wire(putFunctions[heldAs(t)])
}

func (g *generator) writeInPlace(t *shape.Type, e, x *jen.Statement) *jen.Statement {
	put := wire(putFunctions[heldAs(t)])
	switch {
	case t.Key != nil:
		return wire("PutKeyedMap").Call(e, x, g.writer(t.Elem))
	case isCollection(t):
		return put.Call(e, x, g.writer(t.Elem))
	case t.Form == shape.Version:
		return put.Call(e, jen.Qual("cmp", "Or").Call(x, jen.Id("ContractVersion")))
	}
	return put.Call(e, x)
}
