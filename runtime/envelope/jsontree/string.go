package jsontree

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Quotes returns the quote that text starts with and the one that closes it, or two empty strings.
func Quotes(text string) (opener, closer string) {
	if text == "" || text[0] != '"' && text[0] != '\'' && text[0] != "“"[0] {
		return "", ""
	}
	for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"”", "”"}, {"‘", "’"}} {
		if strings.HasPrefix(text, pair[0]) {
			return pair[0], pair[1]
		}
	}
	return "", ""
}

func (r *Reader) atQuote() bool {
	opener, _ := Quotes(r.text[r.pos:])
	return opener == `"` || r.Lenient && opener != ""
}

func (r *Reader) quoted() string {
	opener, closer := Quotes(r.text[r.pos:])
	if opener != `"` {
		r.repaired("quotes", "read "+opener+"…"+closer+" as a string")
	}
	r.pos += len(opener)
	var decoded []byte
	start, rawSpace, apostrophe := r.pos, false, false
	for r.err == nil {
		rest := r.text[r.pos:]
		switch {
		case rest == "":
			r.fail("the text ends inside a string")
			r.err.OpenQuote = opener
		case rest[0] == closer[0] && strings.HasPrefix(rest, closer):
			if rawSpace {
				r.repaired("raw_newline", "kept a raw line break or tab in a string")
			}
			if apostrophe {
				r.repaired("escaped_apostrophe", `read \' as '`)
			}
			content := r.text[start:r.pos]
			r.pos += len(closer)
			if decoded == nil {
				return content
			}
			return string(append(decoded, content...))
		case rest[0] == '\\':
			decoded = append(decoded, r.text[start:r.pos]...)
			if r.Lenient && strings.HasPrefix(rest, `\'`) {
				decoded, apostrophe = append(decoded, '\''), true
				r.pos += 2
			} else {
				decoded = utf8.AppendRune(decoded, r.escape())
			}
			start = r.pos
		case r.Lenient && (rest[0] == '\n' || rest[0] == '\r' || rest[0] == '\t'):
			rawSpace = true
			r.pos++
		case rest[0] < ' ':
			r.fail(fmt.Sprintf(`a string holds the control character U+%04X, which must be written \u%04x`, rest[0], rest[0]))
		case len(opener) > 1 && mayEndCurlyString(rest, opener):
			r.fail("the quotes of a string do not pair up; use straight double quotes")
		case rest[0] < utf8.RuneSelf:
			r.pos++
		default:
			r.multibyte(rest)
		}
	}
	return ""
}

// mayEndCurlyString reports a second reading: the string may have been closed with the wrong quote,
// and reading on would swallow the keys behind it.
func mayEndCurlyString(rest, opener string) bool {
	if rest[0] != '"' && rest[0] != '\'' {
		return strings.HasPrefix(rest, opener)
	}
	after := strings.TrimLeft(rest[1:], " \t\r\n")
	return after != "" && strings.IndexByte(",:}]", after[0]) >= 0
}

func (r *Reader) multibyte(rest string) {
	c, size := utf8.DecodeRuneInString(rest)
	switch {
	case !utf8.FullRuneInString(rest):
		r.pos = len(r.text)
	case c == utf8.RuneError && size == 1:
		r.fail(fmt.Sprintf("a string holds the byte 0x%02X, which is not UTF-8", rest[0]))
	default:
		r.pos += size
	}
}

func (r *Reader) escape() rune {
	rest := r.text[r.pos:]
	c, length := Unescape(rest)
	switch {
	case length > 0:
		r.pos += length
	case len(rest) < 12 && strings.Trim(rest, `\u0123456789abcdefABCDEF`) == "":
		r.pos = len(r.text)
	case utf16.IsSurrogate(hexEscape(rest)):
		r.fail("the escape " + rest[:6] + " is half of a surrogate pair")
	default:
		escaped, _ := utf8.DecodeRuneInString(rest[1:])
		r.fail(fmt.Sprintf(`a backslash before %q starts no valid escape; write a backslash itself as \\`, escaped))
	}
	return c
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Unescape reads the JSON escape that text starts with. The length is 0 if there is no valid one.
func Unescape(text string) (c rune, length int) {
	if len(text) < 2 {
		return 0, 0
	}
	if c := shortEscapes[text[1]]; c != 0 {
		return rune(c), 2
	}
	if c = hexEscape(text); c < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(c) {
		return c, 6
	}
	if c = utf16.DecodeRune(c, hexEscape(text[6:])); c == utf8.RuneError {
		return 0, 0
	}
	return c, 12
}

func hexEscape(text string) rune {
	if len(text) < 6 || text[:2] != `\u` {
		return -1
	}
	n, err := strconv.ParseUint(text[2:6], 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}
