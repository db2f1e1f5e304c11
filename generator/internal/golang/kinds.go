package golang

import (
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/generator/internal/description"
	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/internal/gatespec"
	runtime "github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// declareContract writes the package's comment and its constants.
func (g *generator) declareContract(f *jen.File) {
	c := g.Contract
	if !g.HasDoc {
		for _, line := range wrap(fmt.Sprintf("Package %s reads and writes the envelopes of the contract %q. %s", g.Name, c.Name, c.Doc)) {
			f.PackageComment("// " + line)
		}
	}
	f.Add(comment("If this does not compile, the envgen module in go.mod is older than the envgen that wrote this file. Upgrade it.")).
		Const().Id("_").Op("=").Add(envelope("SupportsGeneratedCodeV3"))
	if revision := gatespec.Revision(c); revision > 1 {
		f.Line()
		f.Add(comment("If this does not compile, the envgen module in go.mod lacks a gate or an option that this contract uses. Upgrade it.")).
			Const().Id("_").Op("=").Qual(shapePath, "GatesRevision"+strconv.Itoa(revision))
	}
	f.Line()
	f.Add(comment("The contract that this package was generated from.")).Const().Defs(
		jen.Id("ContractName").Op("=").Add(text(c.Name)),
		jen.Id("ContractVersion").Op("=").Add(text(c.Version)),
	)
}

func kindValue(kind *shape.Kind) string { return kind.Type.Ref + "Kind" }

// declareKinds writes the entry points of each kind.
func (g *generator) declareKinds(f *jen.File, kinds []*shape.Kind) {
	for _, kind := range kinds {
		name := kind.Type.Ref
		result := jen.Params(jen.Op("*").Id(name), jen.Error())
		f.Line()
		f.Add(comment(kindValue(kind) + " is the kind " + strconv.Quote(kind.Name) + ", with its schema, prompt, gates and corrections.")).
			Var().Id(kindValue(kind)).Op("=").Add(selector(codecOf(kind.Type.Resolve()), "Kind")).Call(text(kind.Name))
		f.Line()
		f.Add(comment("Parse" + name + " finds the envelope in an agent's reply, repairs harmless slips and validates it.")).
			Func().Id("Parse" + name).Params(jen.Id("reply").String()).Add(result).
			Block(jen.Return(selector(kindValue(kind), "Parse").Call(jen.Id("reply"))))
		f.Line()
		f.Add(comment("Decode" + name + " reads one JSON document exactly as the schema says.")).
			Func().Id("Decode" + name).Params(jen.Id("data").Index().Byte()).Add(result).
			Block(jen.Return(selector(kindValue(kind), "Decode").Call(jen.Id("data"))))
		if g.offered["Sample"+name] == kind {
			g.declareSample(f, kind)
		}
	}
}

func (g *generator) declareSample(f *jen.File, kind *shape.Kind) {
	document := sample.Success(kind)
	withDefaults, _ := runtime.CheckValue(kind.Type, document, g.Contract)
	doc := "returns a small valid envelope, for a test's fake agent."
	if kind.SelfReport != nil && kind.SelfReport.Holds(kind.Type, withDefaults) {
		doc = "returns a small valid envelope that claims success, for a test's fake agent."
	}
	name := "Sample" + kind.Type.Ref
	value := selector(codecOf(kind.Type.Resolve()), "Sample").Call(jsonText(document.Indent()))
	f.Line()
	f.Add(comment(name + " " + doc)).Func().Id(name).Params().Op("*").Id(kind.Type.Ref).Block(jen.Return(value))
}

func (g *generator) declareKindList(f *jen.File) {
	var all, cases []jen.Code
	for _, kind := range g.Contract.Kinds {
		untyped := selector(kindValue(kind), "Untyped").Call()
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

// declareDescription writes the contract as the runtime reads it.
func (g *generator) declareDescription(f *jen.File) error {
	contract, err := description.Of(g.Contract)
	if err != nil {
		return err
	}
	f.Add(comment("contractDescription is the contract as the runtime reads it, for prompts, schemas and messages.")).
		Var().Id("contractDescription").Op("=").Add(g.withNumberTypes(envelope("Describe").Call(rawString(contract))))
	return nil
}
