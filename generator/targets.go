package generator

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/envgen/envgen/generator/internal/golang"
	"github.com/envgen/envgen/generator/internal/markdown"
	"github.com/envgen/envgen/generator/internal/python"
	"github.com/envgen/envgen/generator/internal/typescript"
	"github.com/envgen/envgen/internal/gocode/godir"
	"github.com/envgen/envgen/internal/gocode/gopkg"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/schema"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

type target struct {
	// folder is where the files go unless the spec says otherwise.
	folder string
	// owns has the globs below the folder in which a marked file that was not generated is stale.
	owns        []string
	comesWithGo bool
	// generate returns files by their paths below the folder.
	generate func(j *job, settings spec.Target, folder string) (map[string][]byte, error)
}

var targetOrder = []string{"go", "schema", "prompt", "docs", "ts", "python"}

var targets = map[string]target{
	"go":     {".", []string{"*.go"}, true, (*job).goPackage},
	"schema": {"schema", []string{"*.schema.json", "*/*.schema.json", "*/" + listingName}, true, (*job).schemas},
	"prompt": {"prompt", []string{"*.md", "system/*.md"}, true, (*job).prompts},
	// Several contracts may share a folder of docs, so another page there is never stale.
	"docs":   {"docs", nil, false, fromSpec(markdown.Generate)},
	"ts":     {"ts", []string{"schema/*.schema.json", "runtime/*.*", "runtime/*/*.*"}, false, fromSpec(typescript.Generate)},
	"python": {"python", []string{"src/*/*.*", "src/*/runtime/*.py", "src/*/schema/*.schema.json"}, false, fromSpec(python.Generate)},
}

// fromSpec adapts a target that needs nothing but the spec.
func fromSpec(generate func(*spec.Spec, spec.Target) (map[string][]byte, error)) func(*job, spec.Target, string) (map[string][]byte, error) {
	return func(j *job, settings spec.Target, _ string) (map[string][]byte, error) {
		return generate(j.spec, settings)
	}
}

// job is one call of Generate.
type job struct {
	spec *spec.Spec
	dir  string
	// warnings come from the schema target alone, so they need no lock.
	warnings []string
}

func (j *job) goPackage(settings spec.Target, folder string) (map[string][]byte, error) {
	dir := filepath.Join(j.dir, folder)
	existing := godir.Read(dir, j.spec.Name)
	name := cmp.Or(settings.Package, existing.Name)
	past, err := release.ReadPast(j.spec)
	if err != nil {
		return nil, err
	}
	importPath := godir.ImportPath(dir)
	return golang.Generate(golang.Package{
		Name: name, Path: importPath, HasDoc: existing.HasDoc, HandWritten: gopkg.Declared(dir, name),
		Contract: j.spec.Contract, Past: past, Imports: goImports(j.spec, importPath),
	})
}

func (j *job) schemas(settings spec.Target, _ string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, kind := range j.spec.Kinds {
		text, err := Schema(kind, "", "")
		if err != nil {
			return nil, err
		}
		name := kind.Name + ".schema.json"
		files[name] = text
		for _, dialect := range settings.Dialects {
			if dialect == schema.Draft2020 {
				continue
			}
			text, err := Schema(kind, dialect, "")
			if err != nil {
				j.leaveOut(kind, dialect, err)
				continue
			}
			files[path.Join(dialect, name)] = text
			if !schema.Marked(dialect) {
				listing := path.Join(dialect, listingName)
				files[listing] = appendToListing(files[listing], name)
			}
		}
	}
	return files, nil
}

// leaveOut warns of each reason, a line of the error, for which a dialect cannot express a kind.
func (j *job) leaveOut(kind *shape.Kind, dialect string, reasons error) {
	for reason := range strings.SplitSeq(reasons.Error(), "\n") {
		j.warnings = append(j.warnings, fmt.Sprintf("%s (%s/%s.schema.json is left out)", reason, dialect, kind.Name))
	}
}

func (j *job) prompts(spec.Target, string) (map[string][]byte, error) {
	const header = "<!-- " + mark + " -->\n"
	files := map[string][]byte{}
	for _, kind := range j.spec.Kinds {
		loaded := envelope.FromShape(kind, "")
		files[kind.Name+".md"] = []byte(header + loaded.Prompt())
		if snippet := loaded.SystemPrompt(); snippet != "" {
			files["system/snippet.md"] = []byte(header + snippet)
		}
	}
	return files, nil
}
