package envelope

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// CustomType is the type of a CustomField.
type CustomType string

// The types that a custom field can have.
const (
	CustomString  CustomType = "string"
	CustomNumber  CustomType = "number"
	CustomBoolean CustomType = "boolean"
	CustomStrings CustomType = "string[]"
)

// CustomField is a field that a program adds to a kind at run time.
type CustomField struct {
	Name        string     `json:"name"`
	Type        CustomType `json:"type"`
	Required    bool       `json:"required,omitempty"`
	Description string     `json:"description,omitempty"`
}

// WithFields returns a kind whose schema, prompt and parser also know the given fields. Their values
// are in Reading.Custom. A name that an existing field has, or nearly has, is an error.
func (k *Kind[T]) WithFields(fields ...CustomField) (*Kind[T], error) {
	kind := k.editable()
	for _, custom := range fields {
		field, example, err := custom.describe()
		if err != nil {
			return nil, err
		}
		for _, object := range kind.Type.Objects() {
			for _, f := range object.Fields {
				if foldKey(f.Key) == foldKey(field.Key) {
					return nil, fmt.Errorf("custom field %q clashes with the field %q of %s", field.Key, f.Key, k.name)
				}
			}
		}
		kind.Type = extendObjects(kind.Type, func(object *shape.Type) { object.Fields = append(object.Fields, field) })
		kind.Example.Set(field.Key, example)
	}
	extended := k.edited(kind)
	extended.custom = slices.Concat(k.custom, fields)
	return extended, nil
}

// describe returns the field and its example.
func (c CustomField) describe() (field *shape.Field, example *Document, err error) {
	if strings.TrimSpace(c.Name) != c.Name || c.Name == "" || !utf8.ValidString(c.Name+" "+c.Description) {
		return nil, nil, fmt.Errorf("custom field %q needs a name without spaces at its ends, and text in UTF-8", c.Name)
	}
	text := &shape.Type{Form: shape.String}
	field = &shape.Field{Key: c.Name, Doc: c.Description, Optional: !c.Required}
	placeholder := jsontree.NewString(field.Placeholder(text))
	switch c.Type {
	case CustomString:
		field.Type, example = text, placeholder
	case CustomNumber:
		field.Type, example = &shape.Type{Form: shape.Number}, jsontree.NewInt(0)
	case CustomBoolean:
		field.Type, example = &shape.Type{Form: shape.Bool}, jsontree.NewBool(false)
	case CustomStrings:
		field.Type, example = &shape.Type{Form: shape.List, Elem: text}, jsontree.NewArray(placeholder)
	default:
		return nil, nil, fmt.Errorf("custom field %q has the type %q; use string, number, boolean or string[]", c.Name, c.Type)
	}
	return field, example, nil
}

// CustomValues holds the values of a kind's custom fields. Each method reports false for a field
// that is absent, unknown or of another type.
type CustomValues struct {
	fields   []CustomField
	document *Document
}

// String returns a field of type string.
func (c CustomValues) String(name string) (string, bool) {
	if v := c.get(name, CustomString); v != nil {
		return v.Text, true
	}
	return "", false
}

// Number returns a field of type number.
func (c CustomValues) Number(name string) (float64, bool) { return c.get(name, CustomNumber).Float() }

// Bool returns a field of type boolean.
func (c CustomValues) Bool(name string) (value, ok bool) {
	v := c.get(name, CustomBoolean)
	return v != nil && v.Text == "true", v != nil
}

// Strings returns a field of type string[].
func (c CustomValues) Strings(name string) ([]string, bool) {
	v := c.get(name, CustomStrings)
	if v == nil {
		return nil, false
	}
	list := make([]string, len(v.Items))
	for i, item := range v.Items {
		list[i] = item.Text
	}
	return list, true
}

func (c CustomValues) get(name string, customType CustomType) *Document {
	if !slices.ContainsFunc(c.fields, func(f CustomField) bool { return f.Name == name && f.Type == customType }) {
		return nil
	}
	return c.document.Get(name)
}
