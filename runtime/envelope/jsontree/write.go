package jsontree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
)

// String returns v as compact JSON.
func (v *Value) String() string { return string(v.append(nil)) }

// Head returns at least the first n bytes of String, without writing much more than those.
func (v *Value) Head(n int) string { return string(v.appendUpTo(nil, n)) }

// Indent returns v as JSON indented by two spaces, with no final newline.
func (v *Value) Indent() string {
	var out bytes.Buffer
	if compact := v.append(nil); json.Indent(&out, compact, "", "  ") != nil {
		return string(compact) // Too deep to indent.
	}
	return out.String()
}

// MarshalJSON writes v with its keys in order.
func (v Value) MarshalJSON() ([]byte, error) { return v.append(nil), nil }

// UnmarshalJSON reads v with Parse.
func (v *Value) UnmarshalJSON(data []byte) error {
	parsed, err := Parse(string(data))
	if err == nil {
		*v = *parsed
	}
	return err
}

func (v *Value) append(b []byte) []byte { return v.appendUpTo(b, math.MaxInt) }

func (v *Value) appendUpTo(b []byte, limit int) []byte {
	switch {
	case v == nil || v.Type == Null:
		return append(b, "null"...)
	case v.Type == String:
		return AppendString(b, v.Text)
	case v.Type == Array:
		b = append(b, '[')
		for i, item := range v.Items {
			if len(b) >= limit {
				return b
			}
			if i > 0 {
				b = append(b, ',')
			}
			b = item.appendUpTo(b, limit)
		}
		return append(b, ']')
	case v.Type == Object:
		b = append(b, '{')
		for i, m := range v.Members {
			if len(b) >= limit {
				return b
			}
			if i > 0 {
				b = append(b, ',')
			}
			b = m.Value.appendUpTo(append(AppendString(b, m.Key), ':'), limit)
		}
		return append(b, '}')
	}
	return append(b, v.Text...)
}

// AppendString appends s as a JSON string. Unlike encoding/json it leaves <, > and & readable, and
// passes invalid UTF-8 through for a reader to refuse, not replaced in silence.
func AppendString(b []byte, s string) []byte {
	b = append(b, '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		b = append(b, s[start:i]...)
		start = i + 1
		switch c {
		case '"', '\\':
			b = append(b, '\\', c)
		case '\n':
			b = append(b, `\n`...)
		case '\r':
			b = append(b, `\r`...)
		case '\t':
			b = append(b, `\t`...)
		default:
			b = fmt.Appendf(b, `\u%04x`, c)
		}
	}
	return append(append(b, s[start:]...), '"')
}
