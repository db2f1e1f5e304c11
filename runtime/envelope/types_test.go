package envelope_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec"
)

// typesKind returns a kind of the spec that has tuples, typed keys and every sort of union.
func typesKind(t *testing.T, name string) *envelope.AnyKind {
	t.Helper()
	s, err := spec.Load("../../testdata/types/envgen.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return envelope.FromShape(s.Kind(name), "")
}

func firstProblem(err error) envelope.Problem {
	if refusal, ok := errors.AsType[*envelope.Error](err); ok {
		return refusal.Problems[0]
	}
	return envelope.Problem{}
}

func TestTheVerdictsOfTuplesTypedKeysAndUnions(t *testing.T) {
	type typeCase struct {
		Kind, Problem   string
		Document, Value *envelope.Document
	}
	for _, c := range readCases[typeCase](t, "../types/cases.jsonl") {
		kind := typesKind(t, c.Kind)
		got, err := kind.Decode([]byte(c.Document.String()))
		if firstProblem(err).Code != c.Problem {
			t.Errorf("%s: got %v, want the problem %q", c.Document, err, c.Problem)
		}
		if err != nil {
			continue
		}
		if want := cmp.Or(c.Value, c.Document); !jsontree.Equal(got, want) {
			t.Errorf("%s reads as %s, want %s", c.Document, got, want)
		}
		if parsed, err := kind.Parse(c.Document.String()); err != nil || !jsontree.Equal(parsed, got) {
			t.Errorf("as a reply, %s reads as %s, %v", c.Document, parsed, err)
		}
	}
}

func TestRepliesWithUnions(t *testing.T) {
	kind := typesKind(t, "report")
	for reply, want := range map[string]string{
		`{"result": {"ok": "true", "files": []}}`:           `{"result":{"ok":true,"files":[]}}`,
		`{"exit": {"Code": "0"}}`:                           `{"exit":{"code":0}}`,
		`{"step": {"action": null, "argv": ["ls"]}}`:        `{"step":{"action":"run","argv":["ls"]}}`,
		`{"source": {"Path": "a"}}`:                         `{"source":{"path":"a"}}`,
		`{"source": {"path": "a", "line": null, "url": 1}}`: `{"source":{"path":"a"}}`,
		`{"span": ["a.go", "3"]}`:                           `{"span":["a.go",3]}`,
		`{"source": {"line": 3}}`:                           `source.path: this key is missing; expected a string`,
		`{"source": {"url": 3}}`:                            `source.url: got 3; expected a string`,
		`{"source": {}}`:                                    `expected an object that is file (with "path") or link (with "url")`,
		`{"source": {"path": "a", "URL": "https://a"}}`:     `valid as file (with "path") and as link (with "url")`,
		`{"span": ["<A file and a line in it>", 1]}`:        `the example's placeholder`,
		`{"span": []}`:                                      `exactly 2 items, in this order: [a string; a whole number that is at least 1]`,
		`{"by_line": {"x": ""}}`:                            `expected the plain digits of a whole number that is at least 1 and at most 500`,
		`{"headers": {"host": "h", "accept": []}}`:          `expected only "host" (string), and further keys that are each a string that matches /^x-/`,
		`{"contact": "nobody"}`:                             `expected an email address such as "name@example.com"`,
	} {
		got := ""
		if document, err := kind.Parse(reply); err != nil {
			got = err.Error()
		} else {
			got = document.String()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", reply, got, want)
		}
	}
}

// Each level has two candidates, so trying them without a memory would take 2^60 steps.
func TestNestedUnionsWithoutATagEnd(t *testing.T) {
	for innermost, valid := range map[string]bool{`"a"`: true, `true`: false} {
		document := `{"sum":` + strings.Repeat(`{"left":`, 60) + `{"value":` + innermost + `}` + strings.Repeat(`,"value":"a"}`, 60) + `}`
		if _, err := typesKind(t, "report").Parse(document); (err == nil) != valid {
			t.Errorf("with %s inside: %v", innermost, err)
		}
	}
}

func TestDocsWithoutAFullStopEndTheirSentence(t *testing.T) {
	s, err := spec.Parse("envgen.yaml", []byte(`
envgen: 1
contract: c
version: 1.0.0
kinds:
  k:
    fields:
      level: enum(low, high) = "low" -- How bad
      asked: int = 1 -- How many?
      old: {type: int = 1, doc: "As before (see the manual.)", deprecated: use level}
`))
	if err != nil {
		t.Fatal(err)
	}
	prompt := envelope.FromShape(s.Kind("k"), "").Prompt()
	for _, want := range []string{"How bad. Left out", "How many? Left out", "manual.) Left out", "Deprecated: use level.\n"} {
		if !strings.Contains(prompt, want) {
			t.Errorf("the prompt lacks %q:\n%s", want, prompt)
		}
	}
}
