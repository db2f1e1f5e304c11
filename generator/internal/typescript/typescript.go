// Package typescript is the ts target: a contract as an npm package with no dependencies and no
// build step. The package carries a port of the Go interpreter, and the same description to run it on.
package typescript

import (
	"bytes"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"text/template"

	"github.com/envgen/envgen/generator/internal/description"
	"github.com/envgen/envgen/runtime/envelope/schema"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/templates"
)

// Generate returns the package's files.
func Generate(s *spec.Spec, target spec.Target) (map[string][]byte, error) {
	name, err := packageName(s.Name, target.Package)
	if err != nil {
		return nil, err
	}
	described, err := description.WithoutGoTypes(s.Contract)
	if err != nil {
		return nil, err
	}
	exports, err := exportsOf(s.Contract)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, kind := range s.Kinds {
		if files["schema/"+kind.Name+".schema.json"], err = schema.For(kind, schema.Options{}); err != nil {
			return nil, err
		}
	}
	if err := addRuntime(files); err != nil {
		return nil, err
	}
	return files, render(files, templateData{exports, schema.Mark, name, described, s.ListingOf(target)})
}

type templateData struct {
	*exports
	Mark, Name, Description string
	Listing                 spec.Listing
}

var npmName = regexp.MustCompile(`^(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*$`)

func packageName(contract, chosen string) (string, error) {
	const longest = 214
	name := chosen
	if name == "" {
		name = strings.ToLower(contract)
	}
	if !npmName.MatchString(name) || len(name) > longest {
		return "", fmt.Errorf(`npm does not take the package name %q; set one in the spec, such as targets: {ts: {package: "@acme/contract"}}`, name)
	}
	return name, nil
}

func addRuntime(files map[string][]byte) error {
	return fs.WalkDir(templates.TypeScript, "ts/runtime", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := templates.TypeScript.ReadFile(path)
		files[strings.TrimPrefix(path, "ts/")] = append([]byte("// "+schema.Mark+"\n\n"), source...)
		return err
	})
}

func render(files map[string][]byte, data templateData) error {
	layouts, err := template.New("").Funcs(template.FuncMap{
		"quote": quote, "quoteAll": quoteAll, "quoteLines": quoteLines, "declaration": declaration,
		"comment": func(doc string) string { return comment("", doc) },
	}).ParseFS(templates.TypeScript, "ts/*.tmpl")
	if err != nil {
		return err
	}
	for _, layout := range layouts.Templates() {
		var out bytes.Buffer
		if err := layout.Execute(&out, data); err != nil {
			return err
		}
		files[strings.TrimSuffix(layout.Name(), ".tmpl")] = out.Bytes()
	}
	return nil
}
