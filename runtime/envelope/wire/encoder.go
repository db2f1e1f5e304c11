package wire

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// MaxDepth is the most nesting that is ever read or written, as in encoding/json.
const MaxDepth = 10000

// Encoder writes one JSON value and checks nothing that a decoder can check afterwards.
type Encoder struct {
	buf   []byte
	depth int
	fault string
}

// Encode writes a value. With a fault, which says why the value has no JSON, the text ends at the
// place of the fault.
func Encode[T any](value T, write func(*Encoder, T)) (text []byte, fault string) {
	e := &Encoder{buf: make([]byte, 0, 512)}
	write(e, value)
	return e.buf, e.fault
}

func (e *Encoder) write(text ...byte) {
	if e.fault == "" {
		e.buf = append(e.buf, text...)
	}
}

func (e *Encoder) fail(fault string) {
	if e.fault == "" {
		e.fault = fault
	}
}

// open reports false after a fault, which ends the walk through a value that contains itself.
func (e *Encoder) open(opener byte) bool {
	if e.depth++; e.depth > MaxDepth {
		e.fail("the value nests too deep or contains itself")
	}
	e.write(opener)
	return e.fault == ""
}

func (e *Encoder) close(closer byte) {
	e.depth--
	e.write(closer)
}

func (e *Encoder) comma() {
	if last := e.buf[len(e.buf)-1]; last != '{' && last != '[' {
		e.write(',')
	}
}

// Begin starts an object and reports whether to go on.
func (e *Encoder) Begin() bool { return e.open('{') }

// End ends an object.
func (e *Encoder) End() { e.close('}') }

// Key writes a key. Its value comes next.
func (e *Encoder) Key(key string) *Encoder {
	e.comma()
	PutString(e, key)
	e.write(':')
	return e
}

// Extra writes the unknown keys that an object kept.
func (e *Encoder) Extra(extra map[string]json.RawMessage) { PutEntries(e, extra, PutRaw) }

// OneMember reports whether exactly one of a union's members is set.
func (e *Encoder) OneMember(set ...bool) bool {
	if i := slices.Index(set, true); i < 0 || slices.Contains(set[i+1:], true) {
		e.fail("exactly one member of the union must be set")
	}
	return e.fault == ""
}

// PutString writes a string.
func PutString[S ~string](e *Encoder, s S) {
	if e.fault == "" {
		e.buf = jsontree.AppendString(e.buf, string(s))
	}
}

// PutInt writes a whole number.
func PutInt(e *Encoder, n int64) { e.write(strconv.AppendInt(make([]byte, 0, 20), n, 10)...) }

// PutBool writes true or false.
func PutBool(e *Encoder, b bool) { e.write(strconv.AppendBool(make([]byte, 0, 5), b)...) }

// PutNumber writes a number.
func PutNumber(e *Encoder, f float64) {
	text, err := json.Marshal(f)
	if err != nil {
		e.fail(strconv.FormatFloat(f, 'g', -1, 64) + " is not a JSON number")
	}
	e.write(text...)
}

// PutRaw writes raw JSON, or null for none.
func PutRaw(e *Encoder, raw json.RawMessage) {
	switch {
	case len(raw) == 0:
		e.null()
	case json.Valid(raw):
		e.write(raw...)
	default:
		e.fail("the raw value is not JSON")
	}
}

func (e *Encoder) null() { e.write([]byte("null")...) }

// PutList writes a list, and nil as an empty one.
func PutList[T any](e *Encoder, list []T, item func(*Encoder, T)) {
	if !e.open('[') {
		return
	}
	PutItems(e, list, item)
	e.close(']')
}

// PutItems adds items to the list or tuple that is being written.
func PutItems[T any](e *Encoder, items []T, item func(*Encoder, T)) {
	for _, value := range items {
		item(e.Item(), value)
	}
}

// PutMap writes a map in the order of its keys, and nil as an empty one.
func PutMap[T any](e *Encoder, entries map[string]T, value func(*Encoder, T)) {
	PutKeyedMap(e, entries, value)
}

// MapKey is the Go type of a map's keys: a string, an enum or a whole number.
type MapKey interface{ ~string | int64 }

// PutKeyedMap is PutMap for keys that have a type.
func PutKeyedMap[K MapKey, T any](e *Encoder, entries map[K]T, value func(*Encoder, T)) {
	if e.Begin() {
		PutEntries(e, entries, value)
		e.End()
	}
}

// PutEntries adds a map's entries to the object that is being written.
func PutEntries[K MapKey, T any](e *Encoder, entries map[K]T, value func(*Encoder, T)) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value(e.Key(keyText(key)), entries[key])
	}
}

// keyText does not use package fmt, which would call a String method that a user has given an enum.
func keyText[K MapKey](key K) string {
	if n, whole := any(key).(int64); whole {
		return strconv.FormatInt(n, 10)
	}
	return reflect.ValueOf(key).String()
}

// PutNullable writes a nil pointer as null.
func PutNullable[T any](e *Encoder, value *T, write func(*Encoder, T)) {
	if value == nil {
		e.null()
	} else {
		write(e, *value)
	}
}

// PutOrNull writes a nil list or map as null.
func PutOrNull[T any](e *Encoder, isNil bool, value T, write func(*Encoder, T)) {
	if isNil {
		e.null()
	} else {
		write(e, value)
	}
}
