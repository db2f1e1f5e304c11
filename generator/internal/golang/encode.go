package golang

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/internal/gocode/goname"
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
			body = append(body, g.writeField(field, key))
			value = "v"
		}
	}
	if t.Further != nil {
		put := wire("PutEntries")
		if hasIntegerKeys(t.Further) {
			put = wire("PutIntegerEntries")
		}
		body = append(body, put.Call(jen.Id("e"), selector("v", "Extra"), g.writer(t.Further.Elem)))
		value = "v"
	}
	if t.Unknown == shape.Keep {
		body = append(body, encoder("Extra", selector("v", "Extra")))
		value = "v"
	}
	f.Line()
	f.Func().Id(writerName(t)).Params(jen.Id("e").Op("*").Add(wire("Encoder")), jen.Id(value).Id(t.GoName)).
		Block(append(body, encoder("End"))...)
}

// writeField returns the statement that writes a field of v to the encoder e, unless it is absent.
func (g *generator) writeField(field *shape.Field, e *jen.Statement) *jen.Statement {
	x := selector("v", field.GoName)
	t := heldType(field)
	if !field.Optional {
		return g.write(t, e, g.orDefault(field, x))
	}
	present := jen.If(isPresent(field, x, true).code())
	switch {
	case isWrapped(field):
		return present.Block(g.write(t, e, x.Clone().Dot("Value")))
	case isPointer(t):
		return present.Block(g.writeValue(t, e, jen.Op("*").Add(x)))
	}
	return present.Block(g.writeValue(t, e, x))
}

// orDefault puts its default in the place of an enum that is empty. So a struct literal stays valid when
// the contract gains such a field.
func (g *generator) orDefault(field *shape.Field, x *jen.Statement) *jen.Statement {
	enum := field.Type.Resolve()
	if field.Default == nil || enum.Form != shape.Enum || field.Type.AdmitsNull() || enum.Member("") != nil {
		return x
	}
	// An open enum can be decoded as empty, and that must not turn into a claim of success.
	if enum.Open && g.claimed[field] {
		return x
	}
	if fallback := constantOf(field.Type, field.Default); fallback != nil {
		return jen.Qual("cmp", "Or").Call(x, fallback)
	}
	return x
}

// write returns the statement that writes x, a t, to the encoder e.
func (g *generator) write(t *shape.Type, e, x *jen.Statement) *jen.Statement {
	switch {
	case isPointer(t):
		return wire("PutNullable").Call(e, x, g.valueWriter(t))
	case t.AdmitsNull() && isCollection(t):
		return wire("PutOrNull").Call(e, x.Clone().Op("==").Nil(), x, g.valueWriter(t))
	}
	return g.writeValue(t, e, x)
}

// writeValue is write for the values other than null.
func (g *generator) writeValue(t *shape.Type, e, x *jen.Statement) *jen.Statement {
	if put := chosenWriter(t); put != nil {
		return put.Call(e, x)
	}
	if !isText(t) { // PutString takes any string type.
		x = toUsual(t, x)
	}
	if resolved := t.Resolve(); hasOwnFunctions(resolved) {
		return g.usualWriter(resolved).Call(e, x)
	}
	return g.writeInPlace(t.Resolve(), e, x)
}

// claimedFields returns the fields that a self_report reads.
func claimedFields(c *shape.Contract) map[*shape.Field]bool {
	claimed := map[*shape.Field]bool{}
	for _, kind := range c.Kinds {
		for _, leaf := range kind.SelfReport.Leaves() {
			for _, f := range slices.Concat(goname.FieldsOn(leaf.Path, kind.Type)...) {
				claimed[f] = true
			}
		}
	}
	return claimed
}

func isText(t *shape.Type) bool {
	form := heldAs(t)
	return form == shape.String || form == shape.Enum || form == shape.Timestamp
}

// writer returns the function that writes a t.
func (g *generator) writer(t *shape.Type) *jen.Statement {
	if heldAs(t) == shape.Any || !t.AdmitsNull() {
		return g.valueWriter(t)
	}
	return jen.Func().Add(writerParams(goType(t))).Block(g.write(t, jen.Id("e"), jen.Id("v")))
}

var putFunctions = map[shape.Form]string{
	shape.String: "PutString", shape.Timestamp: "PutString", shape.Enum: "PutString", shape.Int: "PutInt",
	shape.Number: "PutNumber", shape.Bool: "PutBool", shape.Any: "PutRaw", shape.List: "PutList", shape.Map: "PutMap",
}

// valueWriter is writer for the values other than null.
func (g *generator) valueWriter(t *shape.Type) *jen.Statement {
	if put := chosenWriter(t); put != nil {
		return put
	}
	if conversionOf(t) != unchosen {
		return jen.Func().Add(writerParams(chosenType(t))).Block(g.writeValue(t, jen.Id("e"), jen.Id("v")))
	}
	return g.usualWriter(t.Resolve())
}

// usualWriter is valueWriter for a resolved type, as it would be without a go_type on it.
func (g *generator) usualWriter(t *shape.Type) *jen.Statement {
	body := func() jen.Code { return g.writeInPlace(t, jen.Id("e"), jen.Id("v")) }
	switch {
	case isStruct(t):
		return jen.Id(writerName(t))
	case isCollection(t) && hasOwnFunctions(t):
		return g.helper(writerName(t), func(name string) jen.Code {
			return jen.Func().Id(name).Add(writerParams(jen.Id(t.GoName))).Block(body())
		})
	case isCollection(t) || t.Form == shape.Version:
		return jen.Func().Add(writerParams(usualType(t))).Block(body())
	}
	return wire(putFunctions[heldAs(t)])
}

func (g *generator) writeInPlace(t *shape.Type, e, x *jen.Statement) *jen.Statement {
	put := wire(putFunctions[heldAs(t)])
	switch {
	case hasIntegerKeys(t):
		return wire("PutIntegerMap").Call(e, x, g.writer(t.Elem))
	case hasTypedKeys(t):
		return wire("PutKeyedMap").Call(e, x, g.writer(t.Elem))
	case isCollection(t):
		return put.Call(e, x, g.writer(t.Elem))
	case t.Form == shape.Version:
		return put.Call(e, jen.Qual("cmp", "Or").Call(x, jen.Id("ContractVersion")))
	}
	return put.Call(e, x)
}

func hasIntegerKeys(t *shape.Type) bool { return t.Key != nil && conversionOf(t.Key) == integer }
