// Package diffinput reads the two things that envgen diff compares: specs or JSON Schemas, from
// files, from a git revision, or from a contract's releases.
package diffinput

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/contract/diffnode"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
	"github.com/envgen/envgen/spec/importer"
)

// maxBytes is above the limits of both the loader and the importer, which have their own messages.
const maxBytes = 64 << 20

// Version is one side of a comparison.
type Version struct {
	*spec.Spec
	// Imported is set if the file is a JSON Schema. Positions in the spec are then not the file's.
	Imported bool

	schema *jsontree.Value
}

// Load reads a spec or a JSON Schema.
func Load(path string) (*Version, error) {
	source, err := textfile.ReadFile(path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		// The loader knows the other names that a spec may have.
		s, err := spec.Load(path)
		return &Version{Spec: s}, err
	} else if err != nil {
		return nil, err
	}
	if isSchema(path, source) {
		return parseSchema(path, source)
	}
	s, err := spec.LoadFrom(alreadyRead{spec.Disk{}, path, source}, path)
	return &Version{Spec: s}, err
}

// alreadyRead keeps the loader from reading a file again, which may be a pipe.
type alreadyRead struct {
	spec.FileSystem
	name   string
	source []byte
}

func (f alreadyRead) ReadFile(name string) ([]byte, error) {
	if name == f.name {
		return f.source, nil
	}
	return f.FileSystem.ReadFile(name)
}

func isSchema(name string, source []byte) bool {
	if root, err := jsontree.Parse(string(source)); err == nil {
		return root.Get("envgen") == nil && root.Get("kinds") == nil
	}
	looksLikeSpec := bytes.Contains(source, []byte(`"kinds"`)) || bytes.Contains(source, []byte(`"envgen"`))
	return strings.EqualFold(filepath.Ext(name), ".json") && !looksLikeSpec
}

func parseSchema(name string, source []byte) (*Version, error) {
	root, _ := jsontree.Parse(string(source)) // The importer reports what is no JSON.
	options := importer.Options{Filename: name}
	if root.Get("title") == nil {
		options.Kind = "document" // The file's name is no part of the schema.
	}
	source, err := importer.Schema(source, options)
	if err != nil {
		return nil, err
	}
	s, err := spec.Parse(name, source)
	if err != nil {
		return nil, err
	}
	return &Version{Spec: s, Imported: true, schema: root}, nil
}

// Compare compares two specs, or two schemas.
func Compare(before, after *Version) (*diff.Report, error) {
	if before.Imported != after.Imported {
		sorts := map[bool]string{true: "a JSON Schema", false: "a spec"}
		return nil, fmt.Errorf("%s is %s and %s is %s; compare two of a sort (envgen schema prints a kind's schema)",
			before.Path, sorts[before.Imported], after.Path, sorts[after.Imported])
	}
	report := diff.Compare(before.Spec, after.Spec, diff.Options{Schemas: after.Imported})
	if after.Imported {
		report.Changes = slices.DeleteFunc(report.Changes, func(c diff.Change) bool { return c.Sort == diff.DocsChanged })
		report.Changes = append(report.Changes, annotationChanges(after.Kinds[0].Name, before.schema, after.schema)...)
		if report.Bump = diff.None; len(report.Changes) > 0 {
			report.Bump = report.Changes[0].Bump
		}
	}
	return report, nil
}

// VersionPlace returns the line of the file that states the version, or else its first.
func (v *Version) VersionPlace() spec.Position {
	if v.Imported || v.VersionPosition.File != v.Path {
		return spec.Position{File: v.Path, Line: 1}
	}
	return v.VersionPosition
}

// Place returns the file and the line of the newer version that a change is about: for something
// removed, those of what held it.
func (v *Version) Place(change diff.Change) spec.Position {
	at := diffnode.New(change)
	nodes := []any{at.Rule, at.Member}
	switch {
	case change.Sort == diff.FieldRemoved:
		nodes = append(nodes, at.Owner)
	case at.Type != nil && at.Type.GoName != "" && change.Bump > diff.Patch && !aboutField[change.Sort]:
		nodes = append(nodes, at.Type)
	}
	for _, node := range append(nodes, at.Field, at.Kind) {
		if position := v.Position(node); position.Line > 0 && !v.Imported {
			return position
		}
	}
	return v.VersionPlace()
}

// aboutField holds the sorts of change that are written where a type is used, not where it is declared.
var aboutField = map[diff.Sort]bool{
	diff.RequiredFieldAdded: true, diff.OptionalFieldAdded: true, diff.FieldNowRequired: true, diff.FieldNowOptional: true,
	diff.DefaultChanged: true, diff.NullAllowed: true, diff.NullDisallowed: true, diff.TypeChanged: true,
}
