package report

import (
	"bytes"
	"html/template"

	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/trace"
	"github.com/envgen/envgen/templates"
)

// WriteHTML writes the report as one page that has no script and loads nothing.
func WriteHTML(name string, log *trace.Log) error {
	page, err := template.New("report").Funcs(template.FuncMap{
		// Control and direction characters are spelled out, as in a terminal.
		"text":  terminal.Block,
		"style": func() template.CSS { return template.CSS(templates.ReportStyle) },
	}).Parse(templates.ReportPage)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := page.Execute(&out, newRunView(log)); err != nil {
		return err
	}
	return atomicfile.Write(name, out.Bytes(), 0o666)
}
