package wire

import (
	"encoding/binary"
	"encoding/json"
	"strings"
	"unsafe"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Key is one field of a Layout.
type Key struct {
	name     string
	required bool
	// written is the key in quotes with its colon; head and tail are its first sixteen bytes.
	written        string
	head, headMask uint64
	tail, tailMask uint64
}

// Required is a key that must be there.
func Required(name string) Key { return Key{name: name, required: true} }

// Omissible is a key that may be absent.
func Omissible(name string) Key { return Key{name: name} }

// Unknown says what becomes of keys that a Layout does not have.
type Unknown int

// The policies for unknown keys.
const (
	IgnoreUnknown Unknown = iota
	KeepUnknown
	RejectUnknown
	// ReadFurther has the caller read them, as entries of a typed map.
	ReadFurther
)

// Layout is an object's keys in spec order, which is the order that they mostly come in.
type Layout struct {
	keys []Key
	// tracked is the first 64 keys, for which an Object has a bit each.
	tracked []Key
	index   map[string]int
	unknown Unknown
	// required has a bit for each of the first 64 keys.
	required      uint64
	requiredCount int
}

// NewLayout prepares the keys for matching.
func NewLayout(unknown Unknown, keys ...Key) *Layout {
	layout := &Layout{keys: keys, tracked: keys[:min(len(keys), 64)], unknown: unknown, index: make(map[string]int, len(keys))}
	for i := range keys {
		key := &keys[i]
		layout.index[key.name] = i
		if key.required {
			layout.required |= 1 << i
			layout.requiredCount++
		}
		key.written = string(jsontree.AppendString(nil, key.name)) + ":"
		padded := key.written + strings.Repeat("\x00", 16)
		key.head, key.tail = word(padded), word(padded[8:])
		key.headMask, key.tailMask = 1<<(8*len(key.written))-1, 1<<(8*max(0, len(key.written)-8))-1
	}
	return layout
}

// Object walks the keys of one object. After each Next, the caller reads the value of Key.
type Object struct {
	// field is the key's place in the Layout.
	field int
	// Extra holds the unknown keys under KeepUnknown.
	Extra map[string]json.RawMessage

	d        *Decoder
	layout   *Layout
	seen     uint64
	seenPast []bool // from the 65th key on
	keysBase int
}

// Object starts on an object.
func (d *Decoder) Object(layout *Layout) Object {
	return Object{field: -1, d: d, layout: layout, keysBase: len(d.keys)}
}

// Next moves to the value of the next known key. At the object's end it checks the required ones.
func (o *Object) Next() bool {
	d, layout := o.d, o.layout
	text := d.text
	pos, c := nextToken(text, d.pos)
	switch {
	case c == ',' && o.field >= 0:
	case c == '{' && o.field < 0 && d.depth > 0:
		d.depth--
	case c == '}' && o.field >= 0:
		d.pos = pos + 1
		d.depth++
		if layout.required&^o.seen == 0 && len(layout.keys) <= 64 && len(d.keys) == o.keysBase {
			return false
		}
		return o.end()
	default:
		d.GiveUp()
		return o.end()
	}
	pos, c = nextToken(text, pos+1)
	if pos+16 < len(text) {
		rest := sixteen(unsafe.StringData(text), pos)
		head, tail := binary.LittleEndian.Uint64(rest[:8]), binary.LittleEndian.Uint64(rest[8:])
		// The key is most likely the next in spec order, or one that follows some absent ones.
		for next := uint(o.field + 1); next < uint(len(layout.tracked)); next++ {
			key := &layout.tracked[next]
			if (head^key.head)&key.headMask|(tail^key.tail)&key.tailMask != 0 ||
				len(key.written) > 16 && !strings.HasPrefix(text[pos:], key.written) {
				if key.required {
					break
				}
				continue
			}
			bit := uint64(1) << (next & 63)
			if o.seen&bit != 0 {
				break
			}
			if pos += len(key.written); uint(pos) < uint(len(text)) && text[pos] == ' ' {
				pos++
			}
			d.pos, o.field, o.seen = pos, int(next), o.seen|bit
			return true
		}
	}
	if d.pos = pos; c == '}' && o.field < 0 {
		d.more('}')
		return o.end()
	}
	return o.lookUp()
}

// lookUp finds the next known key where it is not the expected one.
func (o *Object) lookUp() bool {
	d := o.d
	for more := true; more; more = d.more('}') {
		start := d.pos
		key := d.key()
		field, known := o.layout.index[key]
		switch {
		case known && o.has(field):
			d.GiveUp()
		case known:
			o.mark(field)
			return true
		case o.layout.unknown == ReadFurther:
			if d.Require(d.mode.Placeholders == nil); !d.unsure {
				d.pos, o.field = start, len(o.layout.keys)
				return true
			}
		case o.layout.unknown == KeepUnknown:
			if o.Extra == nil {
				o.Extra = map[string]json.RawMessage{}
			}
			o.Extra[key] = d.Raw()
		default:
			d.skip()
		}
		d.keys = append(d.keys, key)
		d.Require(o.layout.unknown != RejectUnknown && d.mode.Placeholders == nil)
	}
	return o.end()
}

func (o *Object) mark(field int) {
	o.field = field
	if o.seen |= 1 << field; field >= 64 {
		if o.seenPast == nil {
			o.seenPast = make([]bool, len(o.layout.keys))
		}
		o.seenPast[field] = true
	}
}

// Key returns the key that Next has moved to.
func (o *Object) Key() string { return o.layout.keys[o.field].name }

// AtFurther reports whether Next has stopped before a key that the Layout does not have. The caller
// then reads that key and its value with Entry.
func (o *Object) AtFurther() bool { return o.field == len(o.layout.keys) }

// Lacks reports whether the object came without one of its Layout's keys.
func (o *Object) Lacks(key string) bool { return !o.has(o.layout.index[key]) }

// has reports whether the object had the field.
func (o *Object) has(field int) bool {
	return o.seen&(1<<field) != 0 || o.seenPast != nil && o.seenPast[field]
}

func (o *Object) end() bool {
	o.d.Require(o.layout.required&^o.seen == 0)
	for field := 64; field < len(o.layout.keys); field++ {
		o.d.Require(!o.layout.keys[field].required || o.has(field))
	}
	if len(o.d.keys) > o.keysBase {
		o.d.popDistinctKeys(o.keysBase)
	}
	return false
}
