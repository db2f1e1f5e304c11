package diffinput

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/spec/diff"
)

// The cases are pairs of JSON Schemas, model-labelled with their bump.
func TestSchemaCases(t *testing.T) {
	lines, err := os.ReadFile("../../../../testdata/cases/changes.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(lines) {
		var c struct {
			ID, Bump, Why string
			Old, New      json.RawMessage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.ID, func(t *testing.T) {
			if report := compareSchemas(t, c.Old, c.New); report.Bump.String() != c.Bump {
				t.Errorf("got %s, want %s (%s): %+v", report.Bump, c.Bump, c.Why, report.Changes)
			}
			compareSchemas(t, c.New, c.Old)
		})
	}
}

// compareSchemas checks that each major change has a witness, and that it holds under the schemas as written.
func compareSchemas(t *testing.T, before, after []byte) *diff.Report {
	t.Helper()
	var versions [2]*Version
	for i, name := range []string{"old.json", "new.json"} {
		var err error
		if versions[i], err = parseSchema(name, [][]byte{before, after}[i]); err != nil {
			t.Fatal(err)
		}
	}
	report, err := Compare(versions[0], versions[1])
	if err != nil {
		t.Fatal(err)
	}
	want := map[diff.Shows][2]bool{diff.NewRejects: {true, false}, diff.OldRejects: {false, true}, diff.ReadsDifferently: {true, true}}
	for _, change := range report.Changes {
		if change.Witness == nil {
			if change.Bump == diff.Major {
				t.Errorf("no witness: %s", change.Message)
			}
			continue
		}
		witness := change.Witness.String()
		got := [2]bool{spectest.Validator(t, before)(witness) == nil, spectest.Validator(t, after)(witness) == nil}
		if got != want[change.Shows] {
			t.Errorf("%s %s, but the schemas say %v of %s", change.Message, change.Shows, got, witness)
		}
	}
	return report
}
