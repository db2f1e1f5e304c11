package envelope

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/envelope/wire"
)

// Generated code names one of these constants, so that it fails to compile against a runtime that is
// too old for it. Such a runtime would skip the parts of a description that it does not know.
const (
	SupportsGeneratedCodeV2 = true
	SupportsGeneratedCodeV3 = true
)

// Description is for generated code: a contract, read from its JSON when it is first needed.
type Description struct {
	load func() described
}

type described struct {
	contract *shape.Contract
	// types holds the declared types by their Go names.
	types map[string]*shape.Type
	// untagged is set if one of them is a union without a tag.
	untagged bool
}

// Describe is for generated code.
func Describe(text string) *Description {
	return &Description{sync.OnceValue(func() described {
		contract, err := shape.Unmarshal([]byte(text))
		if err != nil {
			panic("envgen: generated code was edited: " + err.Error())
		}
		contract.HeldInGo = true
		d := described{contract: contract, types: make(map[string]*shape.Type, len(contract.Types))}
		for _, t := range contract.Types {
			d.types[t.GoName] = t
			d.untagged = d.untagged || t.Form == shape.Union && t.Tag == ""
		}
		return d
	})}
}

// WithNumberType says what a go_type of the program's own is, by a value of it, so that the interpreter
// refuses the numbers that it cannot hold.
func (d *Description) WithNumberType(goType string, value any) *Description {
	return &Description{sync.OnceValue(func() described {
		known := d.load()
		for _, declared := range known.contract.Types {
			renameGoType(declared, goType, reflect.TypeOf(value).Kind().String())
		}
		return known
	})}
}

func renameGoType(t *shape.Type, from, to string) {
	if t.GoType == from {
		t.GoType = to
	}
	for _, part := range t.Parts() {
		renameGoType(part, from, to)
	}
}

// Contract returns the contract, which must not be changed.
func (d *Description) Contract() *shape.Contract { return d.load().contract }

// trustedText writes a document that the interpreter accepted for the generated decoder of a type.
func (d *Description) trustedText(goName string, document *Document) string {
	if known := d.load(); known.untagged {
		return wire.WithMembers(known.types[goName], document)
	}
	return document.String()
}

// Codec is for generated code: it ties a Go type to its description and its fast path.
type Codec[T any] struct {
	Contract *Description
	GoName   string
	Decode   func(*wire.Decoder) T
	Encode   func(*wire.Encoder, T)
}

// Kind returns the contract's kind whose envelopes are of type T.
func (c Codec[T]) Kind(name string) *Kind[T] { return NewKind(name, c, "") }

// NewKind is for generated code that brings its schema along.
func NewKind[T any](name string, codec Codec[T], schema string) *Kind[T] {
	load := lazily(func() *shape.Kind { return codec.Contract.Contract().Kind(name) })
	return &Kind[T]{definition{name: name, schema: schema, load: load}, codec}
}

// Sample reads a document that the generator has found valid, whatever version a rule makes it name.
func (c Codec[T]) Sample(text string) *T {
	known := c.Contract.load()
	document, err := jsontree.Parse(text)
	if err == nil {
		document, _ = CheckValue(known.types[c.GoName], document, known.contract)
	}
	if document == nil {
		panic("envgen: " + c.GoName + " has no sample that its Go types can hold; give its fields examples")
	}
	value, err := c.fromDocument(document)
	if err != nil {
		panic(err)
	}
	return value
}

// Marshal writes v if it is valid.
func (c Codec[T]) Marshal(v *T) ([]byte, error) {
	if v == nil {
		return nil, nilValue(c.GoName)
	}
	text, fault := wire.Encode(*v, c.Encode)
	if fault != "" {
		// The text ends at the fault, so the reader's error has its path.
		_, err := new(jsontree.Reader).ReadAll(string(text))
		return nil, refusal(c.GoName, ErrShape, Problem{Path: err.Path, Code: "not_json", Message: fault})
	}
	if _, err := c.decode(c.GoName, text, unlimited); err != nil {
		return nil, err
	}
	return text, nil
}

// Validate reports what is wrong with v.
func (c Codec[T]) Validate(v *T) error {
	_, err := c.Marshal(v)
	return err
}

// Unmarshal replaces *v if data is valid.
func (c Codec[T]) Unmarshal(data []byte, v *T) error {
	s := apply(nil)
	if err := s.admit(c.GoName, len(data)); err != nil {
		return err
	}
	decoded, err := c.decode(c.GoName, data, s)
	if err == nil {
		*v = *decoded
	}
	return err
}

// unlimited is for a program's own values. The limits are there for other people's text.
var unlimited = settings{maxBytes: math.MaxInt, maxDepth: wire.MaxDepth}

func nilValue(name string) *Error {
	return refusal(name, ErrShape, Problem{Code: "type", Message: "the value is nil"})
}

func (c Codec[T]) decode(name string, data []byte, s settings) (*T, error) {
	value, end, sure := wire.Decode(wire.Borrow(data), 0, wire.Mode{MaxDepth: s.maxDepth}, c.Decode)
	if sure && (end == len(data) || len(bytes.TrimLeft(data[end:], " \t\r\n")) == 0) {
		return value, nil
	}
	known := c.Contract.load()
	document, err := checkText(name, known.types[c.GoName], known.contract, string(data), s)
	if err != nil {
		return nil, err
	}
	return c.fromDocument(document)
}

// fromDocument gives a document that the interpreter accepted its Go type.
func (c Codec[T]) fromDocument(document *Document) (*T, error) {
	if c.Decode == nil {
		return any(document).(*T), nil
	}
	value, _, sure := wire.Decode(c.Contract.trustedText(c.GoName, document), 0, wire.Mode{Trusted: true}, c.Decode)
	if !sure {
		return nil, fmt.Errorf("envgen: the generated decoder of %s does not match its description; run go generate", c.GoName)
	}
	return value, nil
}
