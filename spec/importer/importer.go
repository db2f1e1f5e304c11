// Package importer writes a spec that means what a JSON Schema means. Its subpackage fromgo does the
// same for Go types.
package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec/importer/internal/logic"
	"github.com/envgen/envgen/spec/importer/internal/pipeline"
)

// MaxBytes is the size of the largest schema that Schema reads.
const MaxBytes = 4 << 20

// Options adjusts an import. The zero value works.
type Options struct {
	// Kind names the contract, and its kind if it has only one. It defaults to the schema's title in
	// snake case, or else to the file's name.
	Kind string
	// Filename goes in front of the places in the errors of Schema.
	Filename string
	// Definitions names entries of $defs, definitions or components.schemas, to import in place of the
	// whole files. One of objects becomes a kind, and any other a type.
	Definitions []string
}

// File is one of several schemas.
type File struct {
	// Name is the file's path, by which the other files may refer to it.
	Name   string
	Source []byte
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
	return Schemas([]File{{opts.Filename, source}}, opts)
}

// Schemas is Schema for several files, each of which becomes a kind. They may refer to each other, and a
// definition that several of them have becomes one type. A file with nothing but definitions gives no kind.
func Schemas(files []File, opts Options) ([]byte, error) {
	if len(files) == 0 {
		return nil, errors.New("name at least one schema to import")
	}
	chooser := chooser{Options: opts}
	job := pipeline.Job{Choose: chooser.choose}
	for _, file := range files {
		root, err := parse(file)
		if err != nil {
			return nil, err
		}
		job.Files = append(job.Files, logic.File{Name: file.Name, Root: root})
		chooser.filenames = append(chooser.filenames, file.Name)
	}
	// With one file, the comments in the spec need not name it.
	prefix := ""
	if len(files) == 1 {
		prefix = files[0].Name
		job.Files[0].Name = ""
	}
	yaml, problems := pipeline.Run(job)
	if problems == nil {
		return yaml, nil
	}
	declined := new(Error)
	for _, p := range problems {
		declined.Problems = append(declined.Problems, Problem{prefix + p.Pointer, p.Message})
	}
	return nil, declined
}

func parse(file File) (*jsontree.Value, error) {
	name := cmp.Or(file.Name, "the schema")
	text, err := textfile.Read(bytes.NewReader(file.Source), MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	root, err := jsontree.Parse(string(text))
	if syntax, ok := errors.AsType[*jsontree.SyntaxError](err); ok && syntax.TooDeep {
		return nil, fmt.Errorf("%s: %w", name, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is not JSON: %w", name, err)
	}
	return root, nil
}
