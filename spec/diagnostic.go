package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// ErrNewerFormat matches the [Diagnostics] of a spec that needs a newer envgen.
var ErrNewerFormat = errors.New("the spec is in a newer format")

// Position is a place in a file. Line and Column count from 1, and Column counts code points.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String returns file:line:column, or just the file if the line is not known.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Diagnostic is one mistake in a spec.
type Diagnostic struct {
	Position Position `json:"position"`
	// Code names the sort of mistake. Unlike the wording, it stays the same from release to release.
	Code    string `json:"code"`
	Message string `json:"message"`
	// Hint says how to fix the mistake, where the message does not.
	Hint string `json:"hint,omitempty"`
	// Path holds the keys and list indexes that lead to the place, such as kinds, build, fields, head.
	Path []string `json:"path,omitempty"`
	// Related is the other party to a clash.
	Related *Diagnostic `json:"related,omitempty"`

	excerpt string
}

// String returns the position and the message, the line with a caret under the place, and the hint.
func (d Diagnostic) String() string {
	text := terminal.Line(d.Position.String()+": "+d.Message) + d.excerpt
	if d.Related != nil {
		text += "\n  " + d.Related.String()
	}
	if d.Hint != "" {
		text += "\n  hint: " + terminal.Line(d.Hint)
	}
	return text
}

// Diagnostics is the error for a spec with mistakes. It lists them file by file, in the order of each.
type Diagnostics []Diagnostic

func (list Diagnostics) Error() string {
	texts := make([]string, len(list))
	for i, d := range list {
		texts[i] = d.String()
	}
	return strings.Join(texts, "\n")
}

// Is makes errors.Is find [ErrNewerFormat].
func (list Diagnostics) Is(target error) bool {
	return target == ErrNewerFormat &&
		slices.ContainsFunc(list, func(d Diagnostic) bool { return d.Code == "newer_format" })
}

// Diagnose describes a mistake that a later step has found at a position in the spec, in the form
// of the loader's own diagnostics.
func (s *Spec) Diagnose(position Position, code, message, hint string) Diagnostic {
	var document *yamltree.Document
	if s.library != nil {
		document = s.library.documentNamed(position.File)
	}
	return diagnose(document, position, code, message, hint)
}

func diagnose(document *yamltree.Document, position Position, code, message, hint string) Diagnostic {
	d := Diagnostic{Position: position, Code: code, Message: message, Hint: hint}
	if document != nil {
		d.excerpt = excerpt(document.Line(position.Line), position)
	}
	return d
}

// excerpt quotes a line, or of a long one the part around the position.
func excerpt(line string, p Position) string {
	const reach = 80
	if strings.TrimSpace(line) == "" {
		return ""
	}
	var before, after []rune
	for _, r := range line {
		if len(before) < p.Column-1 {
			before = append(before, r)
			continue
		}
		after = append(after, r)
		if len(after) > reach {
			after[reach] = '…'
			break
		}
	}
	if len(before) > reach {
		before = before[len(before)-reach:]
		before[0] = '…'
	}
	show := func(text []rune) string { return terminal.Line(strings.ReplaceAll(string(text), "\t", "  ")) }
	gutter := fmt.Sprintf("%5d", p.Line)
	return fmt.Sprintf("\n%s | %s\n%*s | %*s^", gutter, show(before)+show(after), len(gutter), "", cells(show(before)), "")
}

// cells returns how wide a terminal shows the text.
func cells(text string) int {
	n := 0
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n += 2
		} else if !unicode.In(r, unicode.Mn, unicode.Cf) {
			n++
		}
	}
	return n
}

func comparePositions(a, b Position) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
