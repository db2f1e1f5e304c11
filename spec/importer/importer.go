// Package importer writes a spec that means what a JSON Schema means. Its subpackage fromgo does the
// same for Go types.
package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec/importer/internal/pipeline"
)

// MaxBytes is the size of the largest schema that Schema reads.
const MaxBytes = 4 << 20

// Options adjusts an import. The zero value works.
type Options struct {
	// Kind names the spec's one kind, and the contract. It defaults to the schema's title in
	// snake case, or else to the file's name.
	Kind string
	// Filename goes in front of the places in errors.
	Filename string
}

// Error lists every place that is malformed, or that a spec cannot say exactly.
type Error struct{ Problems []Problem }

// Problem is one such place.
type Problem struct {
	// Place is a JSON pointer behind the file's name and a #, or for Go a file:line:column.
	Place   string
	Message string
}

// maxListed is how many problems an error's text has.
const maxListed = 100

func (e *Error) Error() string {
	lines := []string{"cannot import this exactly:"}
	for _, p := range e.Problems[:min(len(e.Problems), maxListed)] {
		lines = append(lines, "  "+p.Place+": "+p.Message)
	}
	if more := len(e.Problems) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// Schema returns, as YAML, a spec with one kind that accepts the same documents as the JSON Schema
// in source. It reads nothing else: a $ref to another file is a problem. If the schema is JSON but
// cannot be imported exactly, the error is an *Error.
func Schema(source []byte, opts Options) ([]byte, error) {
	name := cmp.Or(opts.Filename, "the schema")
	text, err := textfile.Read(bytes.NewReader(source), MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	root, err := jsontree.Parse(string(text))
	if syntax, ok := errors.AsType[*jsontree.SyntaxError](err); ok && syntax.TooDeep {
		return nil, fmt.Errorf("%s: %w", name, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is not JSON: %w", name, err)
	}
	kind := opts.Kind
	if title := root.Get("title"); kind == "" && title.Is(jsontree.String) {
		kind = pipeline.Slug(title.Text)
	}
	stem, _, _ := strings.Cut(filepath.Base(opts.Filename), ".")
	kind = cmp.Or(kind, pipeline.Slug(stem), "report")

	yaml, problems := pipeline.Run(root, kind, pipeline.Kind{Name: kind})
	if problems == nil {
		return yaml, nil
	}
	declined := new(Error)
	for _, p := range problems {
		declined.Problems = append(declined.Problems, Problem{opts.Filename + p.Pointer, p.Message})
	}
	return nil, declined
}
