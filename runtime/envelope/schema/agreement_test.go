package schema_test

import (
	"encoding/json"
	"errors"
	"flag"
	"regexp"
	"slices"
	"testing"

	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/testing/nodetest"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/schema"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

var seeds = flag.Uint64("seeds", 60, "how many random specs to try")

var standardDialects = []string{schema.Draft2020, schema.Draft07}

func load(t testing.TB, path string) *spec.Spec {
	t.Helper()
	s, err := spec.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	s.Outdated = nil // A schema takes the stamps of older majors.
	return s
}

func bundled(t testing.TB, name string) *spec.Spec {
	return load(t, "../../../gen/"+name+"/envgen.yaml")
}

func write(t testing.TB, kind *shape.Kind, dialect string) []byte {
	t.Helper()
	text, err := schema.For(kind, schema.Options{Dialect: dialect})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func specs(t *testing.T, random uint64) []*spec.Spec {
	all := []*spec.Spec{
		bundled(t, "phases"), bundled(t, "workflow"), bundled(t, "dispatch"), load(t, "testdata/corners.yaml"),
		load(t, "../../../testdata/types/envgen.yaml"),
	}
	// The corners are few and narrow, so they get many more documents.
	all = append(all, slices.Repeat(all[3:], 6)...)
	for seed := range random {
		all = append(all, spectest.Spec(t, seed))
	}
	return all
}

func TestValidatorAgreesWithInterpreter(t *testing.T) {
	var valid, brokeRule, tried int
	for seed, s := range specs(t, effort.Rounds(*seeds)) {
		for _, kind := range s.Kinds {
			documents := slices.DeleteFunc(spectest.Documents(kind, uint64(seed), 120), spectest.BeyondSchema)
			for _, dialect := range standardDialects {
				text := write(t, kind, dialect)
				validate := spectest.Validator(t, text)
				for _, document := range documents {
					_, err := envelope.FromShape(kind, "").Decode([]byte(document))
					if verdict := validate(document); (verdict == nil) != (err == nil) {
						t.Fatalf("%s\n%s\n%s\ninterpreter: %v\nvalidator: %v", s.Source, text, document, err, verdict)
					}
					if tried++; err == nil {
						valid++
					} else if refusal, _ := errors.AsType[*envelope.Error](err); refusal.Problems[0].Code == "rule" {
						brokeRule++
					}
				}
			}
		}
	}
	t.Logf("%d documents: %d valid, %d broke a rule", tried, valid, brokeRule)
	if valid < tried/5 || valid > tried*4/5 || brokeRule < tried/50 {
		t.Error("the documents are too one-sided to show agreement")
	}
}

func TestARuleThroughANullUnionWithoutATag(t *testing.T) {
	s, err := spec.Parse("envgen.yaml", []byte(`{envgen: 1, contract: c, version: 1.0.0, kinds: {k: {
  fields: {u: {nullable: true, match: first, union: {a: {fields: {x: int, n: int}}, b: {fields: {y: int}}}}},
  rules: {small: {require: u.n not > 4}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, dialect := range standardDialects {
		validate := spectest.Validator(t, write(t, s.Kinds[0], dialect))
		for document, valid := range map[string]bool{`{"u": null}`: true, `{"u": {"y": 1, "n": 5}}`: true, `{"u": {"x": 1, "n": 5}}`: false} {
			if err := validate(document); (err == nil) != valid {
				t.Errorf("%s, %s: %v", dialect, document, err)
			}
		}
	}
}

// ajv-formats takes a space for the T, and an offset without its colon.
var laxTimestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d( \d|T.*[+-]\d{4}$)`)

// beyondAjv finds what Ajv cannot judge: it reads numbers as doubles, skips a property named
// __proto__, and compares objects with methods that a key can shadow.
func beyondAjv(document string) bool {
	if spectest.BeyondSchema(document) {
		return true
	}
	tree, _ := jsontree.Parse(document)
	return spectest.Contains(tree, func(v *jsontree.Value) bool {
		n, _ := v.Int()
		return n >= 1<<53 || n <= -1<<53 || v.Type == jsontree.Number && len(v.Text) > 15 && n == 0 || v.Text == "5e-324" || v.Text == "-5e-324" ||
			laxTimestamp.MatchString(v.Text) || v.Get("__proto__") != nil || v.Get("toString") != nil || v.Get("constructor") != nil
	})
}

// Inside a condition, Ajv also fails to require the empty key.
var keyThatAjvSkips = regexp.MustCompile(`"(__proto__)?": `)

func TestAjvAgreesWithInterpreter(t *testing.T) {
	nodetest.Dir(t)
	type job struct {
		Dialect, Schema string
		Documents       []string
		kind            *shape.Kind
	}
	var jobs []job
	for seed, s := range specs(t, effort.Rounds(*seeds)/3) {
		for _, kind := range s.Kinds {
			documents := slices.DeleteFunc(spectest.Documents(kind, uint64(seed), 80), beyondAjv)
			for _, dialect := range standardDialects {
				if text := string(write(t, kind, dialect)); !keyThatAjvSkips.MatchString(text) {
					jobs = append(jobs, job{dialect, text, documents, kind})
				}
			}
		}
	}
	input, _ := json.Marshal(jobs)
	var verdicts [][]bool
	if err := json.Unmarshal(nodetest.Eval(t, `
		import { readFileSync } from "node:fs";
		import Ajv07 from "ajv";
		import Ajv2020 from "ajv/dist/2020.js";
		import addFormats from "ajv-formats";
		const options = { ownProperties: true, multipleOfPrecision: 9, strictTypes: false, strictTuples: false };
		const ajv = { "draft-07": addFormats(new Ajv07(options)), "2020-12": addFormats(new Ajv2020(options)) };
		console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map((job) => {
			const validate = ajv[job.Dialect].compile(JSON.parse(job.Schema));
			return job.Documents.map((document) => validate(JSON.parse(document)));
		})));`, input), &verdicts); err != nil {
		t.Fatal(err)
	}
	tried := 0
	for i, job := range jobs {
		for j, document := range job.Documents {
			if _, err := envelope.FromShape(job.kind, "").Decode([]byte(document)); verdicts[i][j] != (err == nil) {
				t.Fatalf("%s\n%s\ninterpreter: %v\nAjv: %v", job.Schema, document, err, verdicts[i][j])
			}
			tried++
		}
	}
	t.Logf("%d documents", tried)
}
