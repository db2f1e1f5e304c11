// Package syntax parses the two small languages inside a spec's scalars: a field's type, with its
// default and doc, and the tests of rules. It knows no names; the loader resolves them.
package syntax

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// MaxDepth is how deep a type or a test may nest.
const MaxDepth = 64

// Error is the first mistake in a text.
type Error struct {
	// Offset counts bytes from the start of the text.
	Offset        int
	Message, Hint string
}

func (e *Error) Error() string { return e.Message }

// scanner reads a text. After its first error it sees only the text's end, so that every loop stops.
type scanner struct {
	text  string
	pos   int
	depth int
	err   *Error
}

func (s *scanner) fail(offset int, message, hint string) {
	if s.err == nil {
		s.err = &Error{offset, message, hint}
	}
	s.pos = len(s.text)
}

func (s *scanner) expected(what, hint string) {
	found := "the end"
	if rest := s.rest(); rest != "" {
		found = fmt.Sprintf("%q", jsontree.Clip(rest[:tokenLen(rest, "")], 30))
	}
	s.fail(s.pos, "expected "+what+", found "+found, hint)
}

// tokenLen measures text up to white space or one of the stops.
func tokenLen(text, stops string) int {
	if end := strings.IndexFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(stops, r) }); end >= 0 {
		return end
	}
	return len(text)
}

// rest skips white space and returns what is left.
func (s *scanner) rest() string {
	rest := strings.TrimLeftFunc(s.text[s.pos:], unicode.IsSpace)
	s.pos = len(s.text) - len(rest)
	return rest
}

// offset returns where the next token starts.
func (s *scanner) offset() int { return len(s.text) - len(s.rest()) }

func (s *scanner) sees(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

func (s *scanner) accept(prefix string) bool {
	found := s.sees(prefix)
	if found {
		s.pos += len(prefix)
	}
	return found
}

func (s *scanner) acceptWord(word string) bool {
	return jsontree.WordLen(s.rest()) == len(word) && s.accept(word)
}

func (s *scanner) expect(token, hint string) {
	if !s.accept(token) {
		s.expected(`"`+token+`"`, hint)
	}
}

// descend counts one more level of nesting. The caller restores depth.
func (s *scanner) descend() {
	s.depth++
	if s.depth > MaxDepth {
		s.fail(s.pos, fmt.Sprintf("this nests deeper than %d levels", MaxDepth), "")
	}
}

// json reads one JSON value. It is null after an error.
func (s *scanner) json() *jsontree.Value {
	start := s.offset()
	v, end, err := new(jsontree.Reader).Read(s.text, start)
	if err == nil {
		s.pos = end
		return v
	}
	rest := s.text[start:]
	word := rest[:tokenLen(rest, ",)")]
	switch lenient, _, lenientErr := (&jsontree.Reader{Lenient: true}).Read(s.text, start); {
	case word == "" || strings.HasPrefix(word, "--"):
		s.expected("a JSON value", `write one such as "", 0, false, null or []`)
	case lenientErr == nil:
		s.fail(start, "this value is not JSON", "write "+jsontree.Clip(lenient.String(), 60))
	case unicode.IsLetter([]rune(word)[0]):
		s.fail(start, "this value is not JSON",
			"a string needs double quotes: "+jsontree.NewString(jsontree.Clip(word, 60)).String())
	default:
		s.fail(err.Offset, "this value is not JSON: "+err.Message, "")
	}
	return jsontree.NewNull()
}
