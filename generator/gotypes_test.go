package generator_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/testdata/golden/mapping"
	"github.com/envgen/envgen/testdata/golden/mapping/ids"
)

func TestChosenTypesAreReadAndWritten(t *testing.T) {
	const document = `{"id":"r1","file":"a.go","line":3,"score":0.1,"parent":0,"began":"2026-01-02T03:04:05.5Z","took":"PT1H30M0.25S",` +
		`"tries":[255],"level":-128,"tags":["x"],"files":[],"extra":{"big":9007199254740993,"n":1.5},"counts":{"65535":"r2"},` +
		`"names":{"r3":true},"tier":"strong","span":{"from":0,"to":0}}`
	want := &mapping.Run{
		ID: "r1", File: "a.go", Line: 3, Score: new(float32(0.1)), Parent: new(int64(0)),
		Began: time.Date(2026, 1, 2, 3, 4, 5, 5e8, time.UTC), Took: 90*time.Minute + 250*time.Millisecond,
		Tries: []uint8{255}, Level: -128, Tags: ids.Tags{"x"}, Files: []string{},
		Extra:  map[string]any{"big": json.Number("9007199254740993"), "n": 1.5},
		Counts: map[uint16]ids.RunID{65535: "r2"}, Names: map[ids.RunID]bool{"r3": true},
		Tier: mapping.RunTierStrong, Span: ids.Span{To: new(0)},
	}
	got, err := mapping.DecodeRun([]byte(document))
	must(t, err)
	if changed := cmp.Diff(want, got); changed != "" {
		t.Error(changed)
	}
	for value, want := range map[*mapping.Run]string{want: document, {ID: "r", Tags: ids.Tags{}}: `{"id":"r","level":0,"tier":"cheap"}`} {
		if text, err := json.Marshal(value); err != nil || string(text) != want {
			t.Errorf("wrote %s, %v; want %s", text, err, want)
		}
	}
}

func TestValuesAreNeverCut(t *testing.T) {
	for member, want := range map[string]string{
		`"tries": [256]`:          "tries[0]: got 256, which the reader cannot hold; expected a whole number from 0 to 255",
		`"tries": [-1]`:           "tries[0]: got -1",
		`"level": 128`:            "from -128 to 127",
		`"score": 1e39`:           "score: got 1e39",
		`"took": "P1M"`:           "without years or months",
		`"took": "PT9999999H"`:    "below 292 years",
		`"counts": {"65536": ""}`: "from 0 to 65535",
		`"line": 0`:               "the rule line_needs_file is broken", // Go would take it for absent.

		`"began": "2026-01-02T03:04:05.0000000001Z"`: "at most nine digits",
	} {
		document := `{"id": "r", ` + member + `}`
		_, typed := mapping.DecodeRun([]byte(document))
		_, untyped := mapping.RunKind.Untyped().Parse(document)
		if !strings.Contains(errorText(typed), want) || !strings.Contains(errorText(untyped), want) {
			t.Errorf("%s gives %v and %v; want %s", member, typed, untyped, want)
		}
	}
}

func TestGoKeysChangeNoOtherTarget(t *testing.T) {
	source, err := os.ReadFile("../testdata/golden/mapping/envgen.yaml")
	must(t, err)
	goKeys := regexp.MustCompile(`(?m), go_tags: \{.*?\}|, go_\w+: [^,}]+|^ +go_type: .*|^targets: .*`)
	var outputs [2]map[string][]byte
	for i, text := range [][]byte{source, goKeys.ReplaceAll(source, nil)} {
		s, err := spec.Parse("envgen.yaml", text)
		must(t, err)
		output, err := generator.Generate(s, generator.Options{Targets: []string{"schema", "prompt", "docs", "ts", "python"}})
		must(t, err)
		outputs[i] = output.Files
		// This is what envgen parse does, and through it the Python package.
		_, err = envelope.FromShape(s.Kinds[0], "").Parse(`{"id": "r", "tries": [300], "counts": {"-1": "r"}}`)
		must(t, err)
	}
	for name, mapped := range outputs[0] {
		// The Python package has a copy of the spec itself.
		if changed := cmp.Diff(string(outputs[1][name]), string(mapped)); changed != "" && !strings.HasSuffix(name, ".yaml") {
			t.Errorf("%s:\n%s", name, changed)
		}
	}
}

func TestSelfReportSurvivesTheMapping(t *testing.T) {
	for claim, isMistake := range map[string]bool{
		"ok != false": true, "why is not present": true, "ok == true": false, "why is empty": false, "code is present": false,
	} {
		_, err := spec.Parse("envgen.yaml", fmt.Appendf(nil, `{envgen: 1, contract: c, version: 1.0.0, targets: {go: {optional: zero}},
			kinds: {k: {self_report: %s, fields: {"ok?": bool, "why?": string, "code?": int(1..)}}}}`, claim))
		if strings.Contains(errorText(err), "self_report tells") != isMistake || !isMistake && err != nil {
			t.Errorf("%s gives %v", claim, err)
		}
	}
}

// generateIn writes the files into a new module, and then the package of its api/envgen.yaml.
func generateIn(t *testing.T, files map[string]string) (*generator.Output, error) {
	t.Helper()
	dir := t.TempDir()
	files["go.mod"] = "module app\ngo 1.26.0\n"
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	s, err := spec.Load(filepath.Join(dir, "api", "envgen.yaml"))
	must(t, err)
	output, err := generator.Generate(s, generator.Options{})
	must(t, err)
	_, err = output.Write(t.Context())
	return output, err
}

func TestOwnTypesThatDoNotFit(t *testing.T) {
	_, err := generateIn(t, map[string]string{
		"ids/ids.go": "package ids\ntype (\n Name string\n Small int8\n Names []string\n Pair struct{ A, B int }\n)\n",
		"api/envgen.yaml": `envgen: 1
contract: c
version: 1.0.0
kinds:
  k:
    fields:
      a: {type: int, go_type: app/ids.Name}
      b: {type: int(0..300), go_type: app/ids.Small}
      c: {type: "string[]", go_type: app/ids.Name}
      d: {type: "int[]", go_type: app/ids.Names}
      e: {fields: {a: int, b: int}, go_type: app/ids.Pair}
      f: {type: string, go_type: app/ids.Ghost}
      g: {type: string, go_type: app/ghost.Name}
      fine: {type: "enum(a, b)", go_type: app/ids.Name}
`})
	diagnostics, _ := errors.AsType[spec.Diagnostics](err)
	wants := []string{"cannot hold an int", "cannot hold 300", "cannot hold a list", "the spec gives []int64", "A int64", "no type Ghost", "cannot be loaded"}
	if len(diagnostics) != len(wants) {
		t.Fatalf("got %v", err)
	}
	for i, d := range diagnostics {
		if d.Position.Line != 7+i || !strings.Contains(d.Message, wants[i]) {
			t.Errorf("got %s; want line %d to say %s", d, 7+i, wants[i])
		}
	}
}

func TestGeneratedNamesYieldToThePackage(t *testing.T) {
	output, err := generateIn(t, map[string]string{
		"api/own.go": "package api\ntype Kept string\nfunc NewK() {}\nfunc (*Step) Why() {}\n",
		"api/envgen.yaml": `{envgen: 1, contract: c, version: 1.0.0,
			kinds: {k: {fields: {a: Kept, b: Deleted, s: Step}}, sample_k: {fields: {}}},
			types: {Kept: {type: string, go_type: app/api.Kept}, Deleted: {type: string, go_type: app/api.Deleted},
				Step: {tag: do, fields: {why: string, stop: bool, who: string}, union: {stop: {fields: {}}}}}}`,
	})
	must(t, err)
	source := string(output.Files["types.gen.go"]) + string(output.Files["kinds.gen.go"])
	for text, want := range map[string]bool{
		"type Kept": false, "type Deleted string": true, `"app/api"`: false, "func NewK(": false, "func SampleK(": false,
		"func SampleSampleK(": true, ") Why(": false, ") Stop(": false, ") Who(": true,
	} {
		if strings.Contains(source, text) != want {
			t.Errorf("whether the package has %s should be %v:\n%s", text, want, source)
		}
	}
}

func TestAKindIsLeftOutOfADialectThatCannotExpressIt(t *testing.T) {
	s, err := spec.Parse("envgen.yaml", []byte(`{envgen: 1, contract: c, version: 1.0.0, targets: {schema: {dialects: [openai]}},
		kinds: {plain: {fields: {ok: bool}}, open: {fields: {metadata: map(any)}}}}`))
	must(t, err)
	output, err := generator.Generate(s, generator.Options{})
	must(t, err)
	isWritten := func(kind string) bool { return output.Files["schema/openai/"+kind+".schema.json"] != nil }
	if !isWritten("plain") || isWritten("open") || len(output.Warnings) != 1 || !strings.Contains(output.Warnings[0], "metadata") {
		t.Errorf("plain: %v, open: %v, warnings: %q", isWritten("plain"), isWritten("open"), output.Warnings)
	}
}

func TestAnEmptyOpenEnumNeverBecomesAClaim(t *testing.T) {
	s, err := spec.Parse("envgen.yaml", []byte(`{envgen: 1, contract: c, version: 1.0.0, self_report: status == done,
		kinds: {k: {fields: {status: State = "done", other: State = "done"}}}, types: {State: {enum: [done, stuck], open: true}}}`))
	must(t, err)
	got := runGenerated(t, []*spec.Spec{s}, []trial{{Package: "p0", Kind: "k", Text: `{"status": "", "other": ""}`}})
	if want := `{"status":"","other":"done"}`; got[0].Decoded != want {
		t.Errorf("got %+v, want %s", got[0], want)
	}
}
