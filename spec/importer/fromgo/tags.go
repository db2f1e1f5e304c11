package fromgo

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// setting is one name=value of a jsonschema tag, as github.com/invopop/jsonschema has them.
type setting struct {
	name, value string
	// extra is set for one from jsonschema_extras, which may be any keyword.
	extra bool
}

type settings []setting

func parseTag(tag reflect.StructTag) (all settings) {
	if text := tag.Get("jsonschema_description"); text != "" {
		all = append(all, setting{name: "description", value: text})
	}
	for _, key := range []string{"jsonschema", "jsonschema_extras"} {
		text := tag.Get(key)
		// In other libraries the whole tag is the description.
		if first, _, _ := strings.Cut(text, ","); !strings.Contains(first, "=") && strings.Contains(strings.TrimSpace(first), " ") {
			all = append(all, setting{name: "description", value: text})
			continue
		}
		const comma = "\x00"
		for part := range strings.SplitSeq(strings.ReplaceAll(text, `\,`, comma), ",") {
			if name, value, _ := strings.Cut(strings.ReplaceAll(part, comma, ","), "="); name != "" {
				all = append(all, setting{strings.TrimSpace(name), value, key != "jsonschema"})
			}
		}
	}
	return all
}

func (all settings) has(name string) bool {
	return slices.ContainsFunc(all, func(s setting) bool { return s.name == name })
}

// ownType returns the schema that the tag puts in place of the Go type's, or nil.
func (all settings) ownType(t types.Type) *jsontree.Value {
	for _, s := range all {
		if s.name != "type" && s.name != "oneof_type" && s.name != "anyof_type" || s.value == jsonTypeOf(t) && !hasJSONMethod(t) {
			continue
		}
		schema := object()
		for name := range strings.SplitSeq(s.value, ";") {
			appendTo(schema, "type", jsontree.NewString(name))
		}
		return schema
	}
	return nil
}

func hasJSONMethod(t types.Type) bool {
	return method(t, "MarshalJSON") != nil || method(t, "UnmarshalJSON") != nil
}

// jsonTypeOf returns the name of the JSON Schema type that a Go type has by its kind, or "".
func jsonTypeOf(t types.Type) string {
	if schema := wellKnown(t); schema != nil {
		return textOf(schema.Get("type"))
	}
	if method(t, "MarshalText") != nil {
		return "string"
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return textOf(basic(t).Get("type"))
	case *types.Slice:
		if types.Identical(t.Elem(), types.Typ[types.Byte]) {
			return "string"
		}
		return "array"
	case *types.Array:
		return "array"
	case *types.Map, *types.Struct:
		return "object"
	}
	return ""
}

// apply adds the setting to the schema of a field of type t.
func (s setting) apply(schema *jsontree.Value, t types.Type) error {
	jsonType := jsonTypeOf(t)
	if own := schema.Get("type"); own != nil {
		jsonType = own.Text
		if len(own.Items) == 1 {
			jsonType = own.Items[0].Text
		}
	}
	// On a list, what is not about the list is about its items.
	target, itemType := schema, jsonType
	list, isList := t.Underlying().(interface{ Elem() types.Type })
	if isList = isList && jsonType == "array"; isList {
		target, itemType = cmp.Or(schema.Get("items"), object()), jsonTypeOf(indirect(list.Elem()))
	}
	switch s.name {
	case "required", "type", "oneof_type", "anyof_type", "oneof_required", "anyof_required", "readOnly", "writeOnly", "anchor", "omitempty":
		return nil
	case "title", "description":
		schema.Set(s.name, jsontree.NewString(s.value))
		return nil
	case "nullable", "uniqueItems", "deprecated":
		schema.Set(s.name, jsontree.NewBool(s.value != "false"))
		return nil
	case "format", "pattern":
		target.Set(s.name, jsontree.NewString(s.value))
	case "minItems", "maxItems", "minProperties", "maxProperties":
		return s.setJSON(schema)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength":
		if err := s.setJSON(target); err != nil {
			return err
		}
	case "enum", "const", "default", "example":
		if err := s.addValue(schema, target, itemType); err != nil {
			return err
		}
	default:
		if s.extra {
			return nil
		}
		return fmt.Errorf("%q is not a setting that envgen knows; a comma inside a value is written \\\\,", s.name)
	}
	if isList && len(target.Members) > 0 {
		schema.Set("items", target)
	}
	return nil
}

func (s setting) setJSON(schema *jsontree.Value) error {
	value, err := jsontree.Parse(s.value)
	if err != nil {
		return fmt.Errorf("%s takes a number, not %q", s.name, s.value)
	}
	schema.Set(s.name, value)
	return nil
}

// addValue applies a setting whose value is one of the field's own, or for a list one of target's.
func (s setting) addValue(schema, target *jsontree.Value, jsonType string) error {
	if schema != target && s.name == "default" && s.value == "[]" {
		schema.Set(s.name, jsontree.NewArray())
		return nil
	}
	value, err := jsontree.Parse(s.value)
	if jsonType == "string" || jsonType == "" && err != nil {
		value = jsontree.NewString(s.value)
	} else if err != nil {
		return fmt.Errorf("%s=%s is not a JSON %s", s.name, s.value, jsonType)
	}
	switch {
	case s.name == "enum" || s.name == "const":
		appendTo(target, "enum", value)
	case s.name == "example":
		appendTo(target, "examples", value)
	case schema != target:
		appendTo(schema, s.name, value)
	default:
		schema.Set(s.name, value)
	}
	return nil
}
