// Package terminal prints other people's text without letting it drive the terminal.
package terminal

import (
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Line returns text as one line, with control and direction characters written as escapes.
func Line(text string) string { return escape(text, "") }

// Block is Line for text that keeps its line breaks and tabs.
func Block(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func escape(text, keep string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Palette colours text. Its zero value leaves text as it is.
type Palette struct{ on bool }

// PaletteFor colours only if w is a terminal and NO_COLOR is not set.
func PaletteFor(w io.Writer) Palette {
	file, ok := w.(*os.File)
	return Palette{ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Good marks what holds.
func (p Palette) Good(text string) string { return p.paint("32", text) }

// Bad marks what does not hold.
func (p Palette) Bad(text string) string { return p.paint("31", text) }

// Warn marks what deserves a look.
func (p Palette) Warn(text string) string { return p.paint("33", text) }

// Faint marks detail.
func (p Palette) Faint(text string) string { return p.paint("2", text) }

func (p Palette) paint(code, text string) string {
	if !p.on {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
