package diff_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

// quietEdits leave every old document valid, so that only the generated code can make them major.
var quietEdits = []edit{
	editOf(`const\(`, "const(2.5, ", "const(7, ", `const("text", `),
	editOf(`enum\(`, "enum(added, "),
	editOf(`^( +)fields:\n`, "$0$1  added?: int\n", "$0$1  added?: int[]\n", "$0$1  added: bool = true\n", "$0$1  added?: any\n",
		"${1}unknown_fields: keep\n$0", "$0$1  added?: {enum: [a, b], groups: {terminal: [a]}}\n"),
	editOf(`^( +)union:\n`, "$0$1  added: {fields: {}}\n"),
	editOf(`^types:\n`, "$0  Added: {enum: [a, b], groups: {terminal: [b]}}\n", "$0  Repair: {fields: {}}\n", "$0  Kind: {fields: {}}\n"),
	editOf(`(tuple\([^()]*?)(\??)\)`, "$1$2, bool?)", "$1$2, ...int)"),
	editOf(`\d+\.\.|\.\.\d+`, ".."),
	editOf(`^( +)type: .*\n`, "$0${1}go_optional: pointer\n", "$0${1}go_optional: zero\n", "$0${1}go_type: int32\n"),
}

// TestBelowMajorTheAPIOnlyGrows has apidiff judge the Go, with the types checked, and reads the other
// exports from the modules that run.
func TestBelowMajorTheAPIOnlyGrows(t *testing.T) {
	imports := loadImports(t)
	belowMajor, majorInCode := 0, 0
	for seed := range effort.Rounds(*seeds / 2) {
		before := spectest.Spec(t, seed)
		after := mutate(t, before, seed, quietEdits)
		report := diff.Compare(before, after, diff.Options{})
		old, current := apiOf(t, before, imports), apiOf(t, after, imports)
		var losses []string
		for _, change := range apidiff.Changes(old.golang, current.golang).Changes {
			if !change.Compatible {
				losses = append(losses, change.Message)
			}
		}
		losses = append(losses, slices.DeleteFunc(old.exports, func(name string) bool { return slices.Contains(current.exports, name) })...)
		saysGoBreaks := slices.ContainsFunc(report.Changes, func(c diff.Change) bool {
			return isInCode(c) && strings.Contains(c.Message, "Go") && !strings.Contains(c.Message, "json:")
		})
		if report.Bump < diff.Major && len(losses) > 0 || saysGoBreaks && len(losses) == 0 {
			t.Errorf("seed %d: diff says %s: %s\nthe packages lose %q\n\nbefore:\n%s\nafter:\n%s",
				seed, report.Bump, messagesOf(report, diff.Major), losses, before.Source, after.Source)
		}
		if report.Bump < diff.Major {
			belowMajor++
		} else if saysGoBreaks {
			majorInCode++
		}
	}
	t.Logf("%d pairs are below major, and %d are major for their Go", belowMajor, majorInCode)
	if belowMajor < effort.Rounds(10) || majorInCode == 0 && !testing.Short() {
		t.Error("the pairs prove too little")
	}
}

type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) {
	if i[path] == nil {
		return nil, fmt.Errorf("%s is not among the packages that the test loads", path)
	}
	return i[path], nil
}

func loadImports(t *testing.T) importer {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes}
	loaded, err := packages.Load(config, "../../runtime/envelope/...",
		"cmp", "encoding/json", "errors", "fmt", "maps", "math", "regexp", "slices", "strconv", "strings", "sync", "time", "unicode/utf8")
	if err != nil {
		t.Fatal(err)
	}
	imports := importer{}
	for _, p := range loaded {
		imports[p.PkgPath] = p.Types
	}
	return imports
}

type generatedAPI struct {
	golang *types.Package
	// exports has the names of the TypeScript and the Python package, each behind its file's name.
	exports []string
}

var exportPatterns = map[string]*regexp.Regexp{
	"index.js":    regexp.MustCompile(`export (?:const|function) ([^\s(=]+)`),
	"index.d.ts":  regexp.MustCompile(`export (?:type|interface) ([^\s{]+)`),
	"__init__.py": regexp.MustCompile(`(?m)^    ([^\s"]+),$`),
}

func apiOf(t *testing.T, s *spec.Spec, imports importer) (api generatedAPI) {
	t.Helper()
	fileSet := token.NewFileSet()
	var goFiles []*ast.File
	for _, target := range []string{"go", "ts", "python"} {
		output, err := generator.Generate(s, generator.Options{Targets: []string{target}})
		if err != nil {
			continue // A clash of names. Its exports are then missed.
		}
		for name, content := range output.Files {
			if pattern := exportPatterns[path.Base(name)]; pattern != nil && !strings.Contains(name, "runtime/") {
				for _, match := range pattern.FindAllSubmatch(content, -1) {
					api.exports = append(api.exports, name+" "+string(match[1]))
				}
			}
			if path.Ext(name) != ".go" {
				continue
			}
			file, err := parser.ParseFile(fileSet, name, content, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			goFiles = append(goFiles, file)
		}
	}
	config := types.Config{Importer: imports, IgnoreFuncBodies: true}
	var err error
	if api.golang, err = config.Check("contract", fileSet, goFiles, nil); err != nil {
		t.Fatalf("%v\n%s", err, s.Source)
	}
	return api
}
