// Package python is the python target: a contract as an installable project of pydantic 2 models.
// The models give Decode's verdicts. Replies go to the envgen program, with a copy of the spec.
package python

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/envgen/envgen/internal/contract/pkgname"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/schema"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/templates"
)

// project is what the templates are filled with.
type project struct {
	Mark, Contract, Version, Description string
	// Project and ProjectVersion are for installers, and Package is the name to import.
	Project, ProjectVersion, Package string
	// Summary is as much of Description as PyPI takes.
	Summary, License, Repository string
	SpecFile                     string
	Kinds                        []kindExport
	Exports                      []moduleExports
}

type kindExport struct {
	Name, Type, Value, Decode, Parse string
	Prompt, SystemPrompt, OldestRead string
	// CountKeys and ClaimsSuccess are expressions for functions.
	CountKeys, ClaimsSuccess string
}

type moduleExports struct {
	Module string
	Names  []string
}

// Generate returns the project's files.
func Generate(s *spec.Spec, target spec.Target) (map[string][]byte, error) {
	name, err := pkgname.Python(s.Name, target.Package)
	if err != nil {
		return nil, err
	}
	p := &project{
		Mark: schema.Mark, Contract: s.Name, Version: s.Version, Package: name,
		Project: strings.Trim(strings.ReplaceAll(name, "_", "-"), "-"), ProjectVersion: pkgname.PythonVersion(s.Version),
		SpecFile: "contract.yaml",
	}
	p.describe(s.ListingOf(target))
	if strings.EqualFold(filepath.Ext(s.Path), ".json") && len(s.Files) == 1 {
		p.SpecFile = "contract.json"
	}
	models := newModule(s.Contract)
	p.addKinds(s.Contract, models)
	if err := errors.Join(models.clashes...); err != nil {
		return nil, err
	}

	root := "src/" + name + "/"
	files := map[string][]byte{
		root + "models.py": models.source(),
		root + "py.typed":  []byte("# " + schema.Mark + "\n"),
		root + p.SpecFile:  s.Bundle(),
		// JSON has no comments, so this listing carries the mark for the copy of the spec.
		root + "generated.txt": []byte("# " + schema.Mark + "\n" + p.SpecFile + "\n"),
	}
	for _, kind := range s.Kinds {
		if files[root+"schema/"+kind.Name+".schema.json"], err = schema.For(kind, schema.Options{}); err != nil {
			return nil, err
		}
	}
	return files, errors.Join(addRuntime(files, root), p.render(files, root))
}

func (p *project) describe(listing spec.Listing) {
	const longestSummary = 500
	p.Description = cmp.Or(listing.Description, "The envelopes of the contract "+p.Contract+".")
	p.Summary = jsontree.Clip(p.Description, longestSummary)
	p.Repository = listing.Repository
	p.License = listing.License
	if p.License == "UNLICENSED" {
		p.License = "LicenseRef-Proprietary" // The word is npm's own.
	}
}

// addKinds describes the kinds, and then lists what the package exports.
func (p *project) addKinds(contract *shape.Contract, models *module) {
	names := []string{"CONTRACT_NAME", "CONTRACT_VERSION", "KINDS"}
	stems := kindStems(contract)
	for _, kind := range contract.Kinds {
		root := kind.Type.Target
		owner := "the kind " + kind.Name
		texts := envelope.FromShape(kind, "")
		stem := stems[kind]
		export := kindExport{
			Name: kind.Name, Type: className(root), Prompt: texts.Prompt(), SystemPrompt: texts.SystemPrompt(),
			Value: models.claim(kindValue(stem), owner), Decode: models.claim("decode_"+stem, owner),
			Parse:     models.claim("parse_"+stem, owner),
			CountKeys: keyCounterOf(root), ClaimsSuccess: "lambda _: True", OldestRead: contract.OldestRead(kind.Type),
		}
		if kind.SelfReport != nil {
			export.ClaimsSuccess = "models." + models.addSelfReport(kind)
		}
		p.Kinds = append(p.Kinds, export)
		names = append(names, export.Value, export.Decode, export.Parse)
	}
	p.Exports = []moduleExports{{"kinds", names}, {"models", models.exported}}

	// A type of the contract wins over a class of the runtime, which stays in its own module.
	classes := moduleExports{Module: "runtime"}
	for _, name := range []string{"Kind", "Problem", "ProgramError", "Refusal"} {
		if models.owners[name] == "" {
			classes.Names = append(classes.Names, name)
		}
	}
	if classes.Names != nil {
		p.Exports = append(p.Exports, classes)
	}
}

func addRuntime(files map[string][]byte, root string) error {
	paths, _ := fs.Glob(templates.Python, "python/runtime/*.py") // The pattern is well-formed.
	for _, file := range paths {
		source, err := templates.Python.ReadFile(file)
		if err != nil {
			return err
		}
		files[root+"runtime/"+path.Base(file)] = append([]byte("# "+schema.Mark+"\n# fmt: off\n"), source...)
	}
	return nil
}

func (p *project) render(files map[string][]byte, root string) error {
	layouts, err := template.New("").Funcs(template.FuncMap{
		"quote": quote, "tomlString": tomlString,
		"lines":     func(text string) string { return quoteLines("    ", text) },
		"docstring": func(text string) string { return docstring("", text) },
	}).ParseFS(templates.Python, "python/*.tmpl")
	if err != nil {
		return err
	}
	for layout, name := range map[string]string{
		"pyproject.toml.tmpl": "pyproject.toml", "init.py.tmpl": root + "__init__.py", "kinds.py.tmpl": root + "kinds.py",
	} {
		var out bytes.Buffer
		if err := layouts.ExecuteTemplate(&out, layout, p); err != nil {
			return err
		}
		files[name] = out.Bytes()
	}
	return nil
}
