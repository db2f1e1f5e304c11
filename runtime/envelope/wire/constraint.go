package wire

import (
	"slices"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Each constraint passes its value through, so that generated code can nest them.

// Between requires lo <= n <= hi.
func Between[N int64 | float64](d *Decoder, n, lo, hi N) N {
	d.Require(lo <= n && n <= hi)
	return n
}

// IntMultiple requires a multiple of step.
func IntMultiple(d *Decoder, n, step int64) int64 {
	d.Require(n%step == 0)
	return n
}

// NumberMultiple requires a multiple of step, a decimal.
func NumberMultiple(d *Decoder, f float64, step string) float64 {
	d.Require(shape.IsMultiple(f, step))
	return f
}

// Sized requires between lo and hi code points.
func Sized(d *Decoder, s string, lo, hi int64) string {
	// A code point takes one to four bytes, which mostly settles it without counting.
	if size := int64(len(s)); size > hi || (size+3)/4 < lo {
		Between(d, Length(s), lo, hi)
	}
	return s
}

// Length counts code points.
func Length[S ~string](s S) int64 { return int64(utf8.RuneCountInString(string(s))) }

// Pattern is a regular expression that is compiled when it is first used.
type Pattern = shape.Pattern

// Matching requires a match of the pattern.
func Matching(d *Decoder, s string, pattern *Pattern) string {
	d.Require(pattern.Matches(s))
	return s
}

// Timestamp requires RFC 3339's date-time.
func Timestamp(d *Decoder, s string) string {
	_, ok := shape.ParseTimestamp(s)
	d.Require(ok)
	return s
}

// Stamp requires a version whose major is at most the given one.
func Stamp(d *Decoder, s string, major uint64) string {
	got, ok := shape.StampMajor(s)
	d.Require(ok && got <= major)
	return s
}

// CurrentStamp requires a version of the contract's own series. Only the interpreter knows whether
// a migration applies to an older one.
func CurrentStamp(d *Decoder, s, series string) string {
	d.Require(shape.Series(s) == series)
	return s
}

// OneOf requires one of the allowed values.
func OneOf[T comparable](d *Decoder, value T, allowed ...T) T {
	d.Require(slices.Contains(allowed, value))
	return value
}

// Counted requires between lo and hi items.
func Counted[T any](d *Decoder, list []T, lo, hi int64) []T {
	Between(d, int64(len(list)), lo, hi)
	return list
}

// Unique requires items that all differ.
func Unique[T comparable](d *Decoder, list []T) []T {
	seen := make(map[T]struct{}, len(list))
	for _, item := range list {
		seen[item] = struct{}{}
	}
	d.Require(len(seen) == len(list))
	return list
}

// Interpreted leaves a rare constraint to the interpreter.
func Interpreted[T any](d *Decoder, value T) T {
	d.Require(false)
	return value
}
