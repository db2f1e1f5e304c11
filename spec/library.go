package spec

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/bundle"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// library reads the files of one spec and of all that it imports, each once. It knows a file by its
// key, which is the slash path from the first spec's folder.
type library struct {
	*reader
	origin
	// texts holds what has been read, starting with the first spec.
	texts []bundle.File
	byKey map[string][]byte
	size  int
	// pins holds the file of the release that stands in for a key.
	pins   map[string]string
	loaded map[string]*draft
	// chain holds the keys of the specs that wait for an import.
	chain []string
	// names and globs become the first spec's Files and Globs.
	names []string
	globs []Glob
}

// origin is where a library's files are.
type origin struct {
	files FileSystem
	// path names the first spec, or the bundle that holds it.
	path string
	// first is the first spec's key.
	first   string
	bundled bool
}

func newLibrary(r *reader, from origin) *library {
	return &library{reader: r, origin: from, byKey: map[string][]byte{}, pins: map[string]string{}, loaded: map[string]*draft{}}
}

// nameOf returns the name by which the FileSystem knows a key.
func (o origin) nameOf(key string) string {
	switch {
	case o.bundled:
		return key
	case key == o.first:
		return o.path
	}
	return filepath.Join(filepath.Dir(o.path), filepath.FromSlash(key))
}

// label returns what messages call a file.
func (o origin) label(key string) string {
	if o.bundled {
		return o.path + "#" + key
	}
	return o.nameOf(key)
}

// sameFile reports two keys that are one file, as a.yaml and ../here/a.yaml may be.
func (o origin) sameFile(a, b string) bool {
	if a == b || o.bundled || filepath.Base(a) != filepath.Base(b) {
		return a == b
	}
	a, _ = filepath.Abs(o.nameOf(a))
	b, _ = filepath.Abs(o.nameOf(b))
	return a == b
}

// read returns a file's text, and keeps it for the bundle.
func (l *library) read(key string) ([]byte, error) {
	if text, known := l.byKey[key]; known {
		return text, nil
	}
	text, err := readText(l.files, l.nameOf(key))
	if err != nil {
		return nil, err
	}
	l.names = append(l.names, l.nameOf(key))
	return text, l.keepWithinLimit(key, text)
}

// readPinned reads the release that stands in for a missing spec. A bundle has it in the spec's place.
func (l *library) readPinned(key string) ([]byte, error) {
	release, err := findPinned(l.files, l.nameOf(key))
	if release == nil || err != nil {
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	l.pins[key] = release.spec
	l.names = append(l.names, release.spec, release.lock)
	return release.source, l.keepWithinLimit(key, release.source)
}

func (l *library) keepWithinLimit(key string, text []byte) error {
	l.keep(key, text)
	if l.size > maxBytes {
		return fmt.Errorf("%w: a spec with all its files may have %d bytes", textfile.ErrTooLarge, maxBytes)
	}
	return nil
}

func readText(files FileSystem, name string) ([]byte, error) {
	content, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(bytes.NewReader(content), maxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

func (l *library) keep(key string, text []byte) {
	file := bundle.File{Key: key, Text: text}
	l.texts = append(l.texts, file)
	l.byKey[key] = text
	l.size += file.Size()
}

func (l *library) parse(key string, text []byte) *yamltree.Document {
	document := yamltree.Parse(cmp.Or(l.pins[key], l.label(key)), string(text))
	l.documents = append(l.documents, document)
	return document
}

// loadFirst loads the spec that the library is for. It returns nil after a mistake.
func (l *library) loadFirst(text []byte) *draft {
	l.keep(l.first, text)
	return l.load(l.first, text)
}

// load returns the contract in a file, or nil if it has a mistake.
func (l *library) load(key string, text []byte) *draft {
	if d, known := l.loaded[key]; known {
		return d
	}
	before := l.attempts
	document := l.parse(key, text)
	var d *draft
	if bundle.Is(document) {
		d = l.loadBundle(document)
	} else {
		s := &Spec{Contract: new(shape.Contract), Source: text, places: map[any]place{}, library: l, document: document}
		d = newDraft(s, key)
		l.chain = append(l.chain, key)
		d.load()
		l.chain = l.chain[:len(l.chain)-1]
	}
	if l.attempts > before || d != nil && d.lacksImport {
		d = nil
	}
	l.loaded[key] = d
	return d
}

// loadBundle loads the first of the files that a bundle holds. It reads no file outside it.
func (l *library) loadBundle(document *yamltree.Document) *draft {
	if (&settingsReader{reader: l.reader}).isNewerFormat(document.Root) {
		return nil
	}
	l.reportFaults(document)
	top := l.mapping(document.Root, "a bundle", "envgen", bundle.Key)
	entries, _ := l.entries(top.get(bundle.Key), bundle.Key)
	var files bundle.Files
	for _, e := range entries {
		text, _ := l.text(e.Value)
		files.Add(e.Key.Text, []byte(text))
	}
	if len(entries) == 0 {
		l.report(at(top.first(bundle.Key)), "missing_key", "the bundle has no files").
			hint("restore it from version control")
		return nil
	}
	inner := newLibrary(l.reader, origin{files: &files, path: document.Name, first: entries[0].Key.Text, bundled: true})
	return inner.loadFirst([]byte(entries[0].Value.Text))
}
