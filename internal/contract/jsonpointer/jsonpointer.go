// Package jsonpointer spells the keys in a JSON pointer, as RFC 6901 has them.
package jsonpointer

import "strings"

var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Escape returns the token for a key.
func Escape(key string) string { return escaper.Replace(key) }

// Unescape returns the key that a token stands for.
func Unescape(token string) string { return unescaper.Replace(token) }
