package schema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope/schema"
	"github.com/envgen/envgen/spec"
)

func TestTextThatProvidersRefuse(t *testing.T) {
	for _, c := range []struct {
		dialect, fields string
		// The schema of field a has the keyword, or else says described. With refused, there is no schema.
		keyword, described, refused string
	}{
		{"openai", `a: {type: string, pattern: '^\p{L}+$'}`, "pattern", `^\p{L}+$`, ""},
		{"openai", `a: {type: string, pattern: '[\P{Lu}]'}`, "pattern", `\P{Lu}`, ""},
		{"openai", `a: {type: string, pattern: '^\\p{2}$'}`, "pattern", "", ""},
		{"anthropic", `a: {type: string, pattern: '^\p{L}+$'}`, "pattern", "", ""},
		{"openai", `a: {enum: [x, "two\nlines"]}`, "enum", `Write one of: "x", "two\nlines".`, ""},
		{"openai", `a: {enum: ['5"']}`, "enum", `"5\""`, ""},
		{"openai", `a: 'const("5\"")'`, "const", `"5\""`, ""},
		{"openai", `a: {enum: ["it's", 'back\slash']}`, "enum", "", ""},
		{"gemini", `a: {enum: [x, '5"']}`, "enum", "", ""},
		{"anthropic", `"a b": string`, "", "", `field "a b": the anthropic dialect takes only`},
		{"anthropic", strings.Repeat("k", 65) + `: string`, "", "", "field kkk"},
		{"anthropic", `a: {fields: {"a b": string}}, v1.x-y: int`, "properties", "", ""},
		{"openai", `a: int, "a b": string`, "type", "", ""},
	} {
		s, err := spec.Parse("envgen.yaml", []byte("{envgen: 1, contract: c, version: 1.0.0, kinds: {k: {fields: {"+c.fields+"}}}}"))
		if err != nil {
			t.Fatal(err)
		}
		text, err := schema.For(s.Kinds[0], schema.Options{Dialect: c.dialect})
		if c.refused != "" {
			if err == nil || !strings.Contains(err.Error(), c.refused) {
				t.Errorf("%+v: got %v", c, err)
			}
			continue
		}
		var got struct{ Properties map[string]map[string]any }
		if err != nil || json.Unmarshal(text, &got) != nil {
			t.Fatalf("%+v: %v\n%s", c, err, text)
		}
		description, _ := got.Properties["a"]["description"].(string)
		if _, has := got.Properties["a"][c.keyword]; has != (c.described == "") || !strings.Contains(description, c.described) {
			t.Errorf("%+v: got %s", c, text)
		}
	}
}
