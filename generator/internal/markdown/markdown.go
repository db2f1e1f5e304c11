// Package markdown is the docs target: a contract as one page for people to read.
package markdown

import (
	"bytes"
	"fmt"
	"text/template"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/templates"
)

// Generate returns the page, named after the contract.
func Generate(s *spec.Spec, _ spec.Target) (map[string][]byte, error) {
	layout, err := template.New("page").Funcs(template.FuncMap{
		"text": text, "code": code, "withoutTag": withoutTag, "codes": codes, "word": word, "visible": visible,
		"gateRows": gateRows, "suiteCommand": suiteCommand,
		"readOnly": func(kind *shape.Kind) bool { return kind.Writes != nil && len(kind.Writes) == 0 },
	}).Parse(templates.ContractPage)
	var out bytes.Buffer
	if err == nil {
		err = layout.Execute(&out, newPage(s.Contract))
	}
	if err != nil {
		return nil, fmt.Errorf("writing the docs of %s: %w", s.Name, err)
	}
	return map[string][]byte{s.Name + ".md": out.Bytes()}, nil
}
