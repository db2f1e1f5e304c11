package wire

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// These read and write the Go types that a spec chooses with go_type and go_optional. Each reader
// gives up on a value that its type cannot hold.

// Integer is a Go type that holds whole numbers.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Float is a Go type that holds numbers with a fraction.
type Float interface{ ~float32 | ~float64 }

// AsInteger requires a number that N holds.
func AsInteger[N Integer](d *Decoder, n int64) N {
	narrow := N(n)
	d.Require(int64(narrow) == n && (narrow < 0) == (n < 0))
	return narrow
}

// PutInteger writes a whole number of any size.
func PutInteger[N Integer](e *Encoder, n N) { e.write([]byte(integerText(n))...) }

func integerText[N Integer](n N) string {
	if n < 0 {
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatUint(uint64(n), 10)
}

// AsFloat requires a number in the range of F, and returns the nearest one that F has.
func AsFloat[F Float](d *Decoder, f float64) F {
	if isFloat32[F]() && math.Abs(f) > math.MaxFloat32 {
		d.Require(false) // The interpreter knows which of these round down.
		return F(math.Copysign(math.MaxFloat32, f))
	}
	return F(f)
}

// Widened returns the number that f is written as, so that the float32 0.1 gives 0.1.
func Widened[F Float](f F) float64 {
	if !isFloat32[F]() {
		return float64(f)
	}
	wide, _ := strconv.ParseFloat(strconv.FormatFloat(float64(f), 'g', -1, 32), 64)
	return wide
}

func isFloat32[F Float]() bool { return reflect.TypeFor[F]().Kind() == reflect.Float32 }

// PutFloat writes a number of either size.
func PutFloat[F Float](e *Encoder, f F) { PutNumber(e, Widened(f)) }

// AsTime requires a timestamp that a time.Time holds exactly.
func AsTime(d *Decoder, s string) time.Time {
	moment, ok := shape.ExactTime(s)
	d.Require(ok)
	return moment
}

// PutTime writes a time as a timestamp.
func PutTime(e *Encoder, t time.Time) {
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC() // RFC 3339 has no seconds in an offset, so the moment would move.
	}
	PutString(e, t.Format(time.RFC3339Nano))
}

// AsDuration requires an ISO 8601 duration that a time.Duration holds exactly.
func AsDuration(d *Decoder, s string) time.Duration {
	length, ok := shape.ParseDuration(s)
	d.Require(ok)
	return length
}

// PutDuration writes a duration as ISO 8601 does.
func PutDuration(e *Encoder, length time.Duration) { PutString(e, shape.FormatDuration(length)) }

// AsAny gives what encoding/json would, but for a json.Number in place of each number that a float64
// would change: a whole one with too many digits, or one that is out of range.
func AsAny(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // Raw has checked the text, or else the Decoder has given up.
	return withFloats(value)
}

func withFloats(value any) any {
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			v[i] = withFloats(item)
		}
	case map[string]any:
		for key, item := range v {
			v[key] = withFloats(item)
		}
	case json.Number:
		f, err := v.Float64()
		isWhole := !strings.ContainsAny(string(v), ".eE")
		if err == nil && (!isWhole || math.Abs(f) < 1<<53) {
			return f
		}
	}
	return value
}

// PutAny writes a value as encoding/json does.
func PutAny(e *Encoder, value any) {
	text, err := json.Marshal(value)
	if err != nil {
		e.fail(err.Error())
	}
	e.write(text...)
}

// IsZero reports whether a struct is its type's zero value.
func IsZero[T any](value *T) bool { return reflect.ValueOf(value).Elem().IsZero() }

// StringPointer returns a pointer to a copy of s, which costs less than new.
func (d *Decoder) StringPointer(s string) *string {
	const bytesPerString = 48 // A guess, so that a short document gets a small block.
	pointer := cut(&d.strings, min((len(d.text)-d.pos)/bytesPerString+1, 64))
	*pointer = s
	return pointer
}

// IntPointer is StringPointer for a whole number.
func (d *Decoder) IntPointer(n int64) *int64 {
	pointer := cut(&d.ints, 32)
	*pointer = n
	return pointer
}

// BoolPointer is StringPointer for a bool.
func (d *Decoder) BoolPointer(b bool) *bool {
	pointer := cut(&d.bools, 64)
	*pointer = b
	return pointer
}

// PutIntegerMap is PutKeyedMap for keys of any integer type.
func PutIntegerMap[K Integer, T any](e *Encoder, entries map[K]T, value func(*Encoder, T)) {
	if e.Begin() {
		PutIntegerEntries(e, entries, value)
		e.End()
	}
}

// PutIntegerEntries is PutEntries for keys of any integer type.
func PutIntegerEntries[K Integer, T any](e *Encoder, entries map[K]T, value func(*Encoder, T)) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value(e.Key(integerText(key)), entries[key])
	}
}
