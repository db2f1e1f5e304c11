package envelope

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Optional is a field whose key may be absent. Its zero value is absent.
type Optional[T any] struct {
	Value   T
	Present bool
}

// Some returns a field that is present.
func Some[T any](value T) Optional[T] { return Optional[T]{value, true} }

// Get returns the value and whether it is present.
func (o Optional[T]) Get() (T, bool) { return o.Value, o.Present }

// Or returns the value, or fallback if it is absent.
func (o Optional[T]) Or(fallback T) T {
	if o.Present {
		return o.Value
	}
	return fallback
}

// Format prints the value as package fmt would print it alone, or what it points to, and nothing if it
// is absent. %#v shows the whole struct.
func (o Optional[T]) Format(f fmt.State, verb rune) {
	switch {
	case verb == 'v' && f.Flag('#'):
		fmt.Fprintf(f, "%T{Value:%#v, Present:%t}", o, o.Value, o.Present)
	case o.Present:
		fmt.Fprintf(f, fmt.FormatString(f, verb), printed(o.Value))
	}
}

// String returns what fmt.Print would print.
func (o Optional[T]) String() string { return fmt.Sprint(o) }

// printed steps through a pointer that fmt would show as an address.
func printed(value any) any {
	pointer := reflect.ValueOf(value)
	if pointer.Kind() == reflect.Pointer && !pointer.IsNil() && pointer.Elem().Kind() != reflect.Struct {
		return pointer.Elem().Interface()
	}
	return value
}

// IsZero reports absence, for the omitzero option of encoding/json.
func (o Optional[T]) IsZero() bool { return !o.Present }

// MarshalJSON writes the value, or null if it is absent.
func (o Optional[T]) MarshalJSON() ([]byte, error) {
	if !o.Present {
		return []byte("null"), nil
	}
	return json.Marshal(o.Value)
}

// UnmarshalJSON reads a value that is present.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	o.Present = true
	return json.Unmarshal(data, &o.Value)
}

// Timestamp is an RFC 3339 date and time. It keeps the text, so its offset and its digits survive
// decoding and encoding.
type Timestamp string

// TimestampOf returns the Timestamp of t.
func TimestampOf(t time.Time) Timestamp { return Timestamp(t.Format(time.RFC3339Nano)) }

// Time returns the moment. It is the zero time if t is not valid, which a decoded one always is.
func (t Timestamp) Time() time.Time {
	moment, _ := shape.ParseTimestamp(string(t))
	return moment
}
