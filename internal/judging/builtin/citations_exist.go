package builtin

import (
	"context"

	"github.com/envgen/envgen/internal/judging/citation"
	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

var citationsExist = gate.Definition{
	Name: "citations_exist", Revision: 2,
	Doc: "Each cited file exists, and has the cited line and the quote.",
	Options: []gate.Option{
		{
			Name: "path", Type: gate.Field, Holds: gate.Strings, Required: true, Distinguishes: true,
			Doc: "The field that names the file, such as findings[].file. Its value may read a.go:12 or a.go:12-20.",
		},
		{Name: "line", Type: gate.Field, Holds: lineNumber, Distinguishes: true, Doc: "The field with the line, such as findings[].line."},
		{Name: "quote", Type: gate.Field, Holds: gate.String, Distinguishes: true, Doc: "The field with text from the file, such as findings[].quote."},
	},
	Validate: func(c gate.Config) error { return citedFields(c).Validate() },
	Describe: func(c gate.Config, code func(string) string) string {
		text := "Each file in " + code(c.Path("path").String()) + " exists and has the cited line"
		if quote := c.Path("quote"); quote != nil {
			text += ", and " + code(quote.String()) + " is copied from it word for word"
		}
		return text + "."
	},
	Advice: "Open each file again, and copy its path from the top of the worktree, the line's number and the text, with nothing left out. " +
		"Drop a finding that the file does not bear out.",
	Run: func(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
		return citation.Check(ctx, in.Turn, citedFields(in.Config).Select(in.Kind.Type, in.Document))
	},
}

var lineNumber = gate.FieldType{Name: "a number or a string", Suits: func(t *shape.Type) bool {
	return t.Admits(jsontree.Number) || t.Admits(jsontree.String)
}}

func citedFields(c gate.Config) citation.Fields {
	return citation.Fields{Path: c.Path("path"), Line: c.Path("line"), Quote: c.Path("quote")}
}
