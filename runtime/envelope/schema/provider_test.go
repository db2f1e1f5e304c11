package schema_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/nodetest"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/schema"
)

const commonKeywords = "title description type properties required additionalProperties items anyOf enum format minItems $ref $defs "

var providerKeywords = map[string]string{
	schema.OpenAI:    commonKeywords + "const pattern maxItems minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
	schema.Anthropic: commonKeywords + "const pattern default",
	schema.Gemini:    commonKeywords + "maxItems prefixItems minimum maximum propertyOrdering",
}

func eachSubschema(s *jsontree.Value, visit func(*jsontree.Value)) {
	visit(s)
	for _, m := range s.Members {
		switch m.Key {
		case "properties", "$defs":
			for _, named := range m.Value.Members {
				eachSubschema(named.Value, visit)
			}
		case "anyOf", "prefixItems":
			for _, branch := range m.Value.Items {
				eachSubschema(branch, visit)
			}
		case "items", "additionalProperties":
			eachSubschema(m.Value, visit)
		}
	}
}

func TestProvidersGetOnlyTheirKeywords(t *testing.T) {
	written := map[string]int{}
	for _, s := range specs(t, effort.Rounds(*seeds)) {
		for _, kind := range s.Kinds {
			for dialect, keywords := range providerKeywords {
				text, err := schema.For(kind, schema.Options{Dialect: dialect, ID: "urn:x"})
				if err != nil {
					continue
				}
				written[dialect]++
				spectest.Validator(t, text)
				tree, _ := jsontree.Parse(string(text))
				eachSubschema(tree, func(sub *jsontree.Value) {
					for _, m := range sub.Members {
						besideRef := sub.Get("$ref") != nil && m.Key != "$ref"
						besideAnyOf := sub != tree && sub.Get("anyOf") != nil && m.Key != "anyOf" && m.Key != "description"
						if !slices.Contains(strings.Fields(keywords), m.Key) || besideRef || besideAnyOf {
							t.Fatalf("%s does not take %s in %s", dialect, m.Key, sub)
						}
					}
				})
			}
		}
	}
	for dialect := range providerKeywords {
		if written[dialect] < 20 {
			t.Errorf("only %d kinds could be written for %s", written[dialect], dialect)
		}
	}
}

func TestWhatStandsInForAnAbsentFieldParses(t *testing.T) {
	kind := kindOf(t, "1.0.0", `
kinds:
  k:
    unknown_fields: reject
    fields:
      a?: string
      b: int(1..5) = 3
      c?: Inner
      d: Inner[] = []
      e?: string | int
      f?: const(1, "x")
types:
  Inner:
    fields:
      x: bool = true
`)
	const want = `{"b":3,"d":[{"x":true}]}`
	for dialect := range providerKeywords {
		reply := `{"d": [{}]}`
		if dialect == schema.OpenAI {
			reply = `{"a": null, "b": null, "c": null, "d": [{"x": null}], "e": null, "f": null}`
		}
		if err := spectest.Validator(t, write(t, kind, dialect))(reply); err != nil {
			t.Errorf("%s: %v", dialect, err)
		}
		if got, err := envelope.FromShape(kind, "").Parse(reply); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v", dialect, got, err)
		}
	}
}

func TestWhatAProviderCannotSayNamesTheField(t *testing.T) {
	many := func(n int, format string) string {
		parts := make([]string, n)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i+1)
		}
		return strings.Join(parts, ", ")
	}
	fields := func(list string) string { return "kinds: {k: {fields: {" + list + "}}}\n" }
	nested := func(depth int) string {
		return fields(strings.Repeat("n: {fields: {", depth-1) + "x: bool" + strings.Repeat("}}", depth-1))
	}
	tree := func(child string) string { return fields("root: Node") + "types: {Node: {fields: {" + child + "}}}" }
	const union = "kinds: {k: {tag: t, union: {a: {fields: {x: int}}, b: {fields: {y: int}}}}}"
	for _, c := range []struct{ dialect, body, want string }{
		{schema.OpenAI, fields(`a: {fields: {b: "map(int)[]"}}`), "field a.b[]: the openai dialect cannot express a map"},
		{schema.OpenAI, fields("a: any"), "field a: the openai dialect cannot express any"},
		{schema.OpenAI, fields(`a: "const([1])"`), "field a: the openai dialect cannot express a constant list"},
		{schema.OpenAI, union, "kind k: the openai dialect needs an object at the top"},
		{schema.OpenAI, tree(`next: "Node | null"`), ""},
		{schema.OpenAI, nested(10), ""},
		{schema.OpenAI, nested(11), "field n.n.n.n.n.n.n.n.n.n: the openai dialect allows objects to nest 10 deep"},
		{schema.OpenAI, fields("a: {enum: [" + many(1000, "m%d") + "]}"), ""},
		{schema.OpenAI, fields("a: {enum: [" + many(1000, "m%d") + "]}, b: {enum: [x, y]}"), "field b: the openai dialect allows 1000 enum members"},
		{schema.OpenAI, fields("a: {enum: [" + many(251, "m%060d") + "]}"), "field a: the openai dialect allows 15000 characters"},
		{schema.OpenAI, fields(many(5001, "f%d: int")), "field f5001: the openai dialect allows 5000 fields"},
		{schema.OpenAI, fields(many(1201, "f%099d: int")), "01201: the openai dialect allows 120000 characters"},
		{schema.Anthropic, fields("a: map(int)"), "field a: the anthropic dialect cannot express a map"},
		{schema.Anthropic, tree(`"next?": Node`), "field root.next: the anthropic dialect cannot express a type that contains itself"},
		{schema.Anthropic, fields(many(24, "f%d: int = 1")), ""},
		{schema.Anthropic, fields(many(25, "f%d: int = 1")), "field f25: the anthropic dialect allows 24 fields that may be absent"},
		{schema.Anthropic, fields(many(16, "f%d: int | null")), ""},
		{schema.Anthropic, fields(many(17, "f%d: int | null")), "field f17: the anthropic dialect allows 16 fields that are unions"},
		{schema.Gemini, fields("a: map(any)"), ""},
		{schema.Gemini, union, ""},
		{schema.Gemini, tree(`"next?": Node`), ""},
		{schema.Gemini, tree(`next: "Node | null"`), "field root.next: the gemini dialect allows a type to contain itself only under"},
	} {
		_, err := schema.For(kindOf(t, "1.0.0", c.body), schema.Options{Dialect: c.dialect})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s\ngot %v, want %q", c.body, err, c.want)
		}
	}
}

func TestOpenAIsOwnTransformChangesNothing(t *testing.T) {
	nodetest.Dir(t)
	var schemas []json.RawMessage
	for _, kind := range append(bundled(t, "phases").Kinds, load(t, "testdata/features.yaml").Kinds...) {
		schemas = append(schemas, write(t, kind, schema.OpenAI))
	}
	for _, s := range specs(t, effort.Rounds(*seeds)) {
		for _, kind := range s.Kinds {
			// The transform builds objects by assignment, which loses this key.
			if text, err := schema.For(kind, schema.Options{Dialect: schema.OpenAI}); err == nil && !strings.Contains(string(text), `"__proto__":`) {
				schemas = append(schemas, text)
			}
		}
	}
	input, _ := json.Marshal(schemas)
	output := nodetest.Eval(t, `
		import assert from "node:assert/strict";
		import { readFileSync } from "node:fs";
		import { toStrictJsonSchema } from "openai/lib/transform";
		const schemas = JSON.parse(readFileSync(0, "utf8"));
		for (const schema of schemas) assert.deepEqual(toStrictJsonSchema(structuredClone(schema)), schema);
		process.stdout.write(String(schemas.length));`, input)
	if string(output) != fmt.Sprint(len(schemas)) {
		t.Errorf("the script checked %s of %d schemas", output, len(schemas))
	}
}
