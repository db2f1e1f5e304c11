package schema

import (
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// keywordOfField has the keyword for each field of jsonschema.Schema, or "" if the field is none.
var keywordOfField = func() (keywords []string) {
	for field := range reflect.TypeFor[jsonschema.Schema]().Fields() {
		keyword, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keywords = append(keywords, strings.TrimPrefix(keyword, "-"))
	}
	return keywords
}()

// treeWriter gives the JSON that a schema's MarshalJSON would. That method encodes and checks each
// level again for every level above it, which took a tenth of all the generator's time.
type treeWriter struct{ err error }

func (w *treeWriter) schema(s *jsonschema.Schema) *jsontree.Value {
	if s == jsonschema.FalseSchema {
		return jsontree.NewBool(false)
	}
	members, fields := make([]jsontree.Member, 0, 4), reflect.ValueOf(s).Elem()
	for i, keyword := range keywordOfField {
		if field := fields.Field(i); keyword != "" && !isEmptyField(field) {
			members = append(members, jsontree.Member{Key: keyword, Value: w.value(field.Interface())})
		}
	}
	if members = append(members, sortedMembers(w, s.Extras)...); len(members) == 0 {
		return jsontree.NewBool(true)
	}
	return jsontree.NewObject(members...)
}

func isEmptyField(field reflect.Value) bool {
	if kind := field.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return field.Len() == 0
	}
	return field.IsZero()
}

func (w *treeWriter) value(value any) *jsontree.Value {
	switch v := value.(type) {
	case *jsonschema.Schema:
		return w.schema(v)
	case *jsontree.Value:
		return v
	case string:
		return jsontree.NewString(v)
	case []*jsonschema.Schema:
		return arrayOf(w, v)
	case []string:
		return arrayOf(w, v)
	case []any:
		return arrayOf(w, v)
	case jsonschema.Definitions:
		return jsontree.NewObject(sortedMembers(w, v)...)
	case properties:
		members := make([]jsontree.Member, 0, v.Len())
		for key, property := range v.FromOldest() {
			members = append(members, jsontree.Member{Key: key, Value: w.schema(property)})
		}
		return jsontree.NewObject(members...)
	}
	text, err := json.Marshal(value)
	tree := jsontree.NewNull()
	if err == nil {
		tree, err = jsontree.Parse(string(text))
	}
	if err != nil {
		w.err = err
	}
	return tree
}

type properties interface {
	Len() int
	FromOldest() iter.Seq2[string, *jsonschema.Schema]
}

func arrayOf[T any](w *treeWriter, items []T) *jsontree.Value {
	array := jsontree.NewArray(make([]*jsontree.Value, len(items))...)
	for i, item := range items {
		array.Items[i] = w.value(item)
	}
	return array
}

func sortedMembers[T any](w *treeWriter, entries map[string]T) (members []jsontree.Member) {
	if len(entries) == 0 {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		members = append(members, jsontree.Member{Key: key, Value: w.value(entries[key])})
	}
	return members
}
