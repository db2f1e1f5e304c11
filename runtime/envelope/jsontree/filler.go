package jsontree

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type fillerKind struct{ code, message string }

var (
	comment        = fillerKind{"comment", "dropped a comment"}
	terminalEscape = fillerKind{"terminal_escape", "dropped a terminal escape between tokens"}
	oddSpace       = fillerKind{"odd_space", "dropped an unusual space between tokens"}
)

// SkipFiller returns the offset of the first token at or behind pos, as a lenient Reader sees it.
func SkipFiller(text string, pos int) int { return skip(text, pos, true) }

// SkipBlank is SkipFiller for prose, which has no comments.
func SkipBlank(text string, pos int) int { return skip(text, pos, false) }

func skip(text string, pos int, comments bool) int {
	for pos < len(text) {
		if c := text[pos]; !comments && (c == '/' || c == '#') {
			break
		}
		length, _ := filler(text[pos:])
		if length == 0 {
			break
		}
		pos += length
	}
	return pos
}

// filler measures the space, comment or terminal escape that text starts with. One that is never
// closed reaches to the end.
func filler(text string) (int, fillerKind) {
	switch c := text[0]; {
	case c == '/' || c == '#':
		return commentLen(text), comment
	case c == '\x1b':
		return escapeLen(text), terminalEscape
	case c > ' ' && c < utf8.RuneSelf:
		return 0, fillerKind{}
	}
	r, size := utf8.DecodeRuneInString(text)
	if unicode.IsSpace(r) || r == '\ufeff' || r == '\u2060' || '\u200b' <= r && r <= '\u200d' {
		return size, oddSpace
	}
	return 0, fillerKind{}
}

func commentLen(text string) int {
	closer := "\n"
	switch {
	case text == "/" || text == "#":
		return 1
	case strings.HasPrefix(text, "/*"):
		closer = "*/"
	case !strings.HasPrefix(text, "//") && !strings.HasPrefix(text, "# "): // #42 may be meant as a value.
		return 0
	}
	if i := strings.Index(text[2:], closer); i >= 0 {
		return 2 + i + len(closer)
	}
	return len(text)
}

// escapeLen measures an ECMA-48 control sequence, an operating system command or a character set switch.
func escapeLen(text string) int {
	if len(text) == 1 {
		return 1
	}
	for i := 2; i < len(text); i++ {
		switch c := text[i]; text[1] {
		case '[':
			if c >= 'A' && c <= 'Z' || c >= 'a' && c <= 'z' {
				return i + 1
			}
			if c < '0' || c > '?' {
				return 0
			}
		case ']':
			if c == '\a' {
				return i + 1
			}
			if c == '\x1b' && strings.HasPrefix(text[i+1:], `\`) {
				return i + 2
			}
			if c < ' ' {
				return 0
			}
		case '(':
			if c == 'B' {
				return 3
			}
			return 0
		default:
			return 0
		}
	}
	return len(text)
}
