package wire

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"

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

// stops marks in their high bit the quotes, the backslashes, the control characters and the bytes that
// are not ASCII. Only the lowest mark is exact, and only that one is used. Flipping bit 1 moves the
// quote next to the controls.
func stops(w uint64) uint64 {
	quoteOrControl := (w ^ lowBits*0x02) - lowBits*0x21
	backslash := (w ^ lowBits*'\\') - lowBits
	return (quoteOrControl | backslash) & highBits
}

// String reads a string. It copies it to the block as it looks at it, which costs next to nothing.
func (d *Decoder) String() string {
	text, pos := d.text, d.pos
	if uint(pos) >= uint(len(text)) || text[pos] != '"' {
		if d.peek() != '"' {
			d.GiveUp()
			return ""
		}
		pos = d.pos
	}
	pos++
	used, length := d.used, 0
	for last := min(len(text)-pos, len(d.block)-used) - 16; length <= last; {
		source, target := sixteen(unsafe.StringData(text), pos+length), sixteen(unsafe.SliceData(d.block), used+length)
		head, tail := binary.LittleEndian.Uint64(source[:8]), binary.LittleEndian.Uint64(source[8:])
		*target = *source
		if head, tail = stops(head), stops(tail); head|tail == 0 {
			length += 16
			continue
		}
		if head == 0 {
			head, length = tail, length+8
		}
		if length += bits.TrailingZeros64(head) >> 3; text[pos+length] != '"' || d.mode.Placeholders != nil {
			break
		}
		d.pos, d.used = pos+length+1, used+length
		return unsafe.String(&sixteen(unsafe.SliceData(d.block), used)[0], length)
	}
	s := d.restOfString(pos+length, length)
	d.used += len(s)
	if d.mode.Placeholders != nil && s != "" && s[0] == '<' && d.mode.Placeholders[s] {
		d.GiveUp()
	}
	return s
}

// sixteen returns the bytes at an offset from start. The caller has made sure that they exist, which
// saves two bounds checks in the decoder's hottest loop.
func sixteen(start *byte, offset int) *[16]byte {
	return (*[16]byte)(unsafe.Add(unsafe.Pointer(start), offset))
}

// plainEnd returns the offset of the next quote, backslash or control character, and whether the
// bytes before it are surely ASCII.
func plainEnd(text string, pos int) (end int, ascii bool) {
	var seen uint64
	for ; pos+8 <= len(text); pos += 8 {
		w := word(text[pos : pos+8])
		seen |= w
		if found := stops(w) &^ w; found != 0 {
			return pos + bits.TrailingZeros64(found)/8, seen&highBits == 0
		}
	}
	for ; pos < len(text) && text[pos] >= ' ' && text[pos] != '"' && text[pos] != '\\'; pos++ {
		seen |= uint64(text[pos])
	}
	return pos, seen&highBits == 0
}

// restOfString goes on at pos with a string of which length plain ASCII bytes are in the block.
func (d *Decoder) restOfString(pos, length int) string {
	text := d.text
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
