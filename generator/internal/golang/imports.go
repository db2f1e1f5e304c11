package golang

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Import is the Go package of another contract. Its types become aliases, so that values pass between
// the two packages as they are. Their readers and writers are still this package's own.
type Import struct {
	Path string
	// Types are among the contract's. Each Go name is the other package's behind Prefix.
	Types  []*shape.Type
	Prefix string
}

// declareAliases names the imported types, and the members of imported enums.
func (g *generator) declareAliases(f *jen.File) {
	for _, im := range g.Imports {
		original := func(name string) jen.Code { return jen.Qual(im.Path, strings.TrimPrefix(name, im.Prefix)) }
		for _, t := range im.Types {
			f.Line()
			f.Add(comment(t.GoName + " is declared in " + im.Path + ".")).Type().Id(t.GoName).Op("=").Add(original(t.GoName))
			if t.Form != shape.Enum {
				continue
			}
			var members []jen.Code
			for _, m := range t.Members {
				members = append(members, jen.Id(m.GoName).Op("=").Add(original(m.GoName)))
			}
			f.Line()
			f.Add(comment("The members of " + t.GoName + ".")).Const().Defs(members...)
		}
	}
}
