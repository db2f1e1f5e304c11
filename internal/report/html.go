package report

import (
	"html/template"
	"io"

	"github.com/envgen/envgen/internal/terminal"
	"github.com/envgen/envgen/runtime/trace"
	"github.com/envgen/envgen/templates"
)

// HTML writes the report as one page that has no script and loads nothing.
func HTML(w io.Writer, log *trace.Log) error {
	page, err := template.New("report").Funcs(template.FuncMap{
		// Control and direction characters are spelled out, as in a terminal.
		"text":  terminal.Block,
		"style": func() template.CSS { return template.CSS(templates.ReportStyle) },
	}).Parse(templates.ReportPage)
	if err != nil {
		return err
	}
	return page.Execute(w, newRunView(log))
}
