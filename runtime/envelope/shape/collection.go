package shape

import (
	"strconv"
	"unicode/utf8"
)

// ItemType returns the type of the item at an index of a List or a Tuple, or nil past a Tuple's end.
func (t *Type) ItemType(index int) *Type {
	if index < len(t.Items) {
		return t.Items[index]
	}
	return t.Elem
}

// IntKey reads a key of a Map whose Key is an Int. Each number has one spelling, without a plus sign
// or leading zeros, so that two keys never stand for the same number.
func IntKey(key string) (n int64, ok bool) {
	n, err := strconv.ParseInt(key, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == key
}

// AdmitsKey reports whether a Map may have the key.
func (t *Type) AdmitsKey(key string) bool {
	if t.Key == nil {
		return true
	}
	keys := t.Key.Resolve()
	lo, hi := keys.IntRange()
	switch keys.Form {
	case Enum:
		return keys.Open || keys.Member(key) != nil
	case Int:
		n, ok := IntKey(key)
		return ok && lo <= n && n <= hi
	}
	length := int64(utf8.RuneCountInString(key))
	return lo <= length && length <= hi && (keys.Pattern == nil || keys.Pattern.Matches(key))
}

// ValueType returns the type of the value under a key of a Map or an Object, or nil for a key that
// the type does not know.
func (t *Type) ValueType(key string) *Type {
	if f := t.Field(key); f != nil {
		return f.Type
	}
	if t.Further != nil {
		t = t.Further
	}
	if t.Form == Map && t.AdmitsKey(key) {
		return t.Elem
	}
	return nil
}
