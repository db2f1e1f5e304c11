package fromgo

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/envgen/envgen/internal/contract/jsonpointer"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// field is a struct's field as encoding/json sees it.
type field struct {
	*types.Var
	key     string
	tag     reflect.StructTag
	options []string
	// depth counts the embedded structs around it, and behindPointer says whether one may be nil.
	depth         int
	tagged        bool
	behindPointer bool
}

// mayBeOmitted reports whether encoding/json ever leaves the field out. omitempty does nothing to a
// struct or an array.
func (f field) mayBeOmitted() bool {
	switch f.Type().Underlying().(type) {
	case *types.Struct, *types.Array:
		return slices.Contains(f.options, "omitzero")
	}
	return slices.Contains(f.options, "omitempty") || slices.Contains(f.options, "omitzero")
}

// fieldsOf returns the fields that encoding/json writes: of several with one key, the least deep
// wins, then the one with a tag, and otherwise none.
func (d *describer) fieldsOf(t *types.Struct) []field {
	all := d.allFields(t, nil, false)
	rank := func(f field) int {
		if f.tagged {
			return f.depth * 2
		}
		return f.depth*2 + 1
	}
	rivals := map[string][]int{}
	for _, f := range all {
		rivals[f.key] = append(rivals[f.key], rank(f))
	}
	return slices.DeleteFunc(all, func(f field) bool {
		ranks := slices.Sorted(slices.Values(rivals[f.key]))
		return ranks[0] != rank(f) || len(ranks) > 1 && ranks[1] == ranks[0]
	})
}

func (d *describer) allFields(t *types.Struct, around []*types.Struct, behindPointer bool) (fields []field) {
	if slices.Contains(around, t) {
		return nil
	}
	for i := range t.NumFields() {
		f := field{Var: t.Field(i), tag: reflect.StructTag(t.Tag(i)), depth: len(around), behindPointer: behindPointer}
		options := strings.Split(f.tag.Get("json"), ",")
		f.options, f.tagged = options[1:], isValidKey(options[0])
		if f.key = f.Name(); f.tagged {
			f.key = options[0]
		}
		inner, isStruct := indirect(f.Type()).Underlying().(*types.Struct)
		switch {
		case f.tag.Get("json") == "-" || f.tag.Get("jsonschema") == "-":
		case f.Embedded() && isStruct && !f.tagged:
			fields = append(fields, d.allFields(inner, append(around, t), behindPointer || indirect(f.Type()) != f.Type())...)
		case f.Exported() || f.Embedded() && (isStruct || indirect(f.Type()).Underlying() == types.Typ[types.Invalid]):
			fields = append(fields, f)
		}
	}
	return fields
}

// isValidKey reports whether encoding/json takes a tag's name. If not, it uses the field's.
func isValidKey(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r) && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func (d *describer) object(t *types.Struct, at place) *jsontree.Value {
	properties, required := jsontree.NewObject(), jsontree.NewArray()
	schema := object("type", "object", "properties", properties, "required", required)
	groups := map[[2]string]*jsontree.Value{}
	for _, f := range d.fieldsOf(t) {
		here := place{at.pointer + "/properties/" + jsonpointer.Escape(f.key), f.Pos()}
		d.places[here.pointer] = f.Pos()
		settings := parseTag(f.tag)
		omitted := f.mayBeOmitted()
		properties.Members = append(properties.Members, jsontree.Member{Key: f.key, Value: d.property(f, omitted, settings, here)})
		if settings.has("required") || !omitted && !f.behindPointer && !settings.has("default") {
			required.Items = append(required.Items, jsontree.NewString(f.key))
		}
		for _, s := range settings {
			keyword := map[string]string{"oneof_required": "oneOf", "anyof_required": "anyOf"}[s.name]
			if keyword == "" {
				continue
			}
			group := [2]string{keyword, s.value}
			if groups[group] == nil {
				groups[group] = jsontree.NewArray()
				appendTo(schema, keyword, object("required", groups[group]))
			}
			groups[group].Items = append(groups[group].Items, jsontree.NewString(f.key))
		}
	}
	return schema
}

func appendTo(schema *jsontree.Value, keyword string, item *jsontree.Value) {
	list := cmp.Or(schema.Get(keyword), jsontree.NewArray())
	list.Items = append(list.Items, item)
	schema.Set(keyword, list)
}

// quotedForms are what the json tag's string option makes of a value.
var quotedForms = map[types.BasicInfo]string{
	types.IsBoolean: `^(true|false)$`,
	types.IsInteger: `^-?(0|[1-9][0-9]*)$`,
	types.IsFloat:   `^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`,
	types.IsString:  `^".*"$`,
}

// takesNull reports whether the field's nil is null in JSON. One that is omitted is not written at all.
func takesNull(f field, omitted bool, settings settings) bool {
	if indirect(f.Type()) != f.Type() {
		// A field that is not optional in the spec has a pointer only if it may be null.
		return !omitted || settings.has("default") || settings.has("required") || mayBeNil(indirect(f.Type()))
	}
	demandsItems := slices.ContainsFunc(settings, func(s setting) bool { return s.name == "minItems" && s.value != "0" })
	return mayBeNil(f.Type()) && !omitted && !demandsItems
}

func (d *describer) property(f field, omitted bool, settings settings, at place) *jsontree.Value {
	t := indirect(f.Type())
	schema := settings.ownType(t)
	for info, pattern := range quotedForms {
		if schema == nil && slices.Contains(f.options, "string") && isBasic(t, info) {
			schema = object("type", "string", "pattern", pattern)
		}
	}
	if schema == nil {
		schema = d.describe(t, at)
	}
	if takesNull(f, omitted, settings) {
		orNull(schema)
	}
	doc := d.doc(f.Pos())
	if strings.HasPrefix(doc, "Deprecated: ") || strings.Contains(doc, "\n\nDeprecated: ") {
		schema.Set("deprecated", jsontree.NewBool(true))
	}
	unit := textOf(schema.Get("description"))
	schema.Set("description", jsontree.NewString(doc))
	schema.Set("x-go-name", jsontree.NewString(f.Name()))
	for _, s := range settings {
		if err := s.apply(schema, t); err != nil {
			d.report(f.Pos(), "in the jsonschema tag, %v", err)
		}
	}
	schema.Set("description", jsontree.NewString(strings.TrimSpace(textOf(schema.Get("description"))+" "+unit)))
	return schema
}
