package jsontree

import (
	"slices"
	"strconv"
	"strings"
)

// Equal reports whether two values mean the same: 1.0 equals 1, and the order of keys is of no
// account. An absent value equals nothing.
func Equal(a, b *Value) bool {
	switch {
	case a == nil || b == nil || a.Type != b.Type || len(a.Items) != len(b.Items) || len(a.Members) != len(b.Members):
		return false
	case a.Type == Number:
		return parseDecimal(a.Text) == parseDecimal(b.Text)
	case a.Type == Array:
		return slices.EqualFunc(a.Items, b.Items, Equal)
	case a.Type == Object:
		return slices.EqualFunc(a.sortedMembers(), b.sortedMembers(), func(x, y Member) bool {
			return x.Key == y.Key && Equal(x.Value, y.Value)
		})
	}
	return a.Text == b.Text
}

// Fingerprint returns a string that two values share exactly when they are Equal.
func (v *Value) Fingerprint() string { return string(v.appendFingerprint(nil)) }

func (v *Value) appendFingerprint(b []byte) []byte {
	switch v.Type {
	case Number:
		d := parseDecimal(v.Text)
		b = append(strconv.AppendBool(append(b, '#'), d.negative), d.digits...)
		return strconv.AppendInt(append(b, 'e'), d.exponent, 10)
	case Array:
		b = append(b, '[')
		for _, item := range v.Items {
			b = append(item.appendFingerprint(b), ',')
		}
		return append(b, ']')
	case Object:
		b = append(b, '{')
		for _, m := range v.sortedMembers() {
			b = append(m.Value.appendFingerprint(AppendString(b, m.Key)), ',')
		}
		return append(b, '}')
	}
	return v.append(b)
}

func (v *Value) sortedMembers() []Member {
	members := slices.Clone(v.Members)
	slices.SortStableFunc(members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	return members
}
