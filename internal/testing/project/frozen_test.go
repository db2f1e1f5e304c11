package project

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/release"
	v2 "github.com/envgen/envgen/internal/testing/project/testdata/frozen/v2"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

// These folders have what each release of envgen left on a user's disk. Never edit or regenerate
// them: a new release gets a folder beside them.
const (
	frozenV1 = "testdata/frozen/v1"
	frozenV2 = "testdata/frozen/v2"
)

func wantJSON(t *testing.T, value any, want string) {
	t.Helper()
	got, errGot := jsontree.Parse(jsonOf(t, value))
	wanted, errWanted := jsontree.Parse(want)
	must(t, errors.Join(errGot, errWanted))
	if !jsontree.Equal(got, wanted) {
		t.Errorf("got\n%s\nwant\n%s", got, wanted)
	}
}

func TestFrozenSpecsAndReleases(t *testing.T) {
	for folder, migratedKind := range map[string]string{frozenV1: "hotfix", frozenV2: "task"} {
		s, err := spec.Load(folder + "/envgen.yaml")
		must(t, err)
		if faults, err := release.Verify(s); faults != nil || err != nil {
			t.Error(folder, faults, err)
		}
		newest, err := release.Newest(s)
		must(t, err)
		if report := diff.Compare(newest, s, diff.Options{}); report.Bump != diff.None {
			t.Errorf("the spec in %s differs from its release: %+v", folder, report.Changes)
		}
		_, err = generator.Generate(s, generator.Options{Targets: generator.Targets()})
		must(t, err)

		history, err := release.HistoryFrom(s, "1.0.0")
		must(t, err)
		fixtures := folder + "/releases/2.0.0/fixtures/" + migratedKind
		migrated, err := history.Document(migratedKind, []byte(read(t, fixtures, "old.json")))
		must(t, err)
		wantJSON(t, json.RawMessage(migrated), read(t, fixtures, "new.json"))
	}
}

// Each spec is held to the model that its release made of it.
func TestFrozenSpecsMeanTheSame(t *testing.T) {
	modelV1, err := shape.Unmarshal([]byte(read(t, frozenV1, "model.json")))
	must(t, err)
	for folder, then := range map[string]*shape.Contract{frozenV1: modelV1, frozenV2: v2.TaskKind.Shape().Contract} {
		now, err := spec.Load(folder + "/envgen.yaml")
		must(t, err)
		for _, kind := range then.Kinds {
			// A prompt's wording may change.
			loaded := *now.Kind(kind.Name)
			loaded.Example = kind.Example
			loaded.Checks = kind.Checks
			wantJSON(t, &loaded, jsonOf(t, kind))
		}
		// The models of those releases have no examples of types and fields.
		for _, declared := range now.Types {
			declared.Example = nil
			for _, f := range declared.Fields {
				f.Example = nil
			}
		}
		wantJSON(t, now.Types, jsonOf(t, then.Types))
		wantJSON(t, now.TestSuites, jsonOf(t, then.TestSuites))
	}
}

func jsonOf(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return string(text)
}

func TestFrozenPackage(t *testing.T) {
	for _, kind := range v2.Kinds() {
		if _, err := kind.Decode([]byte(kind.Example())); err != nil {
			t.Error(err)
		}
	}
	task, err := v2.MigrateTask([]byte(read(t, frozenV2, "releases/2.0.0/fixtures/task/old.json")))
	must(t, err)
	wantJSON(t, task, read(t, frozenV2, "releases/2.0.0/fixtures/task/new.json"))
	must(t, gates.For(v2.TaskKind).Validate())

	const shapes = `{"stamp": "2.0.0", "status": "success", "span": ["a.go", 3], "row": ["low", null, true],
		"by_line": {"7": "x"}, "labels": {"owner": "me", "size": 2}, "exit": {"code": 1, "stderr": "no"},
		"steps": [{"action": "edit", "path": "a.go"}], "place": {"path": "a.go", "line": 3}}`
	parsed, err := v2.ParseShapes("Done: " + strings.Replace(shapes, `"success"`, `"Success"`, 1))
	must(t, err)
	wantJSON(t, parsed, shapes)
	if _, err := v2.ParseShapes(strings.Replace(shapes, `"7"`, `"700"`, 1)); !errors.Is(err, envelope.ErrShape) {
		t.Errorf("a key out of range gave %v", err)
	}
}

func TestFrozenTraces(t *testing.T) {
	for folder, verdicts := range map[string][]bool{frozenV1: {false, true}, frozenV2: {true, false, false}} {
		log, err := trace.ReadFile(folder + "/trace.jsonl")
		must(t, err)
		lines := strings.Split(strings.TrimSpace(read(t, folder, "trace.jsonl")), "\n")
		if len(log.Rows) != len(lines) || len(log.Phases) != len(verdicts) {
			t.Fatalf("%s gave %d rows of %d, and %d phases", folder, len(log.Rows), len(lines), len(log.Phases))
		}
		for i, phase := range log.Phases {
			if phase.OK() != verdicts[i] || (log.LastGood() == phase) != verdicts[i] {
				t.Errorf("phase %d of %s ends with %+v", i+1, folder, phase.End)
			}
		}
		for i, row := range log.Rows {
			wantJSON(t, row, lines[i])
		}
	}
}
