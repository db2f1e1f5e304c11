// Package wire is the fast path that generated code runs on. It is not for hand-written code.
//
// A Decoder makes one pass without reflection and has two answers: valid, or not sure. Whatever it
// is not sure of goes to the interpreter in package envelope, so no message is made here.
package wire

import (
	"math"
	"sync"
)

// Decoder reads one JSON value. Once it is unsure, every read returns at once with a zero value.
type Decoder struct {
	text   string
	pos    int
	unsure bool
	mode   Mode
	// depth counts down from the limit.
	depth int
	// lookahead counts the bytes that were read twice to find a union's tag.
	lookahead int

	blocks

	// keys is a stack of the keys that no Layout tracks, kept to find duplicates.
	keys []string
}

// Mode says how a text is to be read.
type Mode struct {
	MaxDepth int
	// Placeholders is set for an agent's reply. There, an unknown key may need a repair and one of
	// these strings may be an echo of the prompt, so both make the Decoder unsure.
	Placeholders map[string]bool
	// Trusted skips the checks, for a text that the interpreter has accepted and WithMembers
	// has written out.
	Trusted bool
}

var decoders = sync.Pool{New: func() any { return new(Decoder) }}

// Decode reads the value at text[start:] and returns the offset behind it. The value is of no use
// unless it is sure.
func Decode[T any](text string, start int, mode Mode, read func(*Decoder) T) (value *T, end int, sure bool) {
	d := decoders.Get().(*Decoder)
	d.text, d.pos, d.mode, d.depth = text, start, mode, mode.MaxDepth
	if mode.Trusted {
		d.depth = math.MaxInt
	}
	value = new(T)
	*value = read(d)
	end, sure = d.pos, !d.unsure
	d.release()
	return value, end, sure
}

// release hands the rest of the blocks to the next document, but for those that would keep much of
// this one alive.
func (d *Decoder) release() {
	if cap(d.keys) > 64 || len(d.block) > blockSize {
		return
	}
	clear(d.keys[:cap(d.keys)])
	d.text, d.mode, d.strings, d.keys, d.unsure, d.lookahead = "", Mode{}, nil, d.keys[:0], false, 0
	decoders.Put(d)
}

// Default returns a new copy of a default value.
func Default[T any](text string, read func(*Decoder) T) T {
	value, _, _ := Decode(text, 0, Mode{Trusted: true}, read)
	return *value
}

// GiveUp leaves the text to the interpreter.
func (d *Decoder) GiveUp() { d.unsure, d.pos = true, len(d.text) }

// Require gives up unless a constraint holds.
func (d *Decoder) Require(holds bool) {
	if !holds && !d.mode.Trusted {
		d.GiveUp()
	}
}

// RequireInReply is Require for what only an agent is held to, such as the members of an open enum.
func (d *Decoder) RequireInReply(holds bool) {
	if !holds && d.mode.Placeholders != nil {
		d.GiveUp()
	}
}

// peek moves to the next token and returns its first byte, or 0 at the end.
func (d *Decoder) peek() (c byte) {
	d.pos, c = nextToken(d.text, d.pos)
	return c
}

// nextToken skips white space, and returns the offset and the byte after it. The byte is 0 at the end.
func nextToken(text string, pos int) (int, byte) {
	for ; uint(pos) < uint(len(text)); pos++ {
		if c := text[pos]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return pos, c
		}
	}
	return pos, 0
}

// open steps into an object or a list.
func (d *Decoder) open(opener byte) bool {
	if d.peek() != opener || d.depth == 0 {
		d.GiveUp()
		return false
	}
	d.pos++
	d.depth--
	return true
}

// first steps into an object or a list and reports whether it has content.
func (d *Decoder) first(opener, closer byte) bool {
	if !d.open(opener) {
		return false
	}
	if d.peek() == closer {
		d.pos++
		d.depth++
		return false
	}
	return true
}

// more steps over what follows an item and reports whether another one comes.
func (d *Decoder) more(closer byte) bool {
	switch d.peek() {
	case ',':
		d.pos++
		return true
	case closer:
		d.pos++
		d.depth++
	default:
		d.GiveUp()
	}
	return false
}
