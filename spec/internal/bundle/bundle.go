// Package bundle writes a spec and the files that it includes and imports as one YAML text. Each file
// is in it as it was typed, so the bundle means exactly what the files did.
package bundle

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/spec/internal/yamltree"
)

// Key is the top-level key under which a bundle has its files.
const Key = "bundle"

const header = "# A spec, followed by the files that it includes and imports. envgen reads this as it read those.\n" +
	"envgen: 1\n" + Key + ":\n"

// File is a text, with its slash path from the spec's folder.
type File struct {
	Key  string
	Text []byte
}

// Is reports whether a document is a bundle, and no ordinary spec.
func Is(document *yamltree.Document) bool {
	has := func(key string) bool {
		return slices.ContainsFunc(document.Root.Entries, func(e yamltree.Entry) bool { return e.Key.Text == key })
	}
	return document.Root != nil && has(Key) && !has("contract")
}

// Write returns the bundle of some files, of which the first is the spec.
func Write(files []File) []byte {
	out := []byte(header)
	for _, f := range files {
		out = f.appendTo(out)
	}
	return out
}

// Size is at least what the file adds to a bundle.
func (f File) Size() int { return len(f.appendTo([]byte(header))) }

func (f File) appendTo(out []byte) []byte {
	text := bytes.ReplaceAll(f.Text, []byte("\r\n"), []byte("\n"))
	out = append(out, "  "+strconv.Quote(f.Key)+": "...)
	if len(bytes.TrimSpace(text)) == 0 || bytes.ContainsFunc(text, needsEscape) {
		return append(strconv.AppendQuote(out, string(text)), '\n')
	}
	// The header of the block says how far it is indented, and whether it ends in a line break.
	if bytes.HasSuffix(text, []byte("\n")) {
		out = append(out, "|2+\n"...)
	} else {
		out = append(out, "|2-\n"...)
		text = append(text, '\n')
	}
	for line := range bytes.Lines(text) {
		if line[0] != '\n' {
			out = append(out, "    "...)
		}
		out = append(out, line...)
	}
	return out
}

// needsEscape reports a character that YAML refuses in a block, or takes for a line break there.
func needsEscape(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) || strings.ContainsRune("\u2028\u2029\ufeff\ufffe\uffff", r)
}

// Files holds the files of a bundle that has been read.
type Files struct {
	texts map[string][]byte
}

// Add puts a file in.
func (f *Files) Add(key string, text []byte) {
	if f.texts == nil {
		f.texts = map[string][]byte{}
	}
	f.texts[key] = text
}

// ReadFile returns the file with a key.
func (f *Files) ReadFile(key string) ([]byte, error) {
	text, ok := f.texts[key]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: key, Err: fs.ErrNotExist}
	}
	return text, nil
}

// Glob lists the files below dir that match a pattern.
func (f *Files) Glob(dir, pattern string) (matches []string, err error) {
	prefix := strings.TrimPrefix(path.Clean(dir)+"/", "./")
	for key := range f.texts {
		name, below := strings.CutPrefix(key, prefix)
		if below && !strings.HasPrefix(name, "../") && doublestar.MatchUnvalidated(pattern, name) {
			matches = append(matches, name)
		}
	}
	return matches, nil
}
