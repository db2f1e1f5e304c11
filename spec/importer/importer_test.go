package importer_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/importer"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func load(t testing.TB, yaml []byte) *envelope.AnyKind {
	t.Helper()
	s, err := spec.Parse("envgen.yaml", yaml)
	if err != nil {
		t.Fatalf("%v\n%s", err, yaml)
	}
	return envelope.FromShape(s.Kinds[0], "")
}

func mustImport(t testing.TB, schema []byte) []byte {
	t.Helper()
	yaml, err := importer.Schema(schema, importer.Options{Kind: "report"})
	if err != nil {
		t.Fatalf("%.2000v\n%.4000s", err, schema)
	}
	return yaml
}

// wroteBadSpec tells the importer's own mistakes from schemas that it rightly declines.
func wroteBadSpec(err error) bool { return strings.Contains(err.Error(), "would not load") }

// Each archive in testdata has a schema.json, and then the spec or the error that it gives. Where
// it has no "valid" and "invalid" documents, a line each, the verdicts are an independent validator's.
func TestGolden(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			schema, want, listed := archive.Files[0].Data, archive.Files[1], archive.Files[2:]
			yaml, err := importer.Schema(schema, importer.Options{Filename: "schema.json"})
			got := txtar.File{Name: "envgen.yaml", Data: yaml}
			if err != nil {
				got = txtar.File{Name: "error", Data: []byte(err.Error() + "\n")}
			} else {
				checkVerdicts(t, schema, yaml, listed)
			}
			if archive.Files[1] = got; *update && !t.Failed() {
				if err := os.WriteFile(name, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(want.Data), string(got.Data)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func checkVerdicts(t *testing.T, schema, yaml []byte, listed []txtar.File) {
	kind := load(t, yaml)
	for _, file := range listed {
		for document := range strings.Lines(string(file.Data)) {
			if _, err := kind.Decode([]byte(document)); (err == nil) != (file.Name == "valid") {
				t.Errorf("%s should be %s: %v", document, file.Name, err)
			}
		}
	}
	if len(listed) == 0 {
		agree(t, kind, spectest.Validator(t, schema), spectest.Documents(kind.Shape(), 1, 400))
	}
}

func agree(t *testing.T, kind *envelope.AnyKind, other func(string) error, documents []string) {
	t.Helper()
	for _, document := range documents {
		_, got := kind.Decode([]byte(document))
		if want := other(document); (got == nil) != (want == nil) && !spectest.BeyondSchema(document) {
			t.Fatalf("%s\nwant %v\nthe imported spec says %v", document, want, got)
		}
	}
}

func TestTraps(t *testing.T) {
	cases, err := os.ReadFile("../../testdata/cases/traps.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(cases)) {
		var c struct {
			ID, Doc       string
			Schema, Value json.RawMessage
			Valid         bool
			MayDecline    bool `json:"may_decline"`
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.ID, func(t *testing.T) {
			if _, err := importer.Schema(c.Schema, importer.Options{}); err != nil && c.MayDecline {
				return
			}
			yaml := mustImport(t, c.Schema)
			got, err := load(t, yaml).Decode([]byte(c.Doc))
			if c.Value == nil {
				c.Value = []byte(c.Doc)
			}
			if want, _ := jsontree.Parse(string(c.Value)); (err == nil) != c.Valid || c.Valid && !jsontree.Equal(got, want) {
				t.Errorf("got %v, %v", got, err)
			}
			s, _ := spec.Parse("envgen.yaml", yaml)
			if _, err := generator.Generate(s, generator.Options{}); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAnyTextSurvives(t *testing.T) {
	for _, text := range []string{
		"", " ", "a ", " a", "a\u00a0", "a\t", "a ?", "a?", "?", "null", "~", "<<", "- a", "a: b", "a #b", "#", "1", "1.10", "no", "'", `"`, `\`, "a\tb", "a\nb", "a\n\n  b\n#c",
		"a\r\nb", "\x00", "\x7f", "a\u0085b", "a\u2028b", "\ufeff", "\u00a0a", "😀", "\U000e0001", "*a", "&a", "!a", "|", "a -- b", "a = 1", "a, b",
		"(", "[]", "{a}", "---", "not", "some", "length", "type", "fields", "a.b", "%a", "@", "`", strings.Repeat("long ", 300) + "end",
	} {
		q := jsontree.NewString(text).String()
		schema := fmt.Sprintf(`{"type": "object", "properties": {
			%[1]s: {"type": "string", "description": %[1]s, "default": %[1]s},
			"enum": {"enum": [%[1]s, "other"]},
			"told": {"oneOf": [{"const": %[1]s, "description": "One."}, {"const": "other"}], "examples": [%[1]s], "default": %[1]s},
			"rule": {"type": "object", "properties": {%[1]s: {"type": "string"}}, "not": {"required": [%[1]s], "properties": {%[1]s: {"const": %[1]s}}}},
			"union": {"type": "object", "required": [%[2]s], "oneOf": [{"properties": {%[2]s: {"const": %[1]s}}}, {"properties": {%[2]s: {"const": "other"}}}]}}}`,
			q, jsontree.NewString("t"+text).String())
		root := load(t, mustImport(t, []byte(schema))).Shape().Type.Resolve()
		first, rule := root.Fields[0], root.Field("rule").Type.Resolve().Rules[0].Require.Leaves()[0]
		union := root.Field("union").Type.Resolve()
		for i, got := range []string{
			first.Key, first.Default.Text, root.Field("enum").Type.Resolve().Members[0].Value, root.Field("told").Example.Text,
			root.Field("told").Type.Resolve().Members[0].Value, rule.Path[0].Key, rule.Values[0].Text, strings.TrimPrefix(union.Tag, "t"), union.Members[0].Value,
		} {
			if got != text {
				t.Errorf("in place %d, %q became %q", i, text, got)
			}
		}
		if want := strings.TrimSpace(text); first.Doc != want {
			t.Errorf("the doc %q became %q", want, first.Doc)
		}
	}
}

func TestEncodings(t *testing.T) {
	const schema = "{\"type\": \"object\",\n\"properties\": {\"é\": {\"type\": \"string\"}}}"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(schema)
	for _, variant := range []string{"\ufeff" + schema, utf16, strings.ReplaceAll(schema, "\n", "\r\n\t")} {
		if diff := cmp.Diff(mustImport(t, []byte(schema)), mustImport(t, []byte(variant))); diff != "" {
			t.Error(diff)
		}
	}
}

// ladder returns a schema whose every definition uses the next one as step says.
func ladder(steps int, step string) []byte {
	var b strings.Builder
	for i := range steps {
		fmt.Fprintf(&b, `"d%d": %s,`, i, strings.ReplaceAll(step, "NEXT", fmt.Sprintf(`{"$ref": "#/$defs/d%d"}`, i+1)))
	}
	return fmt.Appendf(nil, `{"type": "object", "properties": {"v": {"$ref": "#/$defs/d0"}}, "$defs": {%s "d%d": {"type": "string", "minLength": 2}}}`, &b, steps)
}

func TestReferencesThatDoubleAtEachStep(t *testing.T) {
	for _, step := range []string{
		`{"allOf": [NEXT, NEXT]}`,
		`{"type": "object", "properties": {"a": NEXT, "b": NEXT}}`,
		`{"type": ["array", "object"], "items": NEXT, "additionalProperties": NEXT}`,
	} {
		if yaml := mustImport(t, ladder(60, step)); len(yaml) > 10_000 {
			t.Errorf("%s gave %d bytes", step, len(yaml))
		}
	}
	_, err := importer.Schema(ladder(60, `{"if": NEXT, "then": {"pattern": "a"}, "else": {"oneOf": [NEXT, {"maxLength": 9}]}}`), importer.Options{})
	if _, declined := errors.AsType[*importer.Error](err); !declined {
		t.Errorf("got %v", err)
	}
}

func TestUnreadableInput(t *testing.T) {
	for source, want := range map[string]string{
		"":                                       "is not JSON",
		"type: object":                           "is not JSON: line 1, column 1",
		"[]":                                     "must be a JSON object",
		"false":                                  "always a JSON object",
		`{"type": "array"}`:                      "always a JSON object",
		`{"name": "r", "schema": {}}`:            "nothing here says what a document must be",
		strings.Repeat(`{"not":`, 1000):          "deep",
		strings.Repeat(" ", importer.MaxBytes+1): "too large",
	} {
		if _, err := importer.Schema([]byte(source), importer.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", source, err, want)
		}
	}
}

func FuzzSchema(f *testing.F) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		if archive, err := txtar.ParseFile(name); err == nil {
			f.Add(archive.Files[0].Data)
		}
	}
	f.Fuzz(func(t *testing.T, schema []byte) {
		if yaml, err := importer.Schema(schema, importer.Options{}); err == nil {
			load(t, yaml)
		} else if wroteBadSpec(err) {
			t.Fatal(err)
		}
	})
}
