// Package description writes the JSON that generated packages embed for their runtime. The text is
// laid out for review, so that a change to one field changes only a few short lines. It can stand as
// it is in a raw string of Go and in a String.raw template of JavaScript.
package description

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Of returns the description of a contract.
func Of(contract *shape.Contract) (string, error) {
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(contract); err != nil {
		return "", err
	}
	return Lay(compact.String()), nil
}

// WithoutGoTypes is Of for a runtime in another language, whose package no go_type may change.
func WithoutGoTypes(contract *shape.Contract) (string, error) {
	text, err := Of(contract)
	if err != nil || !strings.Contains(text, `"goType"`) {
		return text, err
	}
	copied, err := shape.Unmarshal([]byte(text))
	if err != nil {
		return "", err
	}
	goname.EachType(copied, func(t *shape.Type) { t.GoType = "" })
	return Of(copied)
}

// Lay lays out valid JSON that has no space between its tokens.
func Lay(compact string) string {
	p := printer{rest: compact}
	p.out.Grow(len(compact) * 3 / 2)
	p.value(0, byLength)
	return Escape(p.out.String())
}

// widest is the length of the longest object or list that stays on one line, without its spaces.
const widest = 100

// exampleKey starts a kind's example, in which each field of the contract has a line of its own.
const exampleKey = `"example":`

// breaking says when an object or a list gets a line for each of its items.
type breaking int

const (
	byLength breaking = iota
	never
	always
)

type printer struct {
	rest string
	out  strings.Builder
}

func (p *printer) copy(length int) {
	p.out.WriteString(p.rest[:length])
	p.rest = p.rest[length:]
}

func (p *printer) value(depth int, breaks breaking) {
	switch p.rest[0] {
	case '{', '[':
		p.container(depth, breaks)
	case '"':
		p.copy(stringLength(p.rest))
	default:
		p.copy(len(p.rest) - len(strings.TrimLeft(p.rest, "0123456789+-.Eaeflnrstu")))
	}
}

func (p *printer) container(depth int, breaks breaking) {
	isObject := p.rest[0] == '{'
	if p.rest[1] == '}' || p.rest[1] == ']' || breaks == byLength && fitsOnLine(p.rest) {
		breaks = never
	}
	p.copy(1)
	for first := true; p.rest[0] != '}' && p.rest[0] != ']'; first = false {
		if !first {
			p.copy(1)
		}
		if breaks != never {
			p.newLine(depth + 1)
		} else if !first {
			p.out.WriteByte(' ')
		}
		inner := breaks
		if isObject {
			if breaks == byLength && strings.HasPrefix(p.rest, exampleKey) {
				inner = always
			}
			p.copy(stringLength(p.rest) + len(":"))
			p.out.WriteByte(' ')
		}
		p.value(depth+1, inner)
	}
	if breaks != never {
		p.newLine(depth)
	}
	p.copy(1)
}

func (p *printer) newLine(depth int) {
	p.out.WriteByte('\n')
	for range depth {
		p.out.WriteString("  ")
	}
}

// fitsOnLine reports whether the object or list at the start of text is short and holds neither an
// example nor a list of objects, such as a type's fields. Those grow with the spec.
func fitsOnLine(text string) bool {
	text = text[:min(len(text), widest)]
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			if strings.HasPrefix(text[i:], exampleKey) {
				return false
			}
			i += stringLength(text[i:]) - 1
		case '{', '[':
			depth++
			if strings.HasPrefix(text[i:], "[{") {
				return false
			}
		case '}', ']':
			depth--
			if depth == 0 {
				return true
			}
		}
	}
	return false
}

// stringLength measures the string at the start of text, with its quotes.
func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// Escape returns the same JSON without the characters that a raw string or a template cannot hold,
// or that could hide or reorder source text. JSON has an escape for each of them.
func Escape(document string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(document); i++ {
		if c := document[i]; c > '$' && c <= '~' && c != '`' || c == ' ' || c == '"' || c == '\n' {
			continue
		}
		r, size := utf8.DecodeRuneInString(document[i:])
		if r == '`' || !unicode.IsPrint(r) || r == utf8.RuneError || strings.HasPrefix(document[i:], "${") {
			out.WriteString(document[copied:i])
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
			copied = i + size
		}
		i += size - 1
	}
	if copied == 0 {
		return document
	}
	return out.String() + document[copied:]
}
