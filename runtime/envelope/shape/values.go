package shape

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// encoding/json reads null as a nil pointer, which to jsontree is an absent value. The methods here
// keep the two apart.

// Values is a list of JSON values.
type Values []*jsontree.Value

// Contains reports whether one of the values equals v.
func (values Values) Contains(v *jsontree.Value) bool {
	return slices.ContainsFunc(values, func(value *jsontree.Value) bool { return jsontree.Equal(value, v) })
}

// UnmarshalJSON reads an array.
func (values *Values) UnmarshalJSON(data []byte) error {
	array, err := jsontree.Parse(string(data))
	if err == nil {
		*values = array.Items
	}
	return err
}

type plainField Field

type fieldJSON struct {
	*plainField
	Default json.RawMessage `json:"default,omitempty"`
	Example json.RawMessage `json:"shown,omitempty"`
}

// MarshalJSON writes what the interpreter needs of the field.
func (f *Field) MarshalJSON() ([]byte, error) {
	field := fieldJSON{plainField: (*plainField)(f)}
	if f.Default != nil {
		field.Default = json.RawMessage(f.Default.String())
	}
	if f.Example != nil {
		field.Example = json.RawMessage(f.Example.String())
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(field)
	return out.Bytes(), err
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (f *Field) UnmarshalJSON(data []byte) error {
	field := fieldJSON{plainField: (*plainField)(f)}
	err := json.Unmarshal(data, &field)
	if err == nil && field.Default != nil {
		f.Default, err = jsontree.Parse(string(field.Default))
	}
	if err == nil && field.Example != nil {
		f.Example, err = jsontree.Parse(string(field.Example))
	}
	return err
}
