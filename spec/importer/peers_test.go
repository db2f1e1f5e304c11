package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/testing/nodetest"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/importer"
)

func TestZodSchemasGiveZodsVerdicts(t *testing.T) {
	script, err := os.ReadFile("testdata/zod.mjs")
	if err != nil {
		t.Fatal(err)
	}
	var schemas map[string][]json.RawMessage
	if err := json.Unmarshal(nodetest.Eval(t, string(script), nil), &schemas); err != nil {
		t.Fatal(err)
	}
	kinds, documents := map[string][]*envelope.AnyKind{}, map[string][]string{}
	for name, drafts := range schemas {
		for _, schema := range drafts {
			kinds[name] = append(kinds[name], load(t, mustImport(t, schema)))
		}
		documents[name] = slices.DeleteFunc(spectest.Documents(kinds[name][0].Shape(), 1, 500), spectest.BeyondSchema)
	}
	var verdicts map[string][]bool
	if err := json.Unmarshal(nodetest.Eval(t, string(script), marshal(t, documents), "verdicts"), &verdicts); err != nil {
		t.Fatal(err)
	}
	for name, drafts := range kinds {
		if !slices.Contains(verdicts[name], true) || !slices.Contains(verdicts[name], false) {
			t.Errorf("%s: zod gave every document the same verdict", name)
		}
		for i, document := range documents[name] {
			for _, kind := range drafts {
				if _, err := kind.Decode([]byte(document)); (err == nil) != verdicts[name][i] {
					t.Errorf("%s: zod says %t of %s, and the spec %v", name, verdicts[name][i], document, err)
				}
			}
		}
	}
}

// reimport checks that the schemas of a spec's kinds give kinds that accept the same documents. It
// returns the error for the first schema that is declined.
func reimport(t *testing.T, s *spec.Spec, seed uint64) error {
	s.Outdated = nil // No schema says which stamps are out of date.
	for _, kind := range s.Kinds {
		original := envelope.FromShape(kind, "")
		for _, dialect := range []string{"2020-12", "draft-07"} {
			schema, err := generator.Schema(kind, dialect, "")
			if err != nil {
				t.Fatal(err)
			}
			yaml, err := importer.Schema(schema, importer.Options{Kind: "report"})
			if err != nil {
				return err
			}
			imported := load(t, yaml)
			agree(t, imported, func(document string) error {
				_, err := original.Decode([]byte(document))
				return err
			}, append(spectest.Documents(kind, seed, 40), spectest.Documents(imported.Shape(), seed, 20)...))
		}
	}
	return nil
}

func TestOwnSchemasComeBack(t *testing.T) {
	for _, name := range []string{"phases", "workflow", "dispatch"} {
		t.Run(name, func(t *testing.T) {
			s, err := spec.Load("../../gen/" + name + "/envgen.yaml")
			if err != nil {
				t.Fatal(err)
			}
			if err := reimport(t, s, 1); err != nil {
				t.Error(err)
			}
		})
	}
	// A few rules on values of several types, or through a union without a tag, have schemas that the
	// importer cannot turn back into rules.
	specs, declined := *seeds/10, 0
	for seed := range uint64(specs) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if err := reimport(t, spectest.Spec(t, seed), seed); err != nil {
				if declined++; declined > 1+specs/10 || !strings.Contains(err.Error(), "a rule cannot") {
					t.Error(err)
				}
			}
		})
	}
}
