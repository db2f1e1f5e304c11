package golang

import (
	"math"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func readerName(t *shape.Type) string { return "read" + t.GoName + "JSON" }

func layoutOf(t *shape.Type) *jen.Statement { return jen.Id("layoutOf" + t.GoName) }

func decoderParam() *jen.Statement { return jen.Id("d").Op("*").Add(wire("Decoder")) }

func decoder(method string, args ...jen.Code) *jen.Statement {
	return selector("d", method).Call(args...)
}

// through passes a value through one of wire's functions that take the decoder first.
func through(function string, args ...jen.Code) *jen.Statement {
	return wire(function).Call(append([]jen.Code{jen.Id("d")}, args...)...)
}

var unknownPolicies = map[shape.UnknownFields]string{
	shape.Ignore: "IgnoreUnknown", shape.Keep: "KeepUnknown", shape.Reject: "RejectUnknown",
}

func (g *generator) declareObjectDecoder(f *jen.File, t *shape.Type) {
	layout := []jen.Code{wire(unknownPolicies[t.Unknown])}
	if t.Further != nil {
		// The interpreter drops or refuses a key that does not fit, as t.Unknown says.
		layout[0] = wire("ReadFurther")
	}
	var presets, cases, afterwards []jen.Code
	for _, field := range t.Fields {
		presence := "Omissible"
		if field.Required() {
			presence = "Required"
		}
		layout = append(layout, wire(presence).Call(text(field.Key)))

		target := selector("v", field.GoName)
		read := []jen.Code{g.readField(field)}
		if !isTag(t, field) {
			read[0] = target.Clone().Op("=").Add(read[0])
			if guard := g.ruled.guard(field, target); guard != nil {
				read = append(read, guard.Comment("A rule needs the value as it was written."))
			}
		}
		cases = append(cases, jen.Case(text(field.Key)).Block(read...))
		switch value := g.value(field.Type, field.Default); {
		case value == nil || isTag(t, field):
		case isFree(field.Type, field.Default):
			presets = append(presets, target.Clone().Op("=").Add(value))
		default:
			afterwards = append(afterwards, jen.If(selector("o", "Lacks").Call(text(field.Key))).Block(target.Clone().Op("=").Add(value)))
		}
	}
	if t.Unknown == shape.Keep {
		afterwards = append(afterwards, selector("v", "Extra").Op("=").Id("o").Dot("Extra"))
	}
	var step []jen.Code
	if t.Further != nil {
		entry := through("Entry", jen.Op("&").Id("v").Dot("Extra"), g.keyReader(t.Further), g.reader(t.Further.Elem))
		step = append(step, jen.If(selector("o", "AtFurther").Call()).Block(entry, jen.Continue()))
	}
	if cases != nil {
		step = append(step, jen.Switch(selector("o", "Key").Call()).Block(cases...))
	}
	loop := selector("o", "Next").Call()
	if step != nil {
		loop = jen.For(loop).Block(step...)
	}
	f.Line()
	f.Var().Add(layoutOf(t)).Op("=").Add(wire("NewLayout"), onLines("(", ")", layout...))
	g.declareReader(f, t, slices.Concat(presets, []jen.Code{jen.Id("o").Op(":=").Add(decoder("Object", layoutOf(t))), loop}, afterwards))
}

// readField returns the expression that reads a field's value as its struct holds it.
func (g *generator) readField(field *shape.Field) *jen.Statement {
	read := g.read(field.Type)
	if heldType(field) != field.Type {
		read = pointerTo(field.Type, read)
	}
	if isWrapped(field) {
		read = envelope("Some").Call(read)
	}
	return read
}

var pointerMethods = map[shape.Form]string{shape.String: "StringPointer", shape.Int: "IntPointer", shape.Bool: "BoolPointer"}

func pointerTo(t *shape.Type, x *jen.Statement) *jen.Statement {
	if method := pointerMethods[heldAs(t)]; method != "" && conversionOf(t) == unchosen {
		return decoder(method, x)
	}
	if heldAs(t) == shape.Enum && conversionOf(t) == unchosen {
		return jen.Parens(jen.Op("*").Add(usualType(t))).Call(decoder("StringPointer", jen.String().Call(x)))
	}
	return jen.New(x)
}

// isFree reports whether Go makes a default without allocating. A decoder sets such a default before
// it reads the object, which costs less than asking afterwards whether the key was there.
func isFree(t *shape.Type, v *jsontree.Value) bool {
	return heldAs(t) == shape.List && isEmpty(v) || constantOf(t, v) != nil && !isPointer(t)
}

// declareReader writes a struct's reading function: the body, and then its rules.
func (g *generator) declareReader(f *jen.File, t *shape.Type, body []jen.Code) {
	for _, rule := range t.Rules {
		unless, given := constant(false), constant(true)
		if rule.When != nil {
			unless, given = g.test(rule.When, t, false), g.test(rule.When, t, true)
		}
		if rule.Require != nil {
			body = append(body, comment("The rule "+strconv.Quote(rule.Name)+".").Add(decoder("Require", or(unless, g.test(rule.Require, t, true)).code())))
		}
		if rule.Otherwise != nil {
			body = append(body, comment("The rule "+strconv.Quote(rule.Name)+", otherwise.").Add(decoder("Require", or(given, g.test(rule.Otherwise, t, true)).code())))
		}
	}
	f.Line()
	f.Func().Id(readerName(t)).Params(decoderParam()).Params(jen.Id("v").Id(t.GoName)).Block(append(body, jen.Return(jen.Id("v")))...)
}

// read returns the expression that reads a t.
func (g *generator) read(t *shape.Type) *jen.Statement {
	switch method := plainMethod(t); {
	case heldAs(t) == shape.Any || !t.AdmitsNull():
		return g.readValue(t)
	case isCollection(t):
		return through("OrNil", g.valueReader(t))
	case method == "String" || method == "Int" || method == "Bool":
		return decoder("Nullable" + method)
	}
	return through("Nullable", g.valueReader(t))
}

// reader returns the function that reads a t.
func (g *generator) reader(t *shape.Type) *jen.Statement {
	if heldAs(t) == shape.Any || !t.AdmitsNull() {
		return g.valueReader(t)
	}
	return jen.Func().Params(decoderParam()).Add(goType(t)).Block(jen.Return(g.read(t)))
}

// keyReader returns the function that reads one of a map's keys.
func (g *generator) keyReader(t *shape.Type) *jen.Statement {
	key := keyType(t)
	if key.Resolve().Form != shape.Int {
		return g.reader(key)
	}
	read := toChosen(key, bounded(key.Resolve(), decoder("IntKey")))
	return jen.Func().Params(decoderParam()).Add(valueType(key)).Block(jen.Return(read))
}

// valueReader is reader for the values other than null.
func (g *generator) valueReader(t *shape.Type) *jen.Statement {
	if conversionOf(t) != unchosen {
		return jen.Func().Params(decoderParam()).Add(chosenType(t)).Block(jen.Return(g.readValue(t)))
	}
	return g.usualReader(t.Resolve())
}

// usualReader is valueReader for a resolved type, as it would be without a go_type on it.
func (g *generator) usualReader(t *shape.Type) *jen.Statement {
	switch {
	case isStruct(t):
		return jen.Id(readerName(t))
	case hasOwnFunctions(t):
		return g.helper(readerName(t), func(name string) jen.Code {
			return jen.Func().Id(name).Params(decoderParam()).Id(t.GoName).Block(g.readerBody(t)...)
		})
	case usualMethod(t) != "":
		return jen.Parens(jen.Op("*").Add(wire("Decoder"))).Dot(usualMethod(t))
	}
	return jen.Func().Params(decoderParam()).Add(usualType(t)).Block(g.readerBody(t)...)
}

func (g *generator) readerBody(t *shape.Type) []jen.Code {
	if t.Form != shape.Enum {
		return []jen.Code{jen.Return(g.readInPlace(t))}
	}
	return []jen.Code{
		jen.Id("v").Op(":=").Id(t.GoName).Call(decoder("String")),
		decoder(map[bool]string{false: "Require", true: "RequireInReply"}[t.Open], selector("v", "IsValid").Call()),
		jen.Return(jen.Id("v")),
	}
}

func (g *generator) readValue(t *shape.Type) *jen.Statement {
	switch resolved := t.Resolve(); {
	case hasOwnFunctions(resolved):
		return toChosen(t, g.usualReader(resolved).Call(jen.Id("d")))
	case conversionOf(t) == moment && resolved.Pattern == nil:
		return toChosen(t, decoder("String"))
	case conversionOf(t) == moment:
		return toChosen(t, through("Matching", decoder("String"), g.pattern(resolved.Pattern)))
	default:
		return toChosen(t, g.readInPlace(resolved))
	}
}

var decoderMethods = map[shape.Form]string{
	shape.String: "String", shape.Timestamp: "String", shape.Int: "Int", shape.Number: "Number", shape.Bool: "Bool", shape.Any: "Raw",
}

// plainMethod returns the decoder's method that reads a t with nothing more to check, or "".
func plainMethod(t *shape.Type) string {
	if conversionOf(t) != unchosen {
		return ""
	}
	return usualMethod(t.Resolve())
}

func usualMethod(t *shape.Type) string {
	if t.Constrained() || t.Form == shape.Timestamp {
		return ""
	}
	return decoderMethods[t.Form]
}

// readInPlace reads a scalar, a list or a map, and passes it through each of its constraints.
func (g *generator) readInPlace(t *shape.Type) *jen.Statement {
	x := decoder(decoderMethods[heldAs(t)])
	switch {
	case hasTypedKeys(t):
		return through("KeyedMap", g.keyReader(t), g.reader(t.Elem))
	case t.Form == shape.Map:
		return through("Map", g.reader(t.Elem))
	case t.Form == shape.List && plainMethod(t.Elem) == "String" && !t.Elem.AdmitsNull():
		x = decoder("Strings")
	case t.Form == shape.List:
		x = through("List", g.reader(t.Elem))
	case t.Form == shape.Version && len(g.Contract.Outdated) > 0:
		return through("CurrentStamp", x, jen.Lit(shape.Series(g.Contract.Version)))
	case t.Form == shape.Version:
		return through("Stamp", x, jen.Id(strconv.FormatUint(g.Contract.Major(), 10)))
	case t.Form != shape.Any && heldAs(t) == shape.Any:
		return through("Interpreted", x)
	case t.Form == shape.Const:
		args := []jen.Code{x}
		for _, v := range t.Values {
			if v.Type != jsontree.Null {
				args = append(args, literal(t, v))
			}
		}
		return through("OneOf", args...)
	}
	x = bounded(t, x)
	switch {
	case t.MultipleOf != "" && t.Form == shape.Int:
		x = through("IntMultiple", x, jen.Id(string(t.MultipleOf)))
	case t.MultipleOf != "":
		x = through("NumberMultiple", x, text(string(t.MultipleOf)))
	case t.Pattern != nil:
		x = through("Matching", x, g.pattern(t.Pattern))
	case t.Unique && isComparable(t.Elem):
		x = through("Unique", x)
	case t.Unique:
		x = through("Interpreted", x)
	}
	if t.Form == shape.Timestamp {
		return envelope("Timestamp").Call(through("Timestamp", x))
	}
	return x
}

func bounded(t *shape.Type, x *jen.Statement) *jen.Statement {
	if t.Min == "" && t.Max == "" {
		return x
	}
	if t.Form == shape.Number {
		lo, hi := t.FloatRange()
		return through("Between", x, floatBound(lo), floatBound(hi))
	}
	lo, hi := t.IntRange()
	check := map[shape.Form]string{shape.Int: "Between", shape.String: "Sized", shape.List: "Counted"}[t.Form]
	return through(check, x, intBound(lo), intBound(hi))
}

func intBound(n int64) *jen.Statement {
	switch n {
	case math.MinInt64:
		return jen.Qual("math", "MinInt64")
	case math.MaxInt64:
		return jen.Qual("math", "MaxInt64")
	}
	return intLiteral(n)
}

func floatBound(f float64) *jen.Statement {
	switch f {
	case -math.MaxFloat64:
		return jen.Op("-").Qual("math", "MaxFloat64")
	case math.MaxFloat64:
		return jen.Qual("math", "MaxFloat64")
	}
	return floatLiteral(f)
}

// isComparable reports whether Go's == finds every two values that JSON calls equal.
func isComparable(t *shape.Type) bool {
	return !t.AdmitsNull() && !isCollection(t) && !isStruct(t) && heldAs(t) != shape.Any && !conversionOf(t).rewrites()
}

func (g *generator) pattern(p *shape.Pattern) *jen.Statement {
	return g.helper(nameFor("contractPattern", p.Go), func(name string) jen.Code {
		return jen.Var().Id(name).Op("=").Op("&").Add(wire("Pattern")).Values(jen.Id("Go").Op(":").Add(text(p.Go)))
	})
}
