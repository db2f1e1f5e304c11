package wire

import (
	"encoding/binary"
	"math/bits"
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

// stops marks quotes, backslashes and control characters in their high bit, and may mark bytes that are
// not ASCII. Only the lowest mark is exact, and only that one is used. Flipping bit 1 moves the quote
// next to the controls.
func stops(w uint64) uint64 {
	quoteOrControl := (w ^ lowBits*0x02) - lowBits*0x21
	backslash := (w ^ lowBits*'\\') - lowBits
	return quoteOrControl | backslash
}

// plainEnd returns the offset of the next quote, backslash or control character, and whether the
// bytes before it are surely ASCII.
func plainEnd(text string, pos int) (end int, ascii bool) {
	var seen uint64
	for ; pos+8 <= len(text); pos += 8 {
		w := word(text[pos : pos+8])
		seen |= w
		if found := stops(w) &^ w & highBits; found != 0 {
			return pos + bits.TrailingZeros64(found)/8, seen&highBits == 0
		}
	}
	for ; pos < len(text) && text[pos] >= ' ' && text[pos] != '"' && text[pos] != '\\'; pos++ {
		seen |= uint64(text[pos])
	}
	return pos, seen&highBits == 0
}

// copyPlain copies sixteen bytes at a time, and returns how many of them were plain ASCII. It may stop
// short near the end of either side.
func copyPlain(to []byte, from string) int {
	length := 0
	for last := min(len(from), len(to)) - 16; length <= last; length += 16 {
		source, target := from[length:length+16], (*[16]byte)(to[length:length+16])
		head, tail := word(source), word(source[8:])
		binary.LittleEndian.PutUint64(target[:], head)
		binary.LittleEndian.PutUint64(target[8:], tail)
		if found := (stops(head) | head) & highBits; found != 0 {
			return length + bits.TrailingZeros64(found)/8
		}
		if found := (stops(tail) | tail) & highBits; found != 0 {
			return length + 8 + bits.TrailingZeros64(found)/8
		}
	}
	return length
}

// String reads a string. It copies it to the block as it looks at it, which costs next to nothing.
func (d *Decoder) String() (s string) {
	if d.peek() != '"' {
		d.GiveUp()
		return ""
	}
	from, to := d.text[d.pos+1:], d.block[d.used:]
	if length := copyPlain(to, from); uint(length) < uint(len(from)) && from[length] == '"' {
		s = asString(to[:length])
		d.pos += length + 2
	} else {
		s = d.restOfString(length)
	}
	d.used += len(s)
	if d.mode.Placeholders != nil && s != "" && s[0] == '<' && d.mode.Placeholders[s] {
		d.GiveUp()
	}
	return s
}

// restOfString goes on with a string of which length plain ASCII bytes are in the block.
func (d *Decoder) restOfString(length int) string {
	text, pos := d.text, d.pos+1+length
	checked, ascii := length, true
	for {
		end, plainASCII := plainEnd(text, pos)
		if end == len(text) {
			break
		}
		d.makeRoom(length, end-pos+utf8.UTFMax)
		to := d.block[d.used:]
		length += copy(to[length:], text[pos:end])
		// Escapes give whole characters, so they cannot mend a broken one.
		if ascii = ascii && plainASCII; text[end] == '"' && (ascii || utf8.Valid(to[checked:length])) {
			d.pos = end + 1
			return asString(to[:length])
		}
		c, size := jsontree.Unescape(text[end:])
		if text[end] != '\\' || size == 0 {
			break
		}
		length += utf8.EncodeRune(to[length:], c)
		pos = end + size
	}
	d.GiveUp()
	return ""
}

// key reads an object's key and its colon.
func (d *Decoder) key() string {
	key := d.String()
	d.colon()
	return key
}

func (d *Decoder) colon() {
	if d.peek() == ':' {
		d.pos++
	} else {
		d.GiveUp()
	}
}

// NullableString reads a string or null.
func (d *Decoder) NullableString() *string {
	if d.null() {
		return nil
	}
	s := cut(&d.strings, 8)
	*s = d.String()
	return s
}

// Strings reads a list of strings.
func (d *Decoder) Strings() []string {
	if !d.first('[', ']') {
		return []string{}
	}
	if len(d.strings) < 2 {
		d.strings = make([]string, 4)
	}
	list := d.strings[:0]
	for more := true; more; more = d.more(']') {
		list = append(list, d.String())
	}
	d.strings = d.strings[min(len(list), len(d.strings)):]
	// With no spare capacity, appending to the list cannot overwrite its neighbours.
	return list[:len(list):len(list)]
}
