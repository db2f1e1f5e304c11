package envelope_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec"
)

func routing(t *testing.T) *envelope.AnyKind {
	t.Helper()
	s, err := spec.Parse("envgen.yaml", []byte(`{envgen: 1, contract: c, version: 1.0.0,
		targets: {schema: {dialects: [openai, anthropic, gemini, draft-07]}},
		kinds: {route: {fields: {
			why: string, "next?": Person, "backup?": Person, tier: 'enum(cheap, strong) = "cheap"', "count?": int,
			"tags?": "string(1..3)[]", "step?": Step, "owner?": string | null}}},
		types: {Person: {fields: {name: string}},
			Step: {tag: do, union: {run: {fields: {tool: string}}, stop: {fields: {}}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return envelope.FromShape(s.Kinds[0], "")
}

func TestChoices(t *testing.T) {
	for _, c := range []struct {
		path           string
		values         []string
		valid, refused string
	}{
		{"next.name", []string{"ann", "bo"}, `"next": {"name": "bo"}, "backup": {"name": "cy"}`, `"next": {"name": "cy"}`},
		{"tags[]", []string{"a", "b", "a"}, `"tags": ["b", "a"]`, `"tags": ["a", "c"]`},
		{"tags", []string{"a"}, `"tags": []`, `"tags": ["c"]`},
		{"step.tool", []string{"go"}, `"step": {"do": "stop"}`, `"step": {"do": "run", "tool": "make"}`},
		{"owner", []string{"ann"}, `"owner": null`, `"owner": "bo"`},
		{"tier", []string{"cheap"}, `"count": 1`, `"tier": "strong"`},
		{"tier", []string{"strong"}, `"tier": "strong"`, `"count": 1`}, // Left out, it would be cheap.
	} {
		plain := routing(t)
		kind, err := plain.WithChoices(c.path, c.values...)
		if err != nil {
			t.Fatal(err)
		}
		valid, refused := `{"why": "", `+c.valid+`}`, `{"why": "", `+c.refused+`}`
		holdToSchema(t, kind, map[string]bool{valid: true, refused: false})
		holdToSchema(t, plain, map[string]bool{valid: true, refused: true})
		_, err = kind.Parse(refused)
		if quoted := `"` + c.values[0] + `"`; !strings.Contains(kind.Prompt(), quoted) || !strings.Contains(err.Error(), quoted) {
			t.Errorf("%s: %s is missing from the refusal %v, or from the prompt\n%s", c.path, quoted, err, kind.Prompt())
		}
	}
}

func TestBadChoices(t *testing.T) {
	for path, values := range map[string][]string{
		"why": nil, "ghost": {"a"}, "count": {"1"}, "next": {"a"}, "tier": {"free"}, "tags": {"too long"}, "owner": {"\xff"}, "step.do": {"run"},
	} {
		if _, err := routing(t).WithChoices(path, values...); err == nil {
			t.Errorf("%s = %q is taken", path, values)
		}
	}
}

func TestSchemaForHasWhatWasAddedAtRunTime(t *testing.T) {
	kind, err := routing(t).WithFields(envelope.CustomField{Name: "agent", Type: envelope.CustomString})
	if err == nil {
		kind, err = kind.WithChoices("agent", "ann", "bo")
	}
	if err == nil {
		kind, err = kind.Expect("count", 7)
	}
	if err != nil {
		t.Fatal(err)
	}
	for dialect, wants := range map[string][]string{
		"openai":    {`"count":{"type":"integer","const":7}`, `{"type":"string","enum":["ann","bo"]},{"type":"null"}`},
		"anthropic": {`"count":{"type":"integer","const":7}`, `"required":["why","count"]`, `"enum":["ann","bo"]`},
		"gemini":    {`"count":{"type":"integer","enum":[7]}`, `"owner","agent"]`, `"enum":["ann","bo"]`},
		"draft-07":  {`"count":{"const":7}`, `"enum":["ann","bo"]`},
	} {
		text, err := kind.SchemaFor(dialect)
		if err != nil {
			t.Fatal(err)
		}
		schema, _ := jsontree.Parse(string(text))
		for _, want := range wants {
			if !strings.Contains(schema.String(), want) {
				t.Errorf("the %s schema lacks %s:\n%s", dialect, want, schema)
			}
		}
	}
}

func TestSchemaForRefusesOtherDialects(t *testing.T) {
	for dialect, want := range map[string]string{"openai": "targets.schema.dialects", "llama": "there is no dialect"} {
		if _, err := phases.BuildKind.SchemaFor(dialect); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", dialect, err)
		}
	}
}

func ExampleKind_WithChoices() {
	kind, err := phases.BuildKind.WithChoices("changed_files[]", "api.go", "api_test.go")
	if err != nil {
		panic(err)
	}
	_, err = kind.Parse(`{"status": "success", "summary": "Done.", "changed_files": ["main.go"]}`)
	fmt.Println(err)
	// Output: build refused: changed_files[0]: got "main.go"; expected one of "api.go", "api_test.go"
}

func ExampleOptional_Format() {
	line := int64(7)
	fmt.Printf("%q %03d %v [%v]\n", envelope.Some("a.go"), envelope.Some(line), envelope.Some(&line), envelope.Optional[string]{})
	// Output: "a.go" 007 7 []
}
