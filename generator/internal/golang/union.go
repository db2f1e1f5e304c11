package golang

import (
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A union is a struct with a pointer for each member.

func unionFields(t *shape.Type) []entry {
	var fields []entry
	for _, m := range t.Members {
		fields = append(fields, entry{jen.Id(m.GoName).Op("*").Id(m.Type.Ref), []string{m.Doc}})
	}
	return fields
}

func (g *generator) declareTag(f *jen.File, t *shape.Type) {
	var constants []jen.Code
	var cases []jen.Code
	for _, m := range t.Members {
		tag := text(m.Value)
		if name := goname.TagConstant(t, m); g.offered[name] == m {
			constants = append(constants, jen.Id(name).Op("=").Add(tag))
			tag = jen.Id(name)
		}
		cases = append(cases, jen.Case(isSet(m)).Block(jen.Return(tag)))
	}
	what := strconv.Quote(t.Tag)
	if t.Tag == "" {
		what = "name"
	} else if t.TagType != "" {
		what = "text of the " + what
	}
	if constants != nil {
		f.Line()
		f.Add(comment("The values that " + t.GoName + ".Tag returns.")).Const().Defs(constants...)
	}
	f.Line()
	f.Add(comment("Tag returns the "+what+` of the member that is set. It is "" if none is, or if v is nil.`)).
		Func().Params(jen.Id("v").Op("*").Id(t.GoName)).Id("Tag").Params().String().
		Block(switchOnMember(cases), jen.Return(jen.Lit("")))
}

// declareSharedFields writes a method for each field that all members have.
func (g *generator) declareSharedFields(f *jen.File, t *shape.Type) {
	for _, field := range goname.SharedFields(t) {
		if g.offered[t.GoName+"."+field.GoName] != field {
			continue
		}
		var cases []jen.Code
		for _, m := range t.Members {
			cases = append(cases, jen.Case(isSet(m)).Block(jen.Return(selector("v", m.GoName).Dot(field.GoName))))
		}
		doc := field.GoName + " returns the " + strconv.Quote(field.Key) + " of the member that is set, or else the zero value."
		f.Line()
		f.Add(comment(doc)).Func().Params(jen.Id("v").Op("*").Id(t.GoName)).Id(field.GoName).Params().Add(fieldType(field)).
			Block(switchOnMember(cases), jen.Var().Id("zero").Add(fieldType(field)), jen.Return(jen.Id("zero")))
	}
}

func isSet(m *shape.Member) *jen.Statement { return selector("v", m.GoName).Op("!=").Nil() }

// switchOnMember takes none of the cases for a nil v.
func switchOnMember(cases []jen.Code) *jen.Statement {
	return jen.Switch().Block(append([]jen.Code{jen.Case(jen.Id("v").Op("==").Nil()).Block()}, cases...)...)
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
