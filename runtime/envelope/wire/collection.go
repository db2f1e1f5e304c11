package wire

import (
	"encoding/json"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// List reads a list. An empty one is not nil.
func List[T any](d *Decoder, item func(*Decoder) T) []T {
	if !d.first('[', ']') {
		return []T{}
	}
	list := make([]T, 0, 2)
	for more := true; more; more = d.more(']') {
		if len(list) == cap(list) && len(list) < 4096 {
			list = slices.Grow(list, 3*len(list))
		}
		list = append(list, item(d))
	}
	return list
}

// Map reads an object with any keys. An empty one is not nil.
func Map[T any](d *Decoder, value func(*Decoder) T) map[string]T {
	entries, count := map[string]T{}, 0
	for more := d.first('{', '}'); more; more = d.more('}') {
		key := d.key()
		entries[key] = value(d)
		count++
	}
	if count != len(entries) {
		d.GiveUp()
	}
	return entries
}

// KeyedMap is Map for keys that have a type.
func KeyedMap[K comparable, T any](d *Decoder, key func(*Decoder) K, value func(*Decoder) T) map[K]T {
	entries := map[K]T{}
	for more := d.first('{', '}'); more; more = d.more('}') {
		Entry(d, &entries, key, value)
	}
	return entries
}

// Entry reads a key and its value into a map, which it makes if need be.
func Entry[K comparable, T any](d *Decoder, entries *map[K]T, key func(*Decoder) K, value func(*Decoder) T) {
	k := key(d)
	if _, twice := (*entries)[k]; twice {
		d.GiveUp()
	}
	if *entries == nil {
		*entries = map[K]T{}
	}
	d.colon()
	(*entries)[k] = value(d)
}

// IntKey reads a key that holds a whole number.
func (d *Decoder) IntKey() int64 {
	n, ok := shape.IntKey(d.String())
	if !ok {
		d.GiveUp()
	}
	return n
}

// Nullable reads null as a nil pointer.
func Nullable[T any](d *Decoder, read func(*Decoder) T) *T {
	if d.null() {
		return nil
	}
	return new(read(d))
}

// OrNil reads null as a nil list or map.
func OrNil[T any](d *Decoder, read func(*Decoder) T) (value T) {
	if d.null() {
		return value
	}
	return read(d)
}

// Raw reads any value as it was written.
func (d *Decoder) Raw() json.RawMessage {
	d.peek()
	start := d.pos
	if d.skip(); d.unsure {
		return nil
	}
	return json.RawMessage(d.text[start:d.pos])
}

// skip steps over a value, checking its syntax and that no key comes twice.
func (d *Decoder) skip() {
	switch d.peek() {
	case '"':
		skipped := d.String()
		d.used -= len(skipped)
	case 't', 'f':
		d.Bool()
	case '[':
		for more := d.first('[', ']'); more; more = d.more(']') {
			d.skip()
		}
	case '{':
		base := len(d.keys)
		for more := d.first('{', '}'); more; more = d.more('}') {
			d.keys = append(d.keys, d.key())
			d.skip()
		}
		d.popDistinctKeys(base)
	default:
		if !d.null() {
			d.numberText()
		}
	}
}

func (d *Decoder) popDistinctKeys(base int) {
	keys := d.keys[base:]
	d.keys = d.keys[:base]
	slices.Sort(keys)
	if len(slices.Compact(keys)) != len(keys) {
		d.GiveUp()
	}
}
