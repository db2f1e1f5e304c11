package wire

import (
	"encoding/json"
	"sync"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// RawTest returns a function that evaluates one step of a rule or predicate on a value that Go
// holds as raw JSON. The description is a shape.Test without a path.
func RawTest(description string) func(json.RawMessage) bool {
	test := sync.OnceValue(func() *shape.Test {
		test := new(shape.Test)
		if err := json.Unmarshal([]byte(description), test); err != nil {
			panic("envgen: generated code was edited: " + err.Error())
		}
		return test
	})
	return func(raw json.RawMessage) bool {
		value, _, err := (&jsontree.Reader{MaxDepth: MaxDepth}).Read(string(raw), 0)
		if err != nil {
			value = jsontree.NewNull() // As a nil RawMessage is encoded.
		}
		return test().Holds(nil, value)
	}
}

// Encoded returns a value's JSON, for a RawTest.
func Encoded[T any](value T, write func(*Encoder, T)) json.RawMessage {
	text, _ := Encode(value, write)
	return text
}
