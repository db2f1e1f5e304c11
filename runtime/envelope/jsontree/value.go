// Package jsontree holds a JSON document with nothing lost: keys keep their order and their
// duplicates, and numbers stay as they were written.
//
// It serves generated code and envgen itself. Programs know its Value as envelope.Document.
package jsontree

import (
	"slices"
	"strconv"
)

// Type is one of JSON's six types.
type Type uint8

// JSON's types.
const (
	Null Type = iota
	Bool
	Number
	String
	Array
	Object
)

// String returns the type's name in JSON Schema.
func (t Type) String() string {
	return [...]string{"null", "boolean", "number", "string", "array", "object"}[t]
}

// Value is a JSON value. A nil *Value is an absent one.
type Value struct {
	Type Type
	// Choice is set on an object that was read as a member of a union without a tag. It counts the
	// members from 1. It is no part of the JSON, and Equal passes over it.
	Choice int32
	// Text is a string's content, a number as written, or "true" or "false".
	Text    string
	Items   []*Value
	Members []Member
}

// Member is an object's key and its value.
type Member struct {
	Key   string
	Value *Value
}

// NewNull returns null.
func NewNull() *Value { return &Value{} }

// NewBool returns true or false.
func NewBool(b bool) *Value { return &Value{Type: Bool, Text: strconv.FormatBool(b)} }

// NewInt returns a whole number.
func NewInt(n int64) *Value { return &Value{Type: Number, Text: strconv.FormatInt(n, 10)} }

// NewString returns a string.
func NewString(s string) *Value { return &Value{Type: String, Text: s} }

// NewArray returns an array.
func NewArray(items ...*Value) *Value { return &Value{Type: Array, Items: items} }

// NewObject returns an object.
func NewObject(members ...Member) *Value { return &Value{Type: Object, Members: members} }

// Is reports whether v is present and of type t.
func (v *Value) Is(t Type) bool { return v != nil && v.Type == t }

// Get returns the value of an object's key, or nil.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	for _, m := range v.Members {
		if m.Key == key {
			return m.Value
		}
	}
	return nil
}

// Set replaces the value of an object's key, or adds the key at the end.
func (v *Value) Set(key string, value *Value) {
	for i := range v.Members {
		if v.Members[i].Key == key {
			v.Members[i].Value = value
			return
		}
	}
	v.Members = append(v.Members, Member{key, value})
}

// Delete removes a key from an object.
func (v *Value) Delete(key string) {
	v.Members = slices.DeleteFunc(v.Members, func(m Member) bool { return m.Key == key })
}

// Clone returns a deep copy.
func (v *Value) Clone() *Value {
	if v == nil {
		return nil
	}
	clone := &Value{Type: v.Type, Choice: v.Choice, Text: v.Text, Items: slices.Clone(v.Items), Members: slices.Clone(v.Members)}
	for i, item := range v.Items {
		clone.Items[i] = item.Clone()
	}
	for i, m := range v.Members {
		clone.Members[i].Value = m.Value.Clone()
	}
	return clone
}
