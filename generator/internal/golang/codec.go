package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// declareCodecs writes each struct's JSON methods and fast path.
func (g *generator) declareCodecs(f *jen.File, types []*shape.Type) {
	for _, t := range types {
		switch t.Form {
		case shape.Object:
			g.declareJSONMethods(f, t)
			g.declareObjectDecoder(f, t)
			g.declareObjectEncoder(f, t)
		case shape.Union:
			g.declareJSONMethods(f, t)
			g.declareUnionDecoder(f, t)
			declareUnionEncoder(f, t)
		case shape.Tuple:
			g.declareJSONMethods(f, t)
			g.declareTupleDecoder(f, t)
			g.declareTupleEncoder(f, t)
		}
	}
}

func codecOf(t *shape.Type) string { return "codecOf" + t.GoName }

func (g *generator) declareJSONMethods(f *jen.File, t *shape.Type) {
	if g.imported[t] {
		return
	}
	value, pointer := jen.Id("v").Id(t.GoName), jen.Id("v").Op("*").Id(t.GoName)
	f.Line()
	f.Add(comment("Validate reports every way in which v breaks the contract, as an *envelope.Error.")).
		Func().Params(pointer).Id("Validate").Params().Error().
		Block(jen.Return(selector(codecOf(t), "Validate").Call(jen.Id("v"))))
	f.Line()
	f.Add(comment("MarshalJSON writes v if it is valid.")).
		Func().Params(value).Id("MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()).
		Block(jen.Return(selector(codecOf(t), "Marshal").Call(jen.Op("&").Id("v"))))
	f.Line()
	f.Add(comment("UnmarshalJSON replaces v if data is valid.")).
		Func().Params(pointer).Id("UnmarshalJSON").Params(jen.Id("data").Index().Byte()).Error().
		Block(jen.Return(selector(codecOf(t), "Unmarshal").Call(jen.Id("data"), jen.Id("v"))))
	f.Line()
	f.Var().Id(codecOf(t)).Op("=").Add(composite(envelope("Codec").Types(jen.Id(t.GoName)),
		jen.List(
			jen.Id("Contract").Op(":").Id("contractDescription"),
			jen.Id("GoName").Op(":").Lit(t.GoName),
			jen.Id("Decode").Op(":").Id(readerName(t)),
			jen.Id("Encode").Op(":").Id(writerName(t)),
		)))
}
