package importer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/importer"
)

// importFiles takes names and texts in turn, and returns the spec's kinds and named types.
func importFiles(t *testing.T, opts importer.Options, namesAndTexts ...string) (declared string, err error) {
	t.Helper()
	var files []importer.File
	for pair := range slices.Chunk(namesAndTexts, 2) {
		files = append(files, importer.File{Name: pair[0], Source: []byte(pair[1])})
	}
	yaml, err := importer.Schemas(files, opts)
	if err != nil {
		return "", err
	}
	s, err := spec.Parse("envgen.yaml", yaml)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, kind := range s.Kinds {
		names = append(names, kind.Name)
	}
	for _, declared := range s.Types {
		if declared.Name != "" {
			names = append(names, declared.Name)
		}
	}
	return strings.Join(names, " "), nil
}

// withFinding returns a schema that has its own copy of a recursive Finding, whose Line is of the given type.
func withFinding(folder, lineType string) string {
	return strings.NewReplacer("FOLDER", folder, "TYPE", lineType).Replace(`{"type": "object",
		"properties": {"first": {"$ref": "#/FOLDER/Finding"}},
		"FOLDER": {"Line": {"type": "TYPE", "minimum": 1}, "Finding": {"type": "object", "properties": {
			"line": {"$ref": "#/FOLDER/Line"}, "cause": {"$ref": "#/FOLDER/Finding"}}}}}`)
}

func TestSeveralFiles(t *testing.T) {
	const shared = `{"$defs": {"PR": {"type": "object", "properties": {"n": {"type": "integer"}}}}}`
	const user = `{"title": "Turn", "type": "object", "properties": {"pr": {"$ref": "../defs.json#/$defs/PR"}}}`
	for want, files := range map[string][]string{
		"a b Finding Line":                      {"a.json", withFinding("$defs", "integer"), "b.json", withFinding("definitions", "integer")},
		"a b Finding FindingType Line LineType": {"a.json", withFinding("$defs", "integer"), "b.json", withFinding("$defs", "number")},
		"turn two PR":                           {"defs.json", shared, "x/one.json", user, "x/two.json", user},
	} {
		if got, err := importFiles(t, importer.Options{}, files...); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	_, err := importFiles(t, importer.Options{}, "a.json", withFinding("$defs", "integer"), "x/b.json", user)
	if err == nil || !strings.Contains(err.Error(), "x/b.json#/properties/pr/$ref") {
		t.Errorf("a reference to a file that was not given gives %v", err)
	}
}

func TestDefinitions(t *testing.T) {
	const schema = `{"definitions": {
		"CallResult": {"properties": {"role": {"$ref": "#/definitions/Role"}}},
		"Same": {"$ref": "#/definitions/Plain"}, "Plain": {"type": "object", "properties": {"a": {"type": "string"}}},
		"Role": {"enum": ["user", "agent"]}, "Token": {"type": ["string", "integer"]}, "Who": {"$ref": "#/definitions/Role"},
		"Unused": {"$dynamicRef": "#x"}}}`
	for definitions, want := range map[string]string{
		"CallResult":       "call_result Role",
		"Plain Same Plain": "plain same",
		"Token Who":        "Token Who Role",
		"":                 "choose some with --def: CallResult, Same",
		"Rolle":            "did you mean Role?",
	} {
		var opts importer.Options
		opts.Definitions = append(opts.Definitions, strings.Fields(definitions)...)
		got, err := importFiles(t, opts, "mcp.json", schema)
		if got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %q, %v; want %q", definitions, got, err, want)
		}
	}
}
