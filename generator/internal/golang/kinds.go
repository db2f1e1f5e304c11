package golang

import (
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/generator/internal/description"
	"github.com/envgen/envgen/internal/judging/builtin"
)

// declareKinds writes the package's entry points.
func (g *generator) declareKinds(f *jen.File) {
	c := g.Contract
	if !g.HasDoc {
		for _, line := range wrap(fmt.Sprintf("Package %s reads and writes the envelopes of the contract %q. %s", g.Name, c.Name, c.Doc)) {
			f.PackageComment("// " + line)
		}
	}
	f.Add(comment("If this does not compile, the envgen module in go.mod is older than the envgen that wrote this file. Upgrade it.")).
		Const().Id("_").Op("=").Add(envelope("SupportsGeneratedCodeV2"))
	if revision := builtin.Revision(c); revision > 1 {
		f.Line()
		f.Add(comment("If this does not compile, the envgen module in go.mod lacks a gate or an option that this contract uses. Upgrade it.")).
			Const().Id("_").Op("=").Qual(shapePath, "GatesRevision"+strconv.Itoa(revision))
	}
	f.Line()
	f.Add(comment("The contract that this package was generated from.")).Const().Defs(
		jen.Id("ContractName").Op("=").Add(text(c.Name)),
		jen.Line().Id("ContractVersion").Op("=").Add(text(c.Version)),
	)
	var all, cases []jen.Code
	for _, kind := range c.Kinds {
		name, value := kind.Type.Ref, kind.Type.Ref+"Kind"
		result := jen.Params(jen.Op("*").Id(name), jen.Error())
		f.Line()
		f.Add(comment(name+"Kind is the kind "+strconv.Quote(kind.Name)+", with its schema, prompt, gates and corrections.")).
			Var().Id(value).Op("=").Add(envelope("NewKind")).Call(text(kind.Name), jen.Id(codecOf(kind.Type.Resolve())), jen.Id("schemaOf"+name))
		f.Line()
		f.Add(comment("Parse" + name + " finds the envelope in an agent's reply, repairs harmless slips and validates it.")).
			Func().Id("Parse" + name).Params(jen.Id("reply").String()).Add(result).
			Block(jen.Return(selector(value, "Parse").Call(jen.Id("reply"))))
		f.Line()
		f.Add(comment("Decode" + name + " reads one JSON document exactly as the schema says.")).
			Func().Id("Decode" + name).Params(jen.Id("data").Index().Byte()).Add(result).
			Block(jen.Return(selector(value, "Decode").Call(jen.Id("data"))))
		untyped := selector(value, "Untyped").Call()
		all = append(all, untyped)
		cases = append(cases, jen.Case(text(kind.Name)).Block(jen.Return(untyped, jen.True())))
	}
	anyKind := jen.Op("*").Add(envelope("AnyKind"))
	f.Line()
	f.Add(comment("Kinds lists the contract's kinds in spec order.")).
		Func().Id("Kinds").Params().Index().Add(anyKind).Block(jen.Return(composite(jen.Index().Add(anyKind), all...)))
	f.Line()
	f.Add(comment("KindByName finds a kind by its name in the spec.")).
		Func().Id("KindByName").Params(jen.Id("name").String()).Params(anyKind, jen.Bool()).
		Block(jen.Switch(jen.Id("name")).Block(cases...), jen.Return(jen.Nil(), jen.False()))
}

// declareDescription writes the contract as the runtime reads it, and the schemas.
func (g *generator) declareDescription(f *jen.File) error {
	contract, err := description.Of(g.Contract)
	if err != nil {
		return err
	}
	f.Add(comment("contractDescription is what the runtime's interpreter reads, for all that the fast path leaves to it.")).
		Var().Id("contractDescription").Op("=").Add(envelope("Describe")).Call(rawString(contract))
	for _, kind := range g.Contract.Kinds {
		schema, err := g.Schema(kind)
		if err != nil {
			return err
		}
		f.Line()
		f.Const().Id("schemaOf" + kind.Type.Ref).Op("=").Add(jsonText(schema))
	}
	return nil
}
