package golang

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A tuple is a struct with a field for each item, and a slice for the items after those.

// itemFields returns a tuple's items as the fields that hold them.
func itemFields(t *shape.Type) []*shape.Field {
	required, _ := t.IntRange()
	fields := make([]*shape.Field, len(t.Items))
	for i, item := range t.Items {
		fields[i] = &shape.Field{GoName: goname.TupleItem(i), Type: item, Optional: int64(i) >= required}
	}
	return fields
}

func tupleFields(t *shape.Type) []entry {
	var fields []entry
	for _, f := range itemFields(t) {
		fields = append(fields, entry{code: jen.Id(f.GoName).Add(fieldType(f))})
	}
	if t.Elem != nil {
		doc := goname.TupleRest + " holds the items from index " + strconv.Itoa(len(t.Items)) + " on."
		fields = append(fields, entry{jen.Id(goname.TupleRest).Index().Add(goType(t.Elem)), []string{doc}})
	}
	return fields
}

func restOfTuple() *jen.Statement { return selector("v", goname.TupleRest) }

func (g *generator) declareTupleDecoder(f *jen.File, t *shape.Type) {
	var cases []jen.Code
	for i, field := range itemFields(t) {
		cases = append(cases, jen.Case(jen.Lit(i)).Block(selector("v", field.GoName).Op("=").Add(g.readField(field))))
	}
	if t.Elem != nil {
		cases = append(cases, jen.Default().Block(restOfTuple().Op("=").Append(restOfTuple(), g.read(t.Elem))))
	}
	least, most := t.IntRange()
	body := []jen.Code{
		jen.Id("t").Op(":=").Add(decoder("Tuple", intBound(least), intBound(most))),
		jen.For(selector("t", "Next").Call()).Block(jen.Switch(selector("t", "Index")).Block(cases...)),
	}
	if t.Unique {
		body = append(body, through("Interpreted", jen.Id("v")))
	}
	g.declareReader(f, t, body)
}

func (g *generator) declareTupleEncoder(f *jen.File, t *shape.Type) {
	var present, items []jen.Code
	for _, field := range itemFields(t) {
		if field.Optional {
			present = append(present, selector("v", field.GoName).Dot("Present"))
		}
		items = append(items, g.writeField(field, encoder("Item")))
	}
	if t.Elem != nil {
		present = append(present, jen.Len(restOfTuple()).Op(">").Lit(0))
		items = append(items, wire("PutItems").Call(jen.Id("e"), restOfTuple(), g.writer(t.Elem)))
	}
	body := append([]jen.Code{jen.If(jen.Op("!").Add(encoder("BeginTuple", present...))).Block(jen.Return())}, items...)
	f.Line()
	f.Func().Id(writerName(t)).Add(writerParams(jen.Id(t.GoName))).Block(append(body, encoder("EndTuple"))...)
}
