package spec_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/spec"
)

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	compareGolden(t, "../docs/envgen.schema.json", string(spec.JSONSchema()))
}

// asJSON reads YAML as an editor does, with types of its own for scalars.
func asJSON(t *testing.T, source string) string {
	t.Helper()
	if json.Valid([]byte(source)) {
		return source
	}
	var root yaml.Node
	if err := yaml.Load([]byte(source), &root); err != nil {
		t.Fatal(err)
	}
	var keysAsText func(n *yaml.Node)
	keysAsText = func(n *yaml.Node) {
		for i, child := range n.Content {
			if keysAsText(child); n.Kind == yaml.MappingNode && i%2 == 0 && child.Value != "<<" {
				child.Tag = "!!str"
			}
		}
	}
	keysAsText(&root)
	var value any
	if err := root.Decode(&value); err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheSchemaAdmitsGoodSpecs(t *testing.T) {
	validate := spectest.Validator(t, spec.JSONSchema())
	others, _ := filepath.Glob("../generator/internal/*/testdata/*.yaml")
	for _, name := range append(append(specFiles(t, false), others...), everyKey) {
		if err := validate(asJSON(t, readFile(t, name))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for seed := range uint64(30) {
		if err := validate(asJSON(t, string(spectest.Spec(t, seed).Source))); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestTheSchemaAndTheLoaderRefuseWrongKeysAndShapes(t *testing.T) {
	validate := spectest.Validator(t, spec.JSONSchema())
	const kinds = "kinds: {k: {fields: {a: int}}}\n"
	sources := []string{header, "envgen: 2\ncontract: c\nversion: 1.0.0\n" + kinds, "envgen: 1\ncontract: c\nversion: v1\n" + kinds}
	for _, setting := range []string{
		"colour: blue", "reply: first", "unknown_fields: drop", "retries: 3", "retries: {envelope: -1}", "protected: .env",
		"custom_gates: {a: b}", "targets: [java]", "targets: {docs: {package: p}}", "targets: [{go: {outt: o}}]",
		"targets: [{go: {}, ts: {}}]", "targets: {schema: {dialects: [draft-04]}}", "release: {folder: r}",
		"migrations: {2.0.0: {k: {delete: [a]}}}", "migrations: {2.0.0: {k: {drop: a}}}", "migrations: {2.0.0: {k: why}}",
		"types: {T: {type: int, default: 1}}", "types: {T: {enum: a}}", "types: {T: {enum: {a: {docs: d}}}}",
		"types: {T: {tag: t, union: {a: {gates: []}}}}", "base: {b: [string]}", "base: {b: {type: int, optional: maybe}}",
	} {
		sources = append(sources, header+kinds+setting)
	}
	for _, kind := range []string{
		"feilds: {}", "fields: {a: }", "writes: src/**", "rules: {r: {when: a == 1}}", "rules: {r: a == 1}", "gates: [{command_passes: }]",
		"gates: [{command_passes: {argv: go test}}]", "gates: [{artifacts_exist: {argv: [go]}}]",
	} {
		sources = append(sources, header+"kinds: {k: {"+kind+"}}")
	}
	for _, source := range sources {
		if _ = diagnose(t, source); validate(asJSON(t, source)) == nil {
			t.Errorf("the schema admits\n%s", source)
		}
	}
}
