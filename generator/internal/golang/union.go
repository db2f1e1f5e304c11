package golang

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A union is a struct with a pointer for each member.

func unionFields(t *shape.Type) []jen.Code {
	var fields []jen.Code
	for _, m := range t.Members {
		fields = append(fields, comment(m.Doc).Id(m.GoName).Op("*").Id(m.Type.Ref))
	}
	return fields
}

// memberRole says what a member's struct is, for its doc comment.
func memberRole(union *shape.Type, m *shape.Member) string {
	value := strconv.Quote(m.Value)
	switch {
	case union.Tag == "":
		return "the member " + value + " of " + union.GoName
	case union.TagType != "":
		value = m.Value
	}
	return fmt.Sprintf("the %s whose %s is %s", union.GoName, jsontree.PathKey(union.Tag), value)
}

func declareTag(f *jen.File, t *shape.Type) {
	var cases []jen.Code
	for _, m := range t.Members {
		cases = append(cases, jen.Case(selector("v", m.GoName).Op("!=").Nil()).Block(jen.Return(text(m.Value))))
	}
	what := strconv.Quote(t.Tag)
	if t.Tag == "" {
		what = "name"
	} else if t.TagType != "" {
		what = "text of the " + what
	}
	f.Line()
	f.Add(comment("Tag returns the "+what+` of the member that is set, or "".`)).
		Func().Params(jen.Id("v").Op("*").Id(t.GoName)).Id("Tag").Params().String().
		Block(jen.Switch().Block(cases...), jen.Return(jen.Lit("")))
}

func (g *generator) declareUnionDecoder(f *jen.File, t *shape.Type) {
	var cases []jen.Code
	choices := []jen.Code{text(t.Tag)}
	for _, m := range t.Members {
		cases = append(cases, jen.Case(text(m.Value)).Block(selector("v", m.GoName).Op("=").New(g.read(m.Type))))
		choices = append(choices, wire("Member").Call(text(m.Value), layoutOf(m.Type.Resolve())))
	}
	cases = append(cases, jen.Default().Block(decoder("GiveUp")))
	member := decoder("Tag", text(t.Tag))
	if slices.ContainsFunc(t.Members, func(m *shape.Member) bool { return !m.NeedsTag() }) {
		f.Line()
		f.Var().Id("membersOf"+t.GoName).Op("=").Add(wire("NewUnion"), onLines("(", ")", choices...))
		member = decoder("Member", jen.Id("membersOf"+t.GoName))
	}
	g.declareReader(f, t, []jen.Code{jen.Switch(member).Block(cases...)})
}

func declareUnionEncoder(f *jen.File, t *shape.Type) {
	var set, cases []jen.Code
	for _, m := range t.Members {
		member := selector("v", m.GoName)
		set = append(set, member.Clone().Op("!=").Nil())
		cases = append(cases, jen.Case(member.Clone().Op("!=").Nil()).
			Block(jen.Id(writerName(m.Type.Resolve())).Call(jen.Id("e"), jen.Op("*").Add(member))))
	}
	f.Line()
	f.Func().Id(writerName(t)).Add(writerParams(jen.Id(t.GoName))).Block(
		jen.If(jen.Op("!").Id("e").Dot("OneMember").Add(onLines("(", ")", set...))).Block(jen.Return()),
		jen.Switch().Block(cases...),
	)
}
