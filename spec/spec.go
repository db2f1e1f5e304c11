// Package spec reads a spec, in YAML or JSON, into a checked contract. It reports every mistake in
// one run, each with its place and its fix. docs/spec.md describes the language.
package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/bundle"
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
	// Source is the text of the spec's own file, as UTF-8 without a byte order mark. [Spec.Bundle] has
	// the included and imported files too.
	Source []byte
	// Files names every file that the spec was read from, starting with Path.
	Files []string
	// Globs holds the patterns under "include", of imported specs too. A new file that matches one
	// would change the contract.
	Globs []Glob
	// Imports lists the entries under "imports".
	Imports []Import
	// Targets lists the entries under "targets".
	Targets []Target
	// Release holds the settings under "release".
	Release Release
	// VersionPosition is where the text of the contract's version starts, behind any quote.
	VersionPosition Position
	// Warnings are about things that load, but that the author may not have meant.
	Warnings []Diagnostic

	listing  Listing
	library  *library
	document *yamltree.Document
	// parts holds the top level of the spec and of each file that it includes.
	parts  []mapping
	places map[any]place

	migrations []*migrationEntry
}

// Glob is a pattern for the files below a folder.
type Glob struct {
	Dir string
	// Pattern is a slash path, in which ** stands for any number of folders.
	Pattern string
	// Except holds the patterns of the matches that do not count.
	Except []string
}

// Load reads the spec in a file, with all that it includes and imports. If a file named envgen.yaml
// does not exist, envgen.yml and envgen.json stand in for it, and then the release that an
// envgen.lock in its folder pins. A spec with mistakes gives [Diagnostics].
func Load(path string) (*Spec, error) { return LoadFrom(Disk{}, path) }

// LoadFrom is Load for files that are not on the disk, such as those of a commit. Its error is
// fs.ErrNotExist only if the spec itself is missing.
func LoadFrom(files FileSystem, path string) (*Spec, error) {
	name, source, err := findSpec(path, func(name string) ([]byte, error) { return readText(files, name) })
	if errors.Is(err, fs.ErrNotExist) {
		return loadPinned(files, path, err)
	} else if err != nil {
		return nil, err
	}
	return load(origin{files: files, path: name, first: filepath.Base(name)}, source)
}

func loadPinned(files FileSystem, path string, missing error) (*Spec, error) {
	release, err := findPinned(files, path)
	if release == nil || err != nil {
		return nil, cmp.Or(err, missing)
	}
	s, err := Parse(release.spec, release.source)
	if err != nil {
		return nil, err
	}
	s.Files = append(s.Files, release.lock)
	return s, nil
}

// Parse is Load for a spec in memory. The file name appears in positions. Parse reads no file, so a
// spec that includes or imports must be a [Spec.Bundle].
func Parse(filename string, source []byte) (*Spec, error) {
	source, err := textfile.Read(bytes.NewReader(source), maxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filename, err)
	}
	return load(origin{files: noFiles{}, path: filename, first: filepath.Base(filename)}, source)
}

// Edited loads the spec again, with another Source.
func (s *Spec) Edited(source []byte) (*Spec, error) {
	if s.library == nil {
		return Parse(s.Path, source)
	}
	return load(s.library.origin, source)
}

// Bundle returns one text that [Parse] and [Load] read as this spec, and that needs no other file. It
// is Source if the spec includes and imports nothing.
func (s *Spec) Bundle() []byte {
	if s.library == nil || len(s.library.texts) == 1 {
		return s.Source
	}
	return bundle.Write(s.library.texts)
}

func load(from origin, source []byte) (*Spec, error) {
	l := newLibrary(newReader(), from)
	d := l.loadFirst(source)
	if d == nil {
		return nil, l.sortedDiagnostics()
	}
	s := d.spec
	s.Path = from.path
	s.Files = []string{s.Path}
	if !from.bundled {
		s.Files = append(s.Files, l.names...)
		s.Globs = l.globs
	}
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
