package envelope_test

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/schema"
	"github.com/envgen/envgen/spec"
)

const openSpec = `envgen: 1
contract: c
version: 1.0.0
types: {State: {enum: [done, failed], open: true}}
kinds:
  turn:
    self_report: state != failed and length(earlier) < 3 and every jobs[].state != failed
    fields:
      state: State | int | null = "done"
      earlier: State[] = []
      jobs: Job[] = []
      unread?: State
      counts?: map(State, int)
`

func openKind(t *testing.T, source string) (*envelope.AnyKind, error) {
	t.Helper()
	s, err := spec.Parse("envgen.yaml", []byte(strings.Replace(source, "types: {", "types: {Job: {fields: {state: State}}, ", 1)))
	if err != nil {
		return nil, err
	}
	return envelope.FromShape(s.Kinds[0], ""), nil
}

func TestAnOpenEnumHoldsOnlyAgentsToItsMembers(t *testing.T) {
	kind, err := openKind(t, openSpec)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		document       string
		parses, claims bool
	}{
		{`{"state": "done", "earlier": ["failed"], "counts": {"done": 1}}`, true, true},
		{`{"state": null}`, true, true},
		{`{"state": "failed"}`, true, false},
		{`{"state": "Done"}`, true, false}, // Parse repairs it, and Decode takes it for another member.
		{`{"state": "paused"}`, false, false},
		{`{"earlier": ["done", "paused"]}`, false, false},
		{`{"jobs": [{"state": "done"}, {"state": ""}]}`, false, false},
		{`{"unread": "paused"}`, false, true},
		{`{"counts": {"paused": 1}}`, false, true},
	} {
		decoded, err := kind.Decode([]byte(c.document))
		if err != nil || kind.ClaimsSuccess(decoded) != c.claims {
			t.Errorf("%s: Decode says %v, and the claim of success should be %v", c.document, err, c.claims)
		}
		if _, err := kind.Parse(c.document); (err == nil) != c.parses {
			t.Errorf("%s: Parse says %v", c.document, err)
		}
	}
	for dialect, isOpen := range map[string]bool{schema.Draft2020: true, schema.Draft07: true, schema.Gemini: false} {
		text, err := schema.For(kind.Shape(), schema.Options{Dialect: dialect})
		if err != nil || strings.Contains(string(text), "later version") != isOpen || !strings.Contains(string(text), `"enum"`) {
			t.Errorf("%s: %v\n%s", dialect, err, text)
		}
	}
}

func TestAnUnlistedMemberAtAnyDepthClaimsNoSuccess(t *testing.T) {
	s, err := spec.Load("../../generator/testdata/open.yaml")
	if err != nil {
		t.Fatal(err)
	}
	kind := envelope.FromShape(s.Kind("nested"), "")
	for _, document := range []string{
		`{"byName": {"a": ["done", "MEMBER"]}}`,
		`{"byState": {"MEMBER": 1}}`,
		`{"row": ["any text", "MEMBER"]}`,
		`{"row": ["any text", "done", {"sort": "note", "state": "any text"}, {"sort": "run", "state": "MEMBER"}]}`,
		`{"tree": {"children": [{"children": [{"state": "MEMBER"}]}]}}`,
		`{"tree": {"MEMBER": "done"}}`,
		`{"tree": {"done": "MEMBER"}}`,
		`{"mixed": ["MEMBER"]}`,
		`{"mixed": {"a": "MEMBER"}}`,
	} {
		for member, claims := range map[string]bool{"done": true, "paused": false} {
			text := strings.Replace(document, "MEMBER", member, 1)
			decoded, err := kind.Decode([]byte(text))
			if err != nil || kind.ClaimsSuccess(decoded) != claims {
				t.Errorf("%s: Decode says %v, and the claim of success should be %v", text, err, claims)
			}
		}
	}
}

func TestASpecUsesOnlyListedMembers(t *testing.T) {
	for right, wrong := range map[string]string{`= "done"`: `= "dome"`, "state != failed and": "state != faild and"} {
		if _, err := openKind(t, strings.Replace(openSpec, right, wrong, 1)); err == nil || !strings.Contains(err.Error(), `expected one of "done"`) {
			t.Errorf("%s: got %v", wrong, err)
		}
	}
}
