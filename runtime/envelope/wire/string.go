package wire

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// word loads eight bytes, which the compiler does in one instruction.
func word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// stops marks quotes, backslashes and control characters in their high bit. Only the lowest mark
// is exact, and only that one is used. Flipping bit 1 moves the quote next to the controls.
func stops(w uint64) uint64 {
	quoteOrControl := (w ^ lowBits*0x02) - lowBits*0x21
	backslash := (w ^ lowBits*'\\') - lowBits
	return (quoteOrControl | backslash) &^ w & highBits
}

// plainEnd returns the offset of the next quote, backslash or control character, and whether the
// bytes before it are surely ASCII.
func plainEnd(text string, pos int) (end int, ascii bool) {
	var seen uint64
	for ; pos+8 <= len(text); pos += 8 {
		w := word(text[pos : pos+8])
		seen |= w
		if found := stops(w); found != 0 {
			return pos + bits.TrailingZeros64(found)/8, seen&highBits == 0
		}
	}
	for ; pos < len(text) && text[pos] >= ' ' && text[pos] != '"' && text[pos] != '\\'; pos++ {
		seen |= uint64(text[pos])
	}
	return pos, seen&highBits == 0
}

// String reads a string. One without escapes is a piece of the text, not a copy.
func (d *Decoder) String() string {
	if d.peek() != '"' {
		d.GiveUp()
		return ""
	}
	text, start := d.text, d.pos+1
	end, ascii := plainEnd(text, start)
	s := text[start:end]
	if end < len(text) && text[end] == '"' && (ascii || utf8.ValidString(s)) {
		d.pos = end + 1
	} else {
		s = d.escapedString(start, end, ascii)
	}
	if d.mode.Placeholders != nil && s != "" && s[0] == '<' && d.mode.Placeholders[s] {
		d.GiveUp()
	}
	return s
}

// escapedString goes on with a string whose plain start is text[pos:end].
func (d *Decoder) escapedString(pos, end int, ascii bool) string {
	text, out := d.text, &d.unescaped
	if out.Cap()-out.Len() < min(end-pos+128, len(text)-pos) {
		// Growing would copy the strings that are already handed out.
		*out = strings.Builder{}
		out.Grow(min(end-pos+max(256, min(pos/4, 4096)), len(text)-pos))
	}
	start := out.Len()
	for end < len(text) && (ascii || utf8.ValidString(text[pos:end])) {
		out.WriteString(text[pos:end])
		if text[end] == '"' {
			d.pos = end + 1
			return out.String()[start:]
		}
		c, length := jsontree.Unescape(text[end:])
		if text[end] != '\\' || length == 0 {
			break
		}
		out.WriteRune(c)
		pos = end + length
		end, ascii = plainEnd(text, pos)
	}
	d.GiveUp()
	return ""
}

// key reads an object's key and its colon.
func (d *Decoder) key() string {
	key := d.String()
	if d.peek() != ':' {
		d.GiveUp()
		return ""
	}
	d.pos++
	return key
}

// NullableString reads a string or null.
func (d *Decoder) NullableString() *string {
	if d.null() {
		return nil
	}
	s := cut(&d.strings)
	*s = d.String()
	return s
}

// Strings reads a list of strings.
func (d *Decoder) Strings() []string {
	if !d.first('[', ']') {
		return []string{}
	}
	if len(d.strings) < 2 {
		d.strings = make([]string, 6)
	}
	list := d.strings[:0]
	for more := true; more; more = d.more(']') {
		list = append(list, d.String())
	}
	d.strings = d.strings[min(len(list), len(d.strings)):]
	// With no spare capacity, appending to the list cannot overwrite its neighbours.
	return list[:len(list):len(list)]
}
