package envelope_test

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/spec"
)

func TestDocsReadAsSentences(t *testing.T) {
	s, err := spec.Parse("envgen.yaml", []byte(`
envgen: 1
contract: c
version: 1.0.0
kinds:
  k:
    doc: What came out
    fields:
      level: enum(low, high) = "low" -- How bad
      old: {type: int, doc: "Lines, or so:", deprecated: Use new}
      asked: int = 1 -- Was it (really?)
      counts: {further: map(int) -- One for each file}
      source:
        match: one
        union:
          file: {doc: On disk, fields: {path: string}}
          link: {fields: {url: string, path?: string}}
      result: {tag: {key: ok, type: bool}, union: {true: {doc: Fine}, false: {fields: {error?: string}}}}
`))
	if err != nil {
		t.Fatal(err)
	}
	kind, err := generator.Kind(s.Kinds[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"About this envelope: What came out.\n",
		`How bad. Left out, it is "low".`,
		"Lines, or so. Deprecated: Use new.",
		"Was it (really?) Left out, it is 1.",
		"a whole number. One for each file.",
		"- When result.ok is true: Fine. It has no other fields.",
		`source.path (only when source is link (with "url")), result.error. All others are required.`,
	} {
		if !strings.Contains(kind.Prompt(), want) {
			t.Errorf("the prompt lacks %q:\n%s", want, kind.Prompt())
		}
	}
	output, err := generator.Generate(s, generator.Options{Out: t.TempDir(), Targets: []string{"go"}})
	if err != nil {
		t.Fatal(err)
	}
	if source := string(output.Files["types.gen.go"]); !strings.Contains(source, `// How bad. Absent, it reads as "low".`) {
		t.Errorf("a Go comment runs two sentences together:\n%s", source)
	}
	if want := `"What came out"`; !strings.Contains(kind.Schema(), want) || !strings.Contains(kind.Schema(), `"Lines, or so.\nDeprecated: Use new"`) {
		t.Errorf("the schema's descriptions are not as written, or run together:\n%s", kind.Schema())
	}
}
