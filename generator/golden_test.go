package generator_test

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/spec"
)

var update = flag.Bool("update", false, "refresh the golden files and the bundled contracts")

// committedSpecs loads each spec whose output is committed beside it.
func committedSpecs(t *testing.T) []*spec.Spec {
	golden, _ := filepath.Glob("../testdata/golden/*/envgen.yaml")
	bundled, _ := filepath.Glob("../gen/*/envgen.yaml")
	bundled = append(bundled, "../examples/sdk/triage/envgen.yaml")
	var specs []*spec.Spec
	for _, path := range append(golden, bundled...) {
		if !strings.HasPrefix(filepath.Base(filepath.Dir(path)), "bad-") {
			s, err := spec.Load(path)
			must(t, err)
			specs = append(specs, s)
		}
	}
	return specs
}

func TestCommittedOutput(t *testing.T) {
	specs := committedSpecs(t)
	// Only output that compiles and works may become the expectation.
	holdInAgreement(t, withKnownWidths(t, specs))
	if t.Failed() {
		return
	}
	for _, s := range specs {
		output, err := generator.Generate(s, generator.Options{})
		must(t, err)
		if *update {
			_, err := output.Write(t.Context())
			must(t, err)
		}
		changes, err := output.Check()
		must(t, err)
		for _, change := range changes {
			path := filepath.Join(output.Dir, change.Path)
			committed, _ := os.ReadFile(path)
			t.Errorf("%s is %s; run with -update if this is meant:\n%s", path, change.State, cmp.Diff(string(committed), string(output.Files[change.Path])))
		}
	}
}

// withKnownWidths puts int8 in the place of a type whose width the interpreter learns only from a
// compiled package.
func withKnownWidths(t *testing.T, specs []*spec.Spec) []*spec.Spec {
	const narrow = "github.com/envgen/envgen/testdata/golden/mapping/ids.Level"
	edited := make([]*spec.Spec, len(specs))
	for i, s := range specs {
		var err error
		edited[i], err = s.Edited(bytes.ReplaceAll(s.Source, []byte(narrow), []byte("int8")))
		must(t, err)
	}
	return edited
}

// TestGoFiles holds the output's names to the list that the clash check and diff rely on.
func TestGoFiles(t *testing.T) {
	for _, s := range committedSpecs(t) {
		output, err := generator.Generate(s, generator.Options{})
		must(t, err)
		listed := goname.List(s.Contract)
		for name, source := range output.Files {
			if !strings.HasSuffix(name, ".gen.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, source, 0)
			must(t, err)
			for _, declared := range exportedNames(file) {
				if !slices.ContainsFunc(listed, func(n goname.Name) bool { return n.Name == declared }) {
					t.Errorf("%s declares %s, which goname does not list", s.Name, declared)
				}
			}
		}
	}
}

func exportedNames(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			names = append(names, node.Name.Name)
		case *ast.TypeSpec:
			names = append(names, node.Name.Name)
		case *ast.ValueSpec:
			names = append(names, node.Names[0].Name)
		}
		return true
	})
	return slices.DeleteFunc(names, func(name string) bool { return !token.IsExported(name) })
}

// gofmt rewrites some text in a doc comment, and a package with releases has a test file of its own.
func TestRareOutputIsFormatted(t *testing.T) {
	released, err := spec.Load("../internal/testing/project/testdata/frozen/v1/envgen.yaml")
	must(t, err)
	specs := []*spec.Spec{released}
	for _, doc := range []string{
		"``quoted'' and ''' and ```json and `````", "# Title", "- a\n- b", "1. first\n\n\tcode", "[a]: https://example.com",
		"+build linux", "go:generate x", "A Heading\n\nText", "*/ /* // ` \" \\", "a" + strings.Repeat(" [b]: https://example.com/''", 30),
	} {
		s, err := spec.Parse("envgen.yaml", fmt.Appendf(nil, `{envgen: 1, contract: c, version: 1.0.0, doc: %[1]q,
			kinds: {k: {doc: %[1]q, fields: {a: {type: E, doc: %[1]q, deprecated: %[1]q}, e: {fields: {}}}}},
			types: {E: {doc: %[1]q, enum: {x: %[1]q}}}}`, doc))
		must(t, err)
		specs = append(specs, s)
	}
	for _, s := range specs {
		output, err := generator.Generate(s, generator.Options{Out: t.TempDir()})
		must(t, err)
		holdToGofmt(t, output)
	}
}

// A long file is made in parts, and here only the last one needs the package math.
func TestLongFilesAreWhole(t *testing.T) {
	source := "envgen: 1\ncontract: long\nversion: 1.0.0\nkinds:\n  first:\n    fields:\n"
	for i := range 70 {
		source += fmt.Sprintf("      a%d: enum(x, y)\n", i)
	}
	s, err := spec.Parse("envgen.yaml", []byte(source+"  last:\n    fields:\n      a: enum(x, y)\n      b: string[1..]\n"))
	must(t, err)
	const document = `{"a":"y","b":["c"]}`
	if got := runGenerated(t, []*spec.Spec{s}, []trial{{Package: "p0", Kind: "last", Text: document}}); got[0].Decoded != document {
		t.Errorf("got %+v", got)
	}
}
