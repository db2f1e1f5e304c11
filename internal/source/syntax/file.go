// Package syntax reads Go, Python, JavaScript, TypeScript, Rust and Java just well enough to find
// functions, tests and literals. It has no grammar: it works on tokens and brackets, so any text
// gives a result, and code that does not compile is read like any other.
package syntax

import (
	"path"
	"slices"
	"strings"
)

// Language is a family of source files.
type Language int

// The languages. JavaScript includes TypeScript.
const (
	Other Language = iota
	Go
	Python
	JavaScript
	Rust
	Java
)

// LanguageOf tells a file's language by its name.
func LanguageOf(file string) Language {
	switch path.Ext(file) {
	case ".go":
		return Go
	case ".py":
		return Python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return JavaScript
	case ".rs":
		return Rust
	case ".java":
		return Java
	}
	return Other
}

// File is a source file as tokens. An index that is out of range stands for a token of no kind, so
// callers may look to either side of a token without checking.
type File struct {
	Path     string
	Language Language
	Tokens   []Token
	// Comments has one entry for each line of each comment.
	Comments []Comment
	// Functions has the functions with a name, in the order of their first tokens.
	Functions []Function
	// Tests leaves out a test that is inside another.
	Tests []Test

	byName map[string][]Function
	// owners has for each token the innermost function around it, as an index plus one.
	owners []int32
	// testOnly marks the tokens that are compiled or run only for tests, in a file that also holds code.
	testOnly []bool
}

// Comment is the part of a comment that is on one line, with its delimiters.
type Comment struct {
	Line int
	Text string
}

// Parse reads a file in time that is linear in its size.
func Parse(file, content string) *File {
	f := Tokenize(file, content)
	f.findFunctions()
	f.findTests()
	return f
}

// Span is the tokens from From up to, but not including, To.
type Span struct{ From, To int }

// Len returns the number of tokens.
func (s Span) Len() int { return max(0, s.To-s.From) }

// Has reports whether the span holds the token at an index.
func (s Span) Has(i int) bool { return s.From <= i && i < s.To }

// All spans the whole file.
func (f *File) All() Span { return Span{0, len(f.Tokens)} }

// At returns the token at an index.
func (f *File) At(i int) Token {
	if i < 0 || i >= len(f.Tokens) {
		return Token{Pair: -1, Parent: -1}
	}
	return f.Tokens[i]
}

// Is reports whether the token at an index is one of some words or marks.
func (f *File) Is(i int, texts ...string) bool {
	return i >= 0 && i < len(f.Tokens) && f.Tokens[i].isCode() && slices.Contains(texts, f.Tokens[i].Text)
}

// Reads reports whether the words and marks from an index on are the given ones.
func (f *File) Reads(from int, texts ...string) bool {
	for i, text := range texts {
		if !f.Is(from+i, text) {
			return false
		}
	}
	return true
}

// Inside spans what lies between the bracket that opens at an index and its partner.
func (f *File) Inside(opener int) Span { return Span{opener + 1, max(opener+1, f.At(opener).Pair)} }

// Next returns the index of the token behind this one, or behind its partner if it opens a bracket.
func (f *File) Next(i int) int { return max(i, f.At(i).Pair) + 1 }

// Find returns the first of some words or marks in a span that is in none of its brackets, or -1.
func (f *File) Find(s Span, texts ...string) int {
	for i := s.From; i < s.To; i = f.Next(i) {
		if f.Is(i, texts...) {
			return i
		}
	}
	return -1
}

// Mentions reports whether a span has one of some words or marks, at any depth.
func (f *File) Mentions(s Span, texts ...string) bool {
	for i := s.From; i < s.To; i++ {
		if f.Is(i, texts...) {
			return true
		}
	}
	return false
}

// Split cuts a span at the separators that are in none of its brackets. It leaves out empty parts.
func (f *File) Split(s Span, separators ...string) []Span {
	var parts []Span
	for s.Len() > 0 {
		end := f.Find(s, separators...)
		if end < 0 {
			end = s.To
		}
		if end > s.From {
			parts = append(parts, Span{s.From, end})
		}
		s.From = end + 1
	}
	return parts
}

// Unwrap takes the parentheses off a span that is wholly inside them.
func (f *File) Unwrap(s Span) Span {
	for f.Is(s.From, "(") && f.At(s.From).Pair == s.To-1 {
		s = f.Inside(s.From)
	}
	return s
}

// Canonical writes a span so that spacing, the sort of quotes and trailing commas make no difference.
func (f *File) Canonical(s Span) string {
	var text strings.Builder
	for i := s.From; i < min(s.To, len(f.Tokens)); i++ {
		switch token := f.Tokens[i]; {
		case f.Is(i, ",") && f.Is(i+1, ")", "]", "}"):
		case token.Kind == String || token.Kind == Template:
			text.WriteString(`"` + token.Text + `"`)
		case token.Kind != Mark && i > s.From && f.Tokens[i-1].Kind != Mark:
			text.WriteString(" " + token.Text)
		default:
			text.WriteString(token.Text)
		}
	}
	return text.String()
}

// Lines cuts a span where a line begins.
func (f *File) Lines(s Span) []Span {
	var lines []Span
	for i := s.From; i < min(s.To, len(f.Tokens)); i++ {
		if i == s.From || f.Tokens[i].StartsLine {
			lines = append(lines, Span{i, i})
		}
		lines[len(lines)-1].To++
	}
	return lines
}
