// Package golang writes a contract as a Go package. Declarations are built with jennifer and laid out
// by go/format.
package golang

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

const (
	envelopePath = "github.com/envgen/envgen/runtime/envelope"
	wirePath     = envelopePath + "/wire"
	migratePath  = envelopePath + "/migrate"
	jsontreePath = envelopePath + "/jsontree"
	shapePath    = envelopePath + "/shape"
)

// Package says what to write.
type Package struct {
	Name string
	// Path is the package's import path, if it is known.
	Path string
	// HasDoc is set if a hand-written file has the package's doc comment.
	HasDoc bool
	// HandWritten has the names that the package's other files declare, with methods as Type.Method.
	HandWritten map[string]bool
	Contract    *shape.Contract
	Past        release.Past
	Imports     []Import
}

// Generate returns the package's files by name.
func Generate(pkg Package) (map[string][]byte, error) {
	g := &generator{Package: pkg, kinds: map[*shape.Type]*shape.Kind{}}
	for _, kind := range pkg.Contract.Kinds {
		g.kinds[kind.Type.Resolve()] = kind
	}
	g.aliases = g.nameImports(g.foreignPaths())
	g.imported = map[*shape.Type]bool{}
	for _, im := range pkg.Imports {
		for _, t := range im.Types {
			g.imported[t] = true
		}
	}
	g.ruled = findRuledFields(pkg.Contract)
	g.claimed = claimedFields(pkg.Contract)
	g.offered = map[string]any{}
	for _, name := range goname.List(pkg.Contract) {
		if name.Helper && !pkg.HandWritten[name.String()] {
			g.offered[name.String()] = name.Node
		}
	}
	out := &output{newFile: g.newFile, parts: map[string][]*[]byte{}}
	out.group.SetLimit(runtime.GOMAXPROCS(0))
	out.addFallible("description.gen.go", g.declareDescription)
	out.add("kinds.gen.go", g.declareContract)
	for kinds := range slices.Chunk(pkg.Contract.Kinds, typesPerPart) {
		out.add("kinds.gen.go", func(f *jen.File) { g.declareKinds(f, kinds) })
	}
	out.add("kinds.gen.go", g.declareKindList)
	out.add("migrate.gen.go", g.declareMigrations)
	if len(pkg.Past.Fixtures) > 0 {
		out.add("migrate.gen_test.go", func(f *jen.File) { declareFixtureTest(f, pkg.Past.Fixtures) })
	}
	if len(pkg.Imports) > 0 {
		out.add("imports.gen.go", g.declareAliases)
	}
	roles := g.roles()
	for types := range slices.Chunk(pkg.Contract.Types, typesPerPart) {
		own := slices.DeleteFunc(slices.Clone(types), func(t *shape.Type) bool { return g.imported[t] })
		out.add("types.gen.go", func(f *jen.File) { g.declareTypes(f, own, roles) })
		out.add("codec.gen.go", func(f *jen.File) { g.declareCodecs(f, types) })
	}
	// The helpers are known only once all the other parts are.
	if err := out.group.Wait(); err != nil {
		return nil, err
	}
	out.add("codec.gen.go", g.declareHelpers)
	return out.files()
}

type generator struct {
	Package
	kinds map[*shape.Type]*shape.Kind
	// imported holds the types that another package declares.
	imported map[*shape.Type]bool
	ruled    ruledFields
	claimed  map[*shape.Field]bool
	// aliases names the imported packages by their paths.
	aliases map[string]string
	// offered has the exported helpers whose names are free, such as SampleBuild and Step.Reason, each
	// with the kind, the member or the field that it is for.
	offered map[string]any
	// helpers holds the private variables and functions that expressions turned out to need, as a
	// jen.Code for each name.
	helpers sync.Map
}

// helper returns the name of a helper, and declares it the first time.
func (g *generator) helper(name string, declare func(name string) jen.Code) *jen.Statement {
	// The name is taken first, because the helper of a recursive type asks for itself.
	if _, taken := g.helpers.LoadOrStore(name, nil); !taken {
		g.helpers.Store(name, declare(name))
	}
	return jen.Id(name)
}

// declareHelpers sorts the helpers by name, so that none moves when another field starts to use it.
func (g *generator) declareHelpers(f *jen.File) {
	declared := map[string]jen.Code{}
	for name, code := range g.helpers.Range {
		declared[name.(string)] = code.(jen.Code)
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		f.Line()
		f.Add(declared[name])
	}
}

// nameFor names a helper after its content. A counter would rename the later helpers whenever the
// spec gained one.
func nameFor(prefix, content string) string {
	sum := sha256.Sum256([]byte(content))
	return fmt.Sprintf("%s%X", prefix, sum[:6])
}

func wire(name string) *jen.Statement     { return jen.Qual(wirePath, name) }
func envelope(name string) *jen.Statement { return jen.Qual(envelopePath, name) }

// selector returns x.name as one token, which jennifer builds and renders faster than three.
func selector(x, name string) *jen.Statement { return jen.Id(x + "." + name) }

// onLines lays out a list with one item a line.
func onLines(opener, closer string, items ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: opener, Close: closer, Separator: ",", Multi: len(items) > 0}, items...)
}

// composite returns a literal of the type with one item a line.
func composite(of jen.Code, items ...jen.Code) *jen.Statement {
	return jen.Add(of, onLines("{", "}", items...))
}

// entry is one field of a struct, or one constant of a group.
type entry struct {
	code jen.Code
	// doc has the paragraphs of its comment, any of which may be empty.
	doc []string
}

// grouped lays out entries as people do: an empty line sets off each one that has a comment.
func grouped(entries []entry) []jen.Code {
	lines := make([]jen.Code, len(entries))
	afterComment := false
	for i, e := range entries {
		line := comment(e.doc...)
		hasComment := len(*line) > 0
		lines[i] = line.Add(e.code)
		if i > 0 && (hasComment || afterComment) {
			lines[i] = jen.Line().Add(line)
		}
		afterComment = hasComment
	}
	return lines
}
