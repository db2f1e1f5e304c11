package importer_test

import (
	"encoding/json"
	"errors"
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/spec/importer"
)

var seeds = flag.Int("seeds", 400, "how many random schemas and specs to try")

type object = map[string]any

// dice makes schemas and documents from so few keys and values that they often meet.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) key() string { return pick(d, "a", "b", "c") }

func (d dice) value(depth int) any {
	switch n := d.IntN(10); {
	case depth > 0 && n < 2:
		return d.document(depth - 1)
	case depth > 0 && n < 4:
		items := []any{}
		for range d.IntN(3) {
			items = append(items, d.value(depth-1))
		}
		return items
	}
	return pick[any](d, nil, true, false, 0, 1, 2, 3, -1, 1.5, "", "x", "x", "y", "y", "xy", "yyy")
}

func (d dice) document(depth int) object {
	document := object{}
	for range d.IntN(4) {
		document[pick(d, "a", "b", "c", "a", "b", "c", "z")] = d.value(depth)
	}
	return document
}

func (d dice) several(item func() any) []any {
	items := []any{item()}
	for range d.IntN(3) {
		items = append(items, item())
	}
	return items
}

// schema returns one with a type, as declarations have, or else a bare condition.
func (d dice) schema(depth int, typed bool) any {
	sort := pick(d, "string", "string", "integer", "number", "boolean", "array", "object", "enum", "enum", "other")
	if depth <= 0 && (sort == "array" || sort == "object" || sort == "other") {
		sort = "enum"
	}
	s := object{}
	maybe := func(keyword string, value any) {
		if d.IntN(3) == 0 {
			s[keyword] = value
		}
	}
	switch sort {
	case "string":
		maybe(pick(d, "minLength", "maxLength"), d.IntN(3))
		maybe("pattern", pick(d, "^x", "y$", "^y*$"))
	case "integer", "number":
		maybe(pick(d, "minimum", "exclusiveMinimum"), pick(d, 0, 1, 1.5))
		maybe(pick(d, "maximum", "exclusiveMaximum", "maximum", "multipleOf"), pick(d, 2, 3, 1.5))
	case "array":
		s[pick(d, "items", "items", "items", "contains")] = d.schema(depth-1, typed)
		maybe(pick(d, "minItems", "maxItems"), d.IntN(3))
		if d.IntN(12) == 0 {
			s[pick(d, "uniqueItems", "prefixItems")] = true
			if s["prefixItems"] != nil {
				s["prefixItems"], s["items"] = []any{d.schema(0, true)}, d.IntN(3) == 0
			}
		}
	case "object":
		s = d.object(depth-1, typed)
	case "enum":
		s["enum"] = d.several(func() any { return pick[any](d, "x", "y", "xy", d.value(d.IntN(2))) })
	default:
		switch keyword := pick(d, "anyOf", "anyOf", "oneOf", "allOf", "not", "if", "$ref", "bool"); keyword {
		case "bool":
			return d.IntN(2) == 0
		case "$ref":
			s[keyword] = pick(d, "#", "#/$defs/d")
		case "not":
			s[keyword] = d.schema(depth-1, false)
		case "if":
			s["if"], s["then"], s["else"] = d.schema(0, false), d.schema(0, typed), d.schema(0, typed)
		default:
			s[keyword] = d.several(func() any { return d.schema(depth-1, typed) })
		}
	}
	if sort != "enum" && sort != "other" && (typed || d.IntN(4) == 0) {
		s["type"] = pick[any](d, sort, sort, sort, []any{sort, "null"})
	}
	if typed {
		maybe("default", d.value(1))
	}
	return s
}

func (d dice) object(depth int, typed bool) object {
	s, properties := object{}, object{}
	for range d.IntN(3) + map[bool]int{true: 2}[typed] {
		properties[d.key()] = d.schema(depth, typed)
	}
	s["properties"] = properties
	if d.IntN(2) == 0 {
		s["required"] = []any{d.key()}
	}
	condition := func() any { return d.object(depth-d.IntN(2), false) }
	switch n := d.IntN(24); {
	case depth < 0:
	case n < 5 && typed:
		s["if"], s[pick(d, "then", "then", "else")], s[pick(d, "then", "else")] = condition(), condition(), condition()
	case n < 7:
		s[pick(d, "anyOf", "oneOf", "allOf")] = []any{condition(), condition()}
	case n == 7:
		s["not"] = condition()
	case n == 8:
		s["dependentRequired"] = object{d.key(): []any{d.key()}}
	case n == 9:
		s[pick(d, "minProperties", "maxProperties")] = d.IntN(3)
	case n == 10:
		s["propertyNames"] = object{"enum": []any{"a", d.key()}}
	case n == 11:
		s["patternProperties"] = object{"^[ab]": d.schema(0, false)}
	case n == 12:
		return object{"additionalProperties": d.schema(depth, typed)}
	case n < 16 && typed:
		tag := d.key()
		delete(properties, tag)
		s[pick(d, "oneOf", "anyOf")] = []any{d.member(depth-1, tag, "x"), d.member(depth-1, tag, pick(d, "y", "y", "x"))}
	}
	if d.IntN(3) == 0 && (typed || d.IntN(4) == 0) {
		s[pick(d, "additionalProperties", "additionalProperties", "unevaluatedProperties")] = d.IntN(5) == 0
	}
	return s
}

func (d dice) member(depth int, tag, value string) object {
	s := d.object(depth, true)
	s["allOf"] = []any{object{"properties": object{tag: object{"const": value}}, "required": []any{tag}}}
	if properties, ok := s["properties"].(object); ok {
		properties[tag] = object{"type": "string"}
	}
	return s
}

func marshal(t *testing.T, v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRandomSchemasKeepTheirVerdicts(t *testing.T) {
	var imported, accepted int
	for seed := range uint64(effort.Rounds(*seeds)) {
		d := dice{rand.New(rand.NewPCG(seed, 0))}
		root := d.object(1+d.IntN(2), true)
		root["type"], root["$defs"] = "object", object{"d": object{"type": "array", "items": d.schema(1, true)}}
		schema := marshal(t, root)
		yaml, err := importer.Schema(schema, importer.Options{})
		if _, declined := errors.AsType[*importer.Error](err); declined && !wroteBadSpec(err) {
			continue
		} else if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, schema)
		}
		imported++
		kind, validate := load(t, yaml), spectest.Validator(t, schema)
		documents := spectest.Documents(kind.Shape(), seed, 30)
		for range 60 {
			documents = append(documents, string(marshal(t, d.document(2))))
		}
		for _, document := range documents {
			_, got := kind.Decode([]byte(document))
			if want := validate(document); (got == nil) != (want == nil) && !spectest.BeyondSchema(document) {
				t.Fatalf("seed %d: %s\nthe schema says %v\nthe spec says %v\n%s\n%s", seed, document, want, got, schema, yaml)
			}
			if got == nil {
				accepted++
			}
		}
	}
	t.Logf("%d of %d schemas imported; %d documents accepted", imported, effort.Rounds(*seeds), accepted)
	if imported < effort.Rounds(*seeds)/2 || accepted < imported*10 {
		t.Error("too few schemas were imported, or too few documents accepted, for the agreement to mean much")
	}
}
