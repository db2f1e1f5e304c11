package gatespec

import (
	"fmt"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// CitationsExist declares citations_exist.
var CitationsExist = &Definition{
	Name: "citations_exist", Revision: 2,
	Doc: "Each cited file exists, and has the cited line and the quote.",
	Options: []Option{
		{
			Name: "path", In: func(g *shape.Gate) any { return &g.Path }, Type: Field, Holds: anyStrings,
			Required: true, Distinguishes: true,
			Doc: "The field that names the file, such as findings[].file. Its value may read a.go:12 or a.go:12-20.",
		},
		{
			Name: "line", In: func(g *shape.Gate) any { return &g.Line }, Type: Field, Holds: lineNumber,
			Distinguishes: true,
			Doc:           "The field with the line, such as findings[].line.",
		},
		{
			Name: "quote", In: func(g *shape.Gate) any { return &g.Quote }, Type: Field, Holds: oneString,
			Distinguishes: true,
			Doc:           "The field with text from the file, such as findings[].quote.",
		},
	},
	Validate: func(c Config) error { return c.CitedFields().validate() },
	Describe: func(c Config, code func(string) string) string {
		text := "Each file in " + code(c.Gate.Path.String()) + " exists and has the cited line"
		if c.Gate.Quote != nil {
			text += ", and " + code(c.Gate.Quote.String()) + " is copied from it word for word"
		}
		return text + "."
	},
	Advice: "Open each file again, and copy its path from the top of the worktree, the line's number and the text, " +
		"with nothing left out. Drop a finding that the file does not bear out.",
}

var lineNumber = FieldType{Name: "a number or a string", Suits: func(t *shape.Type) bool {
	return t.Admits(jsontree.Number) || t.Admits(jsontree.String)
}}

// CitedFields says where an envelope keeps the parts of its citations: the path, the line and the
// quote. The last two may be nil.
type CitedFields [3]shape.Path

// CitedFields returns the fields that citations_exist reads.
func (c Config) CitedFields() CitedFields { return CitedFields{c.Gate.Path, c.Gate.Line, c.Gate.Quote} }

// ListOf returns the part of a path up to its last list.
func ListOf(path shape.Path) shape.Path {
	for len(path) > 0 && !path[len(path)-1].Each {
		path = path[:len(path)-1]
	}
	return path
}

// Innermost returns the list that has one item for each citation.
func (f CitedFields) Innermost() shape.Path {
	var list shape.Path
	for _, path := range f {
		if len(ListOf(path)) > len(list) {
			list = ListOf(path)
		}
	}
	return list
}

// validate refuses fields in different lists, whose items could not be paired.
func (f CitedFields) validate() error {
	innermost := f.Innermost()
	for _, path := range f {
		if list := ListOf(path); !slices.Equal(list, innermost[:len(list)]) {
			return fmt.Errorf("citations_exist cannot pair %s with the items of %s; keep a citation's parts in one list",
				path, innermost)
		}
	}
	return nil
}
