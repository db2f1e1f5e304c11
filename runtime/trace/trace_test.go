package trace_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/envgen/envgen/runtime/trace"
)

func must[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func open(t testing.TB, name string) *trace.Writer { return must[*trace.Writer](t)(trace.Open(name)) }
func read(t testing.TB, name string) *trace.Log    { return must[*trace.Log](t)(trace.ReadFile(name)) }
func content(t testing.TB, name string) []byte     { return must[[]byte](t)(os.ReadFile(name)) }

func fileWith(t testing.TB, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "trace é.jsonl")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func appendRows(t testing.TB, name string, rows ...trace.Row) {
	t.Helper()
	if err := open(t, name).Append(rows...); err != nil {
		t.Fatal(err)
	}
}

func phase(id, kind string, ok bool) []trace.Row {
	return []trace.Row{
		{Type: trace.PhaseStart, Phase: id, Kind: kind},
		{Type: trace.Reply, Phase: id, Turn: 1, Text: "é \"\n\x1b", Session: "s-" + id, Usage: trace.Usage{InputTokens: 5}},
		{Type: trace.Envelope, Phase: id, Turn: 1, Envelope: fmt.Appendf(nil, "{\n\"id\": %q, \"n\": 9007199254740993}", id)},
		{Type: trace.GateResult, Phase: id, Turn: 1, Gate: "g", Passed: ok},
		{Type: trace.PhaseEnd, Phase: id, OK: ok},
	}
}

func TestEveryPrefixOpensAndTakesMoreRows(t *testing.T) {
	name := fileWith(t, "")
	appendRows(t, name, phase("a", "build", true)...)
	whole := content(t, name)
	for cut := range len(whole) - 1 {
		if err := os.WriteFile(name, whole[:cut], 0o600); err != nil {
			t.Fatal(err)
		}
		finished := bytes.Count(whole[:cut+1], []byte("\n"))
		if log := read(t, name); len(log.Rows) != finished || log.OK() || log.LastGood() != nil {
			t.Fatalf("cut at %d: %d rows, want %d; OK is %v", cut, len(log.Rows), finished, log.OK())
		}
		appendRows(t, name, trace.Row{Type: trace.PhaseStart, Phase: "b"})
		if log := read(t, name); len(log.Rows) != finished+1 || len(log.Damaged) > 0 {
			t.Fatalf("cut at %d: after an append, %d rows and damage at %v", cut, len(log.Rows), log.Damaged)
		}
	}
}

func TestLastGood(t *testing.T) {
	name := fileWith(t, "")
	slow := phase("slow", "review", true)
	appendRows(t, name, slices.Concat(slow[:4], phase("plan", "plan", true), slow[4:],
		phase("lie", "plan", false), phase("killed", "plan", true)[:4])...)
	log := read(t, name)
	if got := log.LastGood(); got.ID != "slow" || got.Session != "s-slow" {
		t.Errorf("LastGood() = %+v", got)
	}
	if got := string(log.LastGood("plan").Envelope); got != `{"id":"plan","n":9007199254740993}` {
		t.Errorf("the last good plan is %s", got)
	}
	if log.LastGood("build") != nil || log.OK() {
		t.Error("found a success that is not there")
	}
}

func TestAPhaseThatStartsAgainIsFailedAgain(t *testing.T) {
	name := fileWith(t, "")
	rows := phase("a", "build", true)
	appendRows(t, name, append(rows, rows[0])...)
	if log := read(t, name); log.OK() || log.LastGood() != nil {
		t.Error("the earlier end still counts")
	}
	appendRows(t, name, rows[1:]...)
	if log := read(t, name); !log.OK() || log.Phases[0].Turns != 2 || log.Phases[0].Usage.InputTokens != 10 {
		t.Errorf("got %+v", log.Phases[0])
	}
}

func TestFalseVerdictsAreWritten(t *testing.T) {
	name := fileWith(t, "")
	appendRows(t, name, phase("a", "build", false)...)
	for _, want := range []string{`"passed":false,"checks":[]`, `"ok":false`} {
		if got := string(content(t, name)); strings.Count(got, want) != 1 {
			t.Errorf("want %s once in\n%s", want, got)
		}
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	for _, text := range []string{"# Notes\n", "{\n  \"envgen\": 1\n}\n", `{"version":1}`, "\x00\x00", "[1]"} {
		name := fileWith(t, text)
		_, openErr := trace.Open(name)
		_, readErr := trace.ReadFile(name)
		if !errors.Is(openErr, trace.ErrNotTrace) || !errors.Is(readErr, trace.ErrNotTrace) || string(content(t, name)) != text {
			t.Errorf("%q: Open: %v; ReadFile: %v", text, openErr, readErr)
		}
	}
}

func TestLaterFormats(t *testing.T) {
	name := fileWith(t, `{"version":1,"type":"weather","phase":"a","sky":"blue"}`+"\n")
	if log := read(t, name); len(log.Rows) != 1 {
		t.Errorf("a new type of row gave %+v", log)
	}
	name = fileWith(t, `{"version":2,"type":"phase_end","phase":"a","ok":"very"}`+"\n")
	if _, err := trace.ReadFile(name); !errors.Is(err, trace.ErrNewerFormat) {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNoSuccess(t *testing.T) {
	name := fileWith(t, "")
	appendRows(t, name, phase("a", "build", true)...)
	log := read(t, fileWith(t, string(content(t, name))+"<<<<<<< HEAD\n"))
	if log.OK() || !slices.Equal(log.Damaged, []int{6}) || len(log.Rows) != 5 {
		t.Errorf("got %+v", log)
	}
}

func TestATraceSavedByAnEditor(t *testing.T) {
	name := fileWith(t, "")
	appendRows(t, name, phase("a", "build", true)...)
	crlf := strings.ReplaceAll(string(content(t, name)), "\n", "\r\n")
	marked := fileWith(t, "\uFEFF"+crlf)
	appendRows(t, marked, phase("b", "build", true)...)
	wide := fileWith(t, must[string](t)(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)))
	if !read(t, marked).OK() || !read(t, wide).OK() {
		t.Error("the trace reads differently")
	}
	if _, err := trace.Open(wide); err == nil {
		t.Error("UTF-8 would be appended to UTF-16")
	}
}

func TestALostTraceIsAnError(t *testing.T) {
	for how, lose := range map[string]func(string) error{
		"removed": os.Remove,
		"emptied": func(name string) error { return os.Truncate(name, 0) },
	} {
		w := open(t, fileWith(t, ""))
		if err := errors.Join(w.Append(phase("a", "build", true)...), lose(w.Path())); err != nil {
			t.Fatal(err)
		}
		if err := w.Append(phase("b", "build", true)...); err == nil {
			t.Errorf("%s: Append saw nothing wrong", how)
		}
	}
}

func TestBadRowsWriteNothing(t *testing.T) {
	w := open(t, fileWith(t, ""))
	for _, bad := range []trace.Row{{Type: trace.Reply}, {Type: trace.Envelope, Phase: "a", Envelope: json.RawMessage("{")}} {
		if err := w.Append(trace.Row{Type: trace.PhaseStart, Phase: "a"}, bad); err == nil || len(content(t, w.Path())) > 0 {
			t.Errorf("%+v: got %v", bad, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"version":1,"type":"phase_end","phase":"a","ok":true}` + "\n" + `{"version":1,"ty`)
	f.Fuzz(func(t *testing.T, text string) {
		log, err := trace.Read(strings.NewReader(text))
		if err != nil {
			return
		}
		ended := slices.ContainsFunc(log.Rows, func(r trace.Row) bool { return r.Type == trace.PhaseEnd && r.OK })
		if (log.OK() || log.LastGood() != nil) && !ended {
			t.Error("a success with no row that says so")
		}
	})
}

func Example() {
	log, _ := trace.Read(strings.NewReader(`{"version":1,"type":"phase_start","phase":"a","kind":"plan"}
{"version":1,"type":"envelope","phase":"a","envelope":{"status":"success"}}
{"version":1,"type":"phase_end","phase":"a","ok":true}
{"version":1,"type":"phase_start","phase":"b","kind":"build"}
{"version":1,"type":"phase_end","phase":"b","o`))
	for _, phase := range log.Phases {
		fmt.Println(phase.Start.Kind, phase.OK())
	}
	fmt.Printf("restart from %s\n", log.LastGood().Envelope)
	// Output:
	// plan true
	// build false
	// restart from {"status":"success"}
}
