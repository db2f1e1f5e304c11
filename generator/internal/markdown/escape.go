package markdown

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// visible spells out the characters that a page cannot show, or that reorder the text around them.
func visible(s string) string {
	var b strings.Builder
	for _, c := range s {
		if unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) && c != '\n' || c == '\ufeff' {
			fmt.Fprintf(&b, `\u%04x`, c)
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

var (
	// An underscore inside a word is no markup, and is common in keys.
	markup     = regexp.MustCompile("[\\\\`*\\[\\]<>|&#~$]|\\b_+|_+\\b")
	blockStart = regexp.MustCompile(`^(\d*)([-+=.)])`)
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\t", " ")
)

// text writes s on one line, so that it reads as typed in a paragraph, a heading or a table.
func text(s string) string {
	s = markup.ReplaceAllStringFunc(visible(lineBreaks.Replace(strings.TrimSpace(s))), func(found string) string {
		return strings.Repeat(`\`+found[:1], len(found))
	})
	return strings.ReplaceAll(blockStart.ReplaceAllString(s, `$1\$2`), "\n", "<br>")
}

// code writes s in a fixed font, anywhere that text can go.
func code(s string) string {
	// Renderers disagree on a | in a code span, and spans trim their spaces.
	if s == "" || strings.ContainsAny(s, "|`\n") || strings.TrimSpace(s) != s {
		return "<code>" + text(s) + "</code>"
	}
	return "`" + visible(s) + "`"
}

func codes(items []string) string {
	spans := make([]string, len(items))
	for i, item := range items {
		spans[i] = code(item)
	}
	return strings.Join(spans, ", ")
}

// lines puts each part that is not empty on a line of its own within one cell.
func lines(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "<br>")
}
