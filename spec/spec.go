// Package spec reads a spec, in YAML or JSON, into a checked contract. It reports every mistake in
// one run, each with its place and its fix. docs/spec.md describes the language.
package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

const (
	// Format is the newest value of a spec's envgen key that this package reads.
	Format = 1
	// DefaultName is the usual name of a spec's file.
	DefaultName = "envgen.yaml"

	maxBytes = 16 << 20
)

// Spec is a contract together with the text that it was read from. It is read-only.
type Spec struct {
	*shape.Contract
	// Path names the file.
	Path string
	// Source is the file's text as UTF-8, without a byte order mark.
	Source []byte
	// Targets lists the entries under "targets".
	Targets []Target
	// Release holds the settings under "release".
	Release Release
	// VersionPosition is where the text of the contract's version starts, behind any quote.
	VersionPosition Position
	// Warnings are about things that load, but that the author may not have meant.
	Warnings []Diagnostic

	document *yamltree.Document
	places   map[any]place

	migrations []*migrationEntry
}

// Load reads the spec in a file. If a file named envgen.yaml does not exist, envgen.yml and
// envgen.json stand in for it. A spec with mistakes gives [Diagnostics].
func Load(path string) (*Spec, error) {
	source, err := textfile.ReadFile(path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(path) == DefaultName {
		for _, extension := range []string{".yml", ".json"} {
			other := strings.TrimSuffix(path, ".yaml") + extension
			if s, err := Load(other); !errors.Is(err, fs.ErrNotExist) {
				return s, err
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return parse(path, source)
}

// Parse is Load for a spec in memory. The file name appears in positions.
func Parse(filename string, source []byte) (*Spec, error) {
	source, err := textfile.Read(bytes.NewReader(source), maxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filename, err)
	}
	return parse(filename, source)
}

func parse(filename string, source []byte) (*Spec, error) {
	s := &Spec{Contract: new(shape.Contract), Path: filename, Source: source, places: map[any]place{}}
	s.document = yamltree.Parse(filename, string(source))
	d := newDraft(s)
	d.load()
	if len(d.diagnostics) > 0 {
		return nil, d.sortedDiagnostics()
	}
	s.Warnings = d.warnings
	s.Outdated = s.outdated()
	return s, nil
}

// Position returns where a part of the contract was written: a *shape.Kind, *Type, *Field, *Member,
// *Group, *Rule, *Predicate or *Test, or a pointer into a kind's Gates. What is inherited has the
// place of its definition. For anything else the position names only the file.
func (s *Spec) Position(node any) Position {
	if p := s.places[node]; p.node != nil {
		return p.position()
	}
	return Position{File: s.Path}
}

// place is a node, or a byte of its text.
type place struct {
	node   *yamltree.Node
	offset int
	inside bool
}

func at(n *yamltree.Node) place                 { return place{node: n} }
func inside(n *yamltree.Node, offset int) place { return place{n, offset, true} }

func (p place) position() Position {
	point := p.node.Point
	if p.inside {
		point = p.node.Document.Locate(p.node, p.offset)
	}
	return Position{p.node.Document.Name, point.Line, point.Column}
}
