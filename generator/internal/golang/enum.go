package golang

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

func declareEnum(f *jen.File, t *shape.Type) {
	var constants []entry
	var all []jen.Code
	constantOf := map[string]jen.Code{}
	for _, m := range t.Members {
		doc := m.Doc
		if doc != "" && !startsWithName(doc, m.GoName) {
			doc = m.GoName + " means: " + doc
		}
		constants = append(constants, entry{jen.Id(m.GoName).Id(t.GoName).Op("=").Add(text(m.Value)), []string{doc}})
		constantOf[m.Value] = jen.Id(m.GoName)
		all = append(all, constantOf[m.Value])
	}
	f.Line()
	f.Add(comment("The members of " + t.GoName + ".")).Const().Defs(grouped(constants)...)

	declareList(f, t, t.GoName+"Values", "every member", all)
	declareMembership(f, t, "IsValid", "is a member", all)
	for _, group := range t.Groups {
		var members []jen.Code
		for _, value := range group.Members {
			members = append(members, constantOf[value])
		}
		declareList(f, t, t.GoName+group.GoName+"Values", "the group "+strconv.Quote(group.Name), members)
		declareMembership(f, t, "Is"+group.GoName, "is in the group "+strconv.Quote(group.Name), members)
	}
	declareLookup(f, t, "Doc", "what the member means", func(m *shape.Member) string { return m.Doc })
	declareLookup(f, t, "Action", "what to do about the member", func(m *shape.Member) string { return m.Action })
}

func enumMethod(t *shape.Type, name, doc string) *jen.Statement {
	return jen.Line().Add(comment(name + " " + doc + ".")).Func().Params(jen.Id("v").Id(t.GoName)).Id(name).Params()
}

func declareList(f *jen.File, t *shape.Type, name, what string, members []jen.Code) {
	f.Line()
	f.Add(comment(name + " lists " + what + ".")).Func().Id(name).Params().Index().Id(t.GoName).
		Block(jen.Return(composite(jen.Index().Id(t.GoName), members...)))
}

func declareMembership(f *jen.File, t *shape.Type, name, what string, members []jen.Code) {
	body := []jen.Code{jen.Return(jen.False())}
	if len(members) > 0 {
		body = []jen.Code{jen.Switch(jen.Id("v")).Block(jen.Case(wrapped(members)...).Block(jen.Return(jen.True()))), body[0]}
	}
	f.Add(enumMethod(t, name, "reports whether v "+what).Bool().Block(body...))
}

func declareLookup(f *jen.File, t *shape.Type, name, what string, textOf func(*shape.Member) string) {
	var cases []jen.Code
	for _, m := range t.Members {
		if textOf(m) != "" {
			cases = append(cases, jen.Case(jen.Id(m.GoName)).Block(jen.Return(text(textOf(m)))))
		}
	}
	method := enumMethod(t, name, "returns "+what+`, or "" if the spec does not say`).String()
	if cases == nil {
		f.Add(method.Block(jen.Return(jen.Lit(""))))
		return
	}
	f.Add(method.Block(jen.Switch(jen.Id("v")).Block(cases...), jen.Return(jen.Lit(""))))
}

// wrapped gives each item of a case its own line, so that a new one moves no other.
func wrapped(items []jen.Code) []jen.Code {
	broken := make([]jen.Code, len(items))
	for i, item := range items {
		if broken[i] = item; i > 0 {
			broken[i] = jen.Line().Add(item)
		}
	}
	return broken
}
