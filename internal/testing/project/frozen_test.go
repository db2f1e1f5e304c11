package project

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/release"
	v1 "github.com/envgen/envgen/internal/testing/project/testdata/frozen/v1"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/trace"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

// frozen has what version 1 of each format looks like on a user's disk. Never edit or regenerate
// it: a new format gets a folder beside it.
const frozen = "testdata/frozen/v1"

func wantJSON(t *testing.T, value any, want string) {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	got, errGot := jsontree.Parse(string(text))
	wanted, errWanted := jsontree.Parse(want)
	if must(t, errors.Join(errGot, errWanted)); !jsontree.Equal(got, wanted) {
		t.Errorf("got\n%s\nwant\n%s", got, wanted)
	}
}

func TestFrozenSpecAndReleases(t *testing.T) {
	s, err := spec.Load(frozen + "/envgen.yaml")
	must(t, err)
	if faults, err := release.Verify(s); faults != nil || err != nil {
		t.Error(faults, err)
	}
	newest, err := release.Newest(s)
	must(t, err)
	if report := diff.Compare(newest, s, diff.Options{}); report.Bump != diff.None {
		t.Errorf("the spec differs from its release: %+v", report.Changes)
	}
	_, err = generator.Generate(s, generator.Options{Targets: generator.Targets()})
	must(t, err)

	// The spec still means what it meant when the package was generated.
	for _, kind := range v1.Kinds() {
		then, now := *kind.Shape(), *s.Kind(kind.Name())
		now.Example, now.Checks = then.Example, then.Checks // A prompt's wording may change.
		text, err := json.Marshal(&then)
		must(t, err)
		wantJSON(t, &now, string(text))
	}
	for _, declared := range s.Types { // A description of that time has no examples.
		declared.Example = nil
		for _, f := range declared.Fields {
			f.Example = nil
		}
	}
	types, err := json.Marshal(v1.BuildKind.Shape().Contract.Types)
	must(t, err)
	wantJSON(t, s.Types, string(types))

	history, err := release.HistoryFrom(s, "1.0.0")
	must(t, err)
	migrated, err := history.Document("hotfix", []byte(read(t, frozen, "releases/2.0.0/fixtures/hotfix/old.json")))
	must(t, err)
	wantJSON(t, json.RawMessage(migrated), read(t, frozen, "releases/2.0.0/fixtures/hotfix/new.json"))
}

func TestFrozenPackage(t *testing.T) {
	for _, kind := range v1.Kinds() {
		if _, err := kind.Decode([]byte(kind.Example())); err != nil {
			t.Error(err)
		}
	}
	hotfix, err := v1.MigrateHotfix([]byte(read(t, frozen, "releases/2.0.0/fixtures/hotfix/old.json")))
	must(t, err)
	wantJSON(t, hotfix, read(t, frozen, "releases/2.0.0/fixtures/hotfix/new.json"))

	const reply = `Done: {"stamp": "2.0.0", "state": "Done", "summary": "Ran it.", "head": "abc1234", "steps": [{"action": "run", "argv": ["ls"]}],}`
	if build, err := v1.ParseBuild(reply); err != nil || !build.IsShellUser() || !build.State.IsProceeding() {
		t.Errorf("got %+v, %v", build, err)
	}
	if _, err := v1.ParseBuild(strings.Replace(reply, `"Done"`, `"blocked"`, 1)); !errors.Is(err, envelope.ErrShape) {
		t.Errorf("a broken rule gave %v", err)
	}
}

func TestFrozenTrace(t *testing.T) {
	log, err := trace.ReadFile(frozen + "/trace.jsonl")
	must(t, err)
	lines := strings.Split(strings.TrimSpace(read(t, frozen, "trace.jsonl")), "\n")
	if len(log.Rows) != len(lines) || len(log.Phases) != 2 || log.Phases[0].OK() || log.LastGood() != log.Phases[1] {
		t.Fatalf("got %d rows of %d, and the phases %+v", len(log.Rows), len(lines), log.Phases)
	}
	for i, row := range log.Rows {
		wantJSON(t, row, lines[i])
	}
}
