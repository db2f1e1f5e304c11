package jsontree

import (
	"strconv"
	"strings"
)

// IsWhole reports whether v is a number without a fraction, such as 3, 3.0 or 1e30.
func (v *Value) IsWhole() bool { return v.Is(Number) && parseDecimal(v.Text).exponent >= 0 }

// Int returns v's exact value if it is a whole number that fits 64 bits.
func (v *Value) Int() (int64, bool) {
	if !v.Is(Number) {
		return 0, false
	}
	d := parseDecimal(v.Text)
	if d.exponent < 0 || d.exponent > 19 || len(d.digits) > 19 {
		return 0, false
	}
	sign := "+0"
	if d.negative {
		sign = "-0"
	}
	n, err := strconv.ParseInt(sign+d.digits+strings.Repeat("0", int(d.exponent)), 10, 64)
	return n, err == nil
}

// Float returns the nearest float64 if v is a number within that type's range.
func (v *Value) Float() (float64, bool) {
	if !v.Is(Number) {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.Text, 64)
	return f, err == nil
}

// decimal is digits × 10^exponent, with no zero at either end of digits. It is never expanded, so
// 1e999999999 costs no more than its text.
type decimal struct {
	negative bool
	digits   string
	exponent int64
}

func parseDecimal(literal string) decimal {
	var d decimal
	literal, d.negative = strings.CutPrefix(literal, "-")
	if e := strings.IndexAny(literal, "eE"); e >= 0 {
		// Out of range, ParseInt gives the nearest value, and 62 bits leave room for the sum below.
		d.exponent, _ = strconv.ParseInt(literal[e+1:], 10, 62)
		literal = literal[:e]
	}
	whole, fraction, _ := strings.Cut(literal, ".")
	significant := strings.TrimLeft(whole+fraction, "0")
	d.digits = strings.TrimRight(significant, "0")
	if d.digits == "" {
		return decimal{}
	}
	d.exponent += int64(len(significant) - len(d.digits) - len(fraction))
	return d
}

// NumberLen returns where the JSON number at the start of text ends, or stops being one.
func NumberLen(text string) (end int, ok bool) {
	accept := func(set string) bool {
		if end < len(text) && strings.IndexByte(set, text[end]) >= 0 {
			end++
			return true
		}
		return false
	}
	digits := func() bool {
		start := end
		for end < len(text) && text[end]-'0' <= 9 {
			end++
		}
		return end > start
	}
	accept("-")
	if !accept("0") && !digits() || accept(".") && !digits() {
		return end, false
	}
	if accept("eE") {
		accept("+-")
		ok = digits()
		return end, ok
	}
	return end, true
}
