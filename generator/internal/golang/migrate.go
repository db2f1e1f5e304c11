package golang

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/generator/internal/description"
	"github.com/envgen/envgen/internal/release"
)

// declareMigrations writes the MigrateK functions.
func (g *generator) declareMigrations(f *jen.File) {
	fields := []jen.Code{jen.Id("Current").Op(":").Func().Params().Op("*").Qual(shapePath, "Contract").
		Block(jen.Return(selector("contractDescription", "Contract").Call()))}
	earlier := ""
	if g.Past.History != nil {
		earlier = g.Past.History.Earlier
	}
	if earlier != "" {
		fields = append(fields, jen.Id("Earlier").Op(":").Id("earlierVersions"))
	}
	f.Add(comment("ContractHistory migrates stored envelopes of any kind. Its Stream method takes JSON Lines.")).
		Var().Id("ContractHistory").Op("=").Op("&").Add(composite(jen.Qual(migratePath, "History"), fields...))
	for _, kind := range g.Contract.Kinds {
		name := kind.Type.Ref
		f.Line()
		f.Add(comment("Migrate"+name+" reads one JSON document that this version or a released one wrote. One without a stamp needs migrate.From.")).
			Func().Id("Migrate"+name).
			Params(jen.Id("data").Index().Byte(), jen.Id("opts").Op("...").Qual(migratePath, "Option")).
			Params(jen.Op("*").Id(name), jen.Error()).
			Block(jen.Return(jen.Qual(migratePath, "Typed").Call(jen.Id("ContractHistory"), jen.Id(name+"Kind"), jen.Id("data"), jen.Id("opts..."))))
	}
	if earlier != "" {
		f.Line()
		f.Add(comment("earlierVersions holds the last release before each break, and the steps that lead on from it.")).
			Const().Id("earlierVersions").Op("=").Add(rawString(description.Lay(earlier)))
	}
}

func declareFixtureTest(f *jen.File, fixtures []release.Fixture) {
	stored := func(s release.Stored) jen.Code {
		return jen.Id("stored").Values(text(s.Kind), text(s.Version), jsonText(strings.TrimSpace(s.JSON)))
	}
	var cases []jen.Code
	for _, fixture := range fixtures {
		cases = append(cases, onLines("{", "}", text(fixture.Name), stored(fixture.Old), stored(fixture.New)))
	}
	fixture := jen.Struct(jen.Id("name").String(), jen.Line().List(jen.Id("old"), jen.Id("migrated")).Id("stored"))
	t := jen.Id("t").Op("*").Qual("testing", "T")
	fatalIfErr := jen.If(jen.Err().Op("!=").Nil()).Block(selector("t", "Fatal").Call(jen.Err()))
	current := func(field string) jen.Code { return jen.Id("current").Call(jen.Id("t"), selector("fixture", field)) }
	f.Add(comment("TestReleasedMigrations holds the migrations to the fixtures of each major release: the old document and the migrated one must come to the same.")).
		Func().Id("TestReleasedMigrations").Params(t).Block(
		jen.Type().Id("stored").Struct(jen.List(jen.Id("kind"), jen.Id("version"), jen.Id("text")).String()),
		jen.Id("current").Op(":=").Func().Params(t, jen.Id("s").Id("stored")).Op("*").Qual(jsontreePath, "Value").Block(
			jen.List(jen.Id("data"), jen.Err()).Op(":=").Id("ContractHistory").Dot("Document").Call(
				selector("s", "kind"), jen.Index().Byte().Call(selector("s", "text")), jen.Qual(migratePath, "From").Call(selector("s", "version"))),
			fatalIfErr,
			jen.List(jen.Id("document"), jen.Err()).Op(":=").Qual(jsontreePath, "Parse").Call(jen.String().Call(jen.Id("data"))),
			fatalIfErr,
			jen.Return(jen.Id("document")),
		),
		jen.Id("fixtures").Op(":=").Add(composite(jen.Index().Add(fixture), cases...)),
		jen.For(jen.List(jen.Id("_"), jen.Id("fixture")).Op(":=").Range().Id("fixtures")).Block(
			selector("t", "Run").Call(selector("fixture", "name"), jen.Func().Params(t).Block(
				jen.List(jen.Id("got"), jen.Id("want")).Op(":=").List(current("old"), current("migrated")),
				jen.If(jen.Op("!").Qual(jsontreePath, "Equal").Call(jen.Id("got"), jen.Id("want"))).Block(
					selector("t", "Errorf").Call(jen.Lit("the migration has changed since it was released\n got: %s\nwant: %s"), jen.Id("got"), jen.Id("want")),
				),
			)),
		),
	)
}
