package envelope_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/gen/dispatch"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/gen/workflow"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/testdata/golden/features"
	"github.com/envgen/envgen/testdata/golden/tour"
)

func TestDecodeRepairsNothing(t *testing.T) {
	for text, want := range map[string]string{
		final + " \r\n":                   "",
		"":                                "no_json",
		"null":                            "type",
		final + " x":                      "syntax",
		"\ufeff" + final:                  "syntax",
		final[:len(final)-1]:              "cut_off",
		"```json\n" + final:               "syntax",
		`{"status":"fail","summary":"",}`: "syntax",
		`{"status":"fail","summary":"","status":"fail"}`:     "duplicate_key",
		`{"status":"fail","summary":"","x":1,"x":1}`:         "duplicate_key",
		`{"status":"fail","summary":"","x":[{"a":1,"a":1}]}`: "duplicate_key",
		`{"status":"fail","summary":"","artifacts":null}`:    "type",
		`{"st\u0061tus":"fail","summary":"","STATUS":"x"}`:   "",
	} {
		if _, err := phases.DecodeBuild([]byte(text)); firstCode(t, err) != want {
			t.Errorf("got %v, want %q, on %q", err, want, text)
		}
	}
}

func TestDecodedValuesAreTheCallersOwn(t *testing.T) {
	data := []byte(`{"status":"fail","summary":"text","artifacts":["a"],"changed_files":["b"]}`)
	build, err := phases.DecodeBuild(data)
	if err != nil {
		t.Fatal(err)
	}
	clear(data)
	build.Artifacts = append(build.Artifacts, "more")
	want := &phases.Build{Status: phases.StatusFail, Summary: "text", Artifacts: []string{"a", "more"}, ChangedFiles: []string{"b"}}
	if diff := cmp.Diff(want, build); diff != "" {
		t.Error(diff)
	}
}

// Strings of many documents share blocks, so each is looked at only after all were read.
func TestLaterDocumentsLeaveEarlierValuesAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "plain text", `"`, `\`, "\n", "<", "é", "🙂", strings.Repeat("long ", 300)}
	text := func() (s string) {
		for range random.IntN(8) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	var got, want []*phases.Build
	for range 2000 {
		build := &phases.Build{Status: phases.StatusFail, Summary: text(), Artifacts: []string{text()}, ChangedFiles: []string{text(), text()}}
		data, _ := json.Marshal(map[string]any{
			"status": build.Status, "summary": build.Summary, "artifacts": build.Artifacts, "changed_files": build.ChangedFiles, "other": text(),
		})
		if _, err := phases.DecodeBuild(data[:random.IntN(len(data))]); err == nil {
			t.Fatalf("a part of %s was accepted", data)
		}
		decoded, err := phases.DecodeBuild(data)
		if err != nil {
			t.Fatal(err)
		}
		clear(data)
		got, want = append(got, decoded), append(want, build)
	}
	if !reflect.DeepEqual(want, got) {
		t.Error(cmp.Diff(want, got))
	}
}

func TestAbsentNullZeroAndEmptySurvive(t *testing.T) {
	const rest = `{"summary":"x","changed_files":["a"],"head":"9f2c1e7","ticket":"","reviewer":null,`
	for _, middle := range []string{``, `"parent":null,`, `"parent":0,`, `"rollback":"",`} {
		text := rest + middle + `"risk":1,"steps":[]}`
		var migration tour.Migration
		if err := json.Unmarshal([]byte(text), &migration); err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(migration); string(got) != text {
			t.Errorf("got %s, %v; want %s", got, err, text)
		}
	}
}

func TestEncodingWritesOnlyValidDocuments(t *testing.T) {
	share := dispatch.NewShare()
	share.WrittenAt = envelope.TimestampOf(time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC))
	if text, err := json.Marshal(share); err != nil || !strings.HasPrefix(string(text), `{"envelopeVersion":"2.1.0","ok":true,`) {
		t.Errorf("got %s, %v", text, err)
	}
	if text, _ := json.Marshal(phases.Generic{Status: phases.StatusFail}); !strings.Contains(string(text), `"artifacts":[]`) {
		t.Errorf("got %s", text)
	}
	loop := tour.Task{Subtasks: make([]tour.Task, 2)}
	loop.Subtasks[0], loop.Subtasks[1] = loop, loop
	for path, value := range map[string]interface{ Validate() error }{
		"status":     &phases.Build{},
		"summary":    &phases.Build{Status: phases.StatusFail, Summary: "caf\xe9 menu"},
		"steps[1]":   &tour.Migration{Steps: []tour.Step{{Edit: &tour.StepEdit{}}, {}}},
		"durationMs": &dispatch.BatchResult{DurationMs: math.NaN()},
		"args.a":     &dispatch.ToolCall{Args: map[string]json.RawMessage{"a": []byte(`1,"b":2`)}},
		"":           &loop,
	} {
		refusal, _ := errors.AsType[*envelope.Error](value.Validate())
		if _, err := json.Marshal(value); err == nil || refusal == nil || refusal.Problems[0].Path != path {
			t.Errorf("%T: want a problem at %q, got %v and %v", value, path, refusal, err)
		}
	}
	if err := (*phases.Build)(nil).Validate(); !errors.Is(err, envelope.ErrShape) {
		t.Errorf("a nil value gives %v", err)
	}
}

func TestVersionStamps(t *testing.T) {
	_, err := dispatch.DecodeHeartbeat([]byte(`{"status": "new", "envelopeVersion": "10.0.0"}`))
	if newer, ok := errors.AsType[*envelope.VersionError](err); !ok || newer.Stamp != "10.0.0" || strings.Contains(err.Error(), "status") {
		t.Errorf("a higher major gives %v", err)
	}
	_, err = dispatch.DecodeHeartbeat([]byte(`{"envelopeVersion": "1.4.0"}`))
	if !errors.Is(err, envelope.ErrShape) || !strings.Contains(err.Error(), "envgen migrate") {
		t.Errorf("an invalid document of a lower major gives %v", err)
	}
}

func TestScalars(t *testing.T) {
	for _, c := range []struct{ key, value, code string }{
		{"stamp", `"2.1.0-rc.1+x"`, ""}, {"stamp", `"2.01.0"`, "version"}, {"stamp", `"v2.0.0"`, "version"},
		{"ratio", `1e-9`, ""}, {"ratio", `0`, "range"}, {"ratio", `1.0`, "range"},
		{"step", `0.75`, ""}, {"step", `0.3`, "multiple"},
		{"even", `-1.0e1`, ""}, {"even", `-0`, ""}, {"even", `3`, "multiple"}, {"even", `12`, "range"}, {"even", `2.5`, "type"},
		{"even", `1e999999999999999999999`, "overflow"}, {"even", `02`, "syntax"},
		{"code", `"é日🙂"`, ""}, {"code", `"🙂"`, "length"},
		{"at", `"2024-02-29t23:59:59.120-23:59"`, ""}, {"at", `"2023-02-29T00:00:00Z"`, "timestamp"},
		{"at", `"1998-12-31T23:59:60Z"`, "timestamp"}, {"at", `"2024-01-01T1:00:00.5Z"`, "timestamp"},
		{"at", `"2024-01-01T01:00:00+24:00"`, "timestamp"}, {"at", `"2024-01-01T01:00:00,5Z"`, "timestamp"},
		{"level", `2.0`, ""}, {"level", `"2"`, "const"}, {"mixed", `null`, ""}, {"mixed", `true`, "const"},
		{"id", `7`, ""}, {"id", `"7"`, ""}, {"id", `7.5`, "type"}, {"op", `""`, ""}, {"op", `"DONE"`, "enum"},
	} {
		document := tree(t, features.ScalarsKind.Example())
		document.Set(c.key, &envelope.Document{Type: jsontree.Number, Text: c.value}) // Written as it is.
		got, err := roundTrip(features.ScalarsKind)([]byte(document.String()))
		if firstCode(t, err) != c.code {
			t.Errorf("%s: %s gives %v, want %q", c.key, c.value, err, c.code)
		} else if err == nil && !jsontree.Equal(tree(t, string(got)).Get(c.key), tree(t, c.value)) {
			t.Errorf("%s: %s came back in %s", c.key, c.value, got)
		}
	}
}

func TestGeneratedMethods(t *testing.T) {
	turn := workflow.Turn{State: workflow.StateOK, Blockers: []workflow.Blocker{{Scope: workflow.BlockerScopeUnit}}}
	if turn.IsRunHalt() || turn.IsGatePending() || turn.State.IsTerminal() || !turn.State.IsProceeding() {
		t.Errorf("%+v is taken for halted, pending or terminal", turn)
	}
	turn.Blockers[0].Scope, turn.Gates.AuditPending = workflow.BlockerScopeRun, new(true)
	if !turn.IsRunHalt() || !turn.IsGatePending() {
		t.Errorf("%+v is not taken for halted and pending", turn)
	}
	if kind, ok := phases.KindByName("review"); !ok || kind.Name() != "review" || len(phases.Kinds()) != 6 {
		t.Error("the package does not list its kinds")
	}
	if phases.BuildKind.ClaimsSuccess(&phases.Build{Status: phases.StatusFail}) || !phases.BuildKind.ClaimsSuccess(&phases.Build{Status: phases.StatusSuccess}) {
		t.Error("self_report is misread")
	}
}
