package cut

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/envgen/envgen/cmd/envgen/internal/transaction"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/spec"
)

// document is a file that people edit, and that is written back as they saved it.
type document struct {
	// path has its links resolved, so that writing replaces the file and not a link to it.
	path     string
	text     string
	encoding encoding.Encoding
}

// readDocument returns an empty document for a file that is not there.
func readDocument(name string) (document, error) {
	doc := document{path: name, encoding: encoding.Nop}
	saved, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return doc, nil
	} else if err != nil {
		return doc, err
	}
	if info, err := os.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if doc.path, err = filepath.EvalSymlinks(name); err != nil {
			return doc, err
		}
	}
	for mark, e := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(saved, []byte(mark)) {
			doc.encoding = e
		}
	}
	text, err := textfile.Read(bytes.NewReader(saved), math.MaxInt32-1)
	doc.text = string(text)
	return doc, err
}

// with returns the write that gives the document new text.
func (d document) with(text string) (transaction.Write, error) {
	content, err := d.encoding.NewEncoder().Bytes([]byte(text))
	return transaction.Write{Path: d.path, Content: content}, err
}

// bump changes the version in a spec's file, and not a byte else. It proves the edit by loading the
// result, since the same digits may stand in a comment or an anchor before the version.
func bump(s *spec.Spec, version string) (*spec.Spec, transaction.Write, error) {
	doc, err := readDocument(s.Path)
	if err != nil {
		return nil, transaction.Write{}, err
	}
	text, at := doc.text, s.VersionPosition
	offset := 0
	for range at.Line - 1 {
		offset += strings.IndexByte(text[offset:], '\n') + 1
	}
	for range at.Column - 1 {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	for range 3 {
		found := strings.Index(text[offset:], s.Version)
		if found < 0 {
			break
		}
		start := offset + found
		offset = start + len(s.Version)
		edited := text[:start] + version + text[offset:]
		if bumped, err := s.Edited([]byte(edited)); err == nil && bumped.Version == version {
			edit, err := doc.with(edited)
			return bumped, edit, err
		}
	}
	return nil, transaction.Write{}, fmt.Errorf("%s: cannot edit the version as it is written; set it to %s by hand", s.Path, version)
}
