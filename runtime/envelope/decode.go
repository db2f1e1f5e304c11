package envelope

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Decode reads one JSON document exactly as the schema says, and fills in the defaults. It also
// refuses a stamp to which a migration applies. The value does not share memory with data.
func (k *Kind[T]) Decode(data []byte, options ...Option) (*T, error) {
	s := apply(options)
	if err := s.admit(k.name, len(data)); err != nil {
		return nil, err
	}
	if k.hasFastPath() {
		return k.codec.decode(k.name, data, s)
	}
	document, err := checkText(k.name, k.load().Type, k.load().Contract, string(data), s)
	if err != nil {
		return nil, err
	}
	return k.typed(document)
}

// Encode writes v as JSON if it is valid.
func (k *Kind[T]) Encode(v *T) ([]byte, error) {
	if k.hasFastPath() {
		return k.codec.Marshal(v)
	}
	document, err := k.Document(v)
	if err != nil {
		return nil, err
	}
	return []byte(document.String()), nil
}

// Validate reports what is wrong with v.
func (k *Kind[T]) Validate(v *T) error {
	_, err := k.Encode(v)
	return err
}

// Document returns v as a tree if it is valid. A generated type has no place for custom fields, so
// they are left out; Reading.Document has them.
func (k *Kind[T]) Document(v *T) (*Document, error) {
	kind := k.load()
	if document, untyped := any(v).(*Document); untyped {
		if document == nil {
			return nil, nilValue(k.name)
		}
		return checkText(k.name, kind.Type, kind.Contract, document.String(), unlimited)
	}
	text, err := k.codec.Marshal(v)
	if err != nil {
		return nil, err
	}
	root := kind.Type
	if len(k.custom) > 0 {
		root = extendObjects(root, func(object *shape.Type) { object.Fields = object.Fields[:len(object.Fields)-len(k.custom)] })
	}
	return checkText(k.name, root, kind.Contract, string(text), unlimited)
}

func (k *Kind[T]) hasFastPath() bool { return k.codec.Decode != nil && !k.extended }

func (k *Kind[T]) typed(document *Document) (*T, error) {
	if k.codec.Decode != nil && len(k.custom) > 0 {
		document = &Document{Type: jsontree.Object, Choice: document.Choice, Members: slices.Clone(document.Members)}
		for _, field := range k.custom {
			document.Delete(field.Name)
		}
	}
	return k.codec.fromDocument(document)
}

// checkText is Decode through the interpreter.
func checkText(name string, t *shape.Type, contract *shape.Contract, text string, s settings) (*Document, error) {
	value, syntax := (&jsontree.Reader{MaxDepth: s.maxDepth}).ReadAll(text)
	if syntax != nil {
		if jsontree.SkipBlank(text, 0) == len(text) {
			return nil, refusal(name, ErrNoJSON, Problem{Code: "no_json", Message: "the document is empty"})
		}
		return nil, syntaxRefusal(name, syntax)
	}
	c := checker{contract: contract, oldestRead: contract.OldestRead(t)}
	document := c.document(t, value)
	if err := c.refusal(name); err != nil {
		return nil, err
	}
	return document, nil
}

// CheckValue validates v as Decode would, but takes any older stamp. If there is no problem it returns
// the value with its keys in spec order, its defaults filled in and its ignored keys dropped. It leaves v alone, but the two
// may share parts.
func CheckValue(t *shape.Type, v *Document, contract *shape.Contract) (*Document, []Problem) {
	c := checker{contract: contract}
	normalized := c.document(t, v)
	if err := c.refusal(""); err != nil {
		return nil, err.Problems
	}
	return normalized, nil
}
