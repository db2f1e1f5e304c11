package report_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/envgen/envgen/cmd/envgen/internal/report"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/trace"
)

func write(t *testing.T, rows ...trace.Row) string {
	t.Helper()
	var text []byte
	for _, row := range rows {
		row.Version = trace.Version
		line, err := row.MarshalJSON()
		must(t, err)
		text = append(append(text, line...), '\n')
	}
	name := filepath.Join(t.TempDir(), "trace.jsonl")
	must(t, os.WriteFile(name, text, 0o600))
	return name
}

func rewrite(t *testing.T, name string, change func(string) string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	must(t, err)
	must(t, os.WriteFile(name, []byte(change(string(text))), 0o600))
	return name
}

func open(t *testing.T, name string) *report.Journal {
	t.Helper()
	journal, err := report.Open(t.Context(), name)
	must(t, err)
	t.Cleanup(journal.Close)
	return journal
}

func textOf(t *testing.T, journal *report.Journal) string {
	t.Helper()
	var out strings.Builder
	must(t, journal.Text(t.Context(), &out, terminal.Palette{}, true))
	return out.String()
}

func pageOf(t *testing.T, journal *report.Journal) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "report.html")
	must(t, journal.WriteHTML(t.Context(), name))
	page, err := os.ReadFile(name)
	must(t, err)
	return string(page)
}

type phaseSummary struct {
	Phase    string
	OK       bool
	Turns    int
	Warnings []trace.Warning
}

type summary struct {
	OK       bool
	Phases   []phaseSummary
	LastGood *phaseSummary `json:"last_good"`
}

func summaryOf(t *testing.T, journal *report.Journal) (s summary) {
	t.Helper()
	var out strings.Builder
	must(t, journal.JSON(t.Context(), &out))
	must(t, json.Unmarshal([]byte(out.String()), &s))
	return s
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%.3000s", want, text)
		}
	}
}

func phase(id, reason string) []trace.Row {
	return []trace.Row{{Type: trace.PhaseStart, Phase: id}, {Type: trace.PhaseEnd, Phase: id, Reason: reason, OK: reason == "passed"}}
}

// The streamed report has to agree with the trace that is read whole, however phases interleave.
func TestStreamingAgreesWithReadingWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	choices := []trace.Row{
		{Type: trace.PhaseStart}, {Type: trace.Reply, Text: strings.Repeat("long ", 2000)}, {Type: trace.AgentError},
		{Type: trace.Envelope, Envelope: []byte("{}")}, {Type: trace.GateResult}, {Type: trace.ToolCall},
		{Type: trace.PhaseEnd, OK: true}, {Type: trace.PhaseEnd, OK: true}, {Type: trace.PhaseEnd}, {Type: trace.PhaseEnd, Reason: "idle"},
	}
	for range 300 {
		rows := make([]trace.Row, random.IntN(25))
		for i := range rows {
			rows[i] = choices[random.IntN(len(choices))]
			rows[i].Phase = fmt.Sprint(random.IntN(3))
		}
		name := write(t, rows...)
		log, err := trace.ReadFile(name)
		must(t, err)
		want := summary{OK: log.OK(), Phases: []phaseSummary{}}
		for _, p := range log.Phases {
			one := phaseSummary{Phase: p.ID, OK: p.OK(), Turns: p.Turns}
			if !p.Idle() {
				want.Phases = append(want.Phases, one)
			}
			if p == log.LastGood() {
				want.LastGood = &one
			}
		}
		if diff := cmp.Diff(want, summaryOf(t, open(t, name))); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestLast(t *testing.T) {
	for script, want := range map[string]bool{
		"a:failed b:passed": true, "a:passed b:failed": false, "a:passed b:idle": true, "a:failed b:idle": false, "a:idle": false,
		"a:failed b:failed a:passed": true, "a:passed b:open": false, "a:failed damage b:passed": true, "a:passed damage": false,
	} {
		var rows []trace.Row
		for _, word := range strings.Fields(script) {
			id, reason, _ := strings.Cut(word, ":")
			if rows = append(rows, phase(id, reason)...); reason == "open" {
				rows = rows[:len(rows)-1]
			}
		}
		journal := open(t, rewrite(t, write(t, rows...), func(text string) string { return strings.ReplaceAll(text, `"damage"`, "?") }))
		if journal.KeepLast(); journal.OK() != want || strings.Count(textOf(t, journal), "· start") != 1+strings.Count(script, " a:") {
			t.Errorf("%s: want %v, and got\n%s", script, want, textOf(t, journal))
		}
	}
}

func TestATraceInUTF16(t *testing.T) {
	name := write(t, append(phase("é", "passed"), phase("b", "failed")...)...)
	want := textOf(t, open(t, name))
	rewrite(t, name, func(text string) string {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		must(t, err)
		return wide
	})
	if diff := cmp.Diff(want, textOf(t, open(t, name))); diff != "" {
		t.Error(diff)
	}
}

func TestAnOpenReportHoldsUpNoWriter(t *testing.T) {
	name := write(t, phase("a", "passed")...)
	journal := open(t, name)
	writer, err := trace.Open(name)
	must(t, err)
	must(t, writer.Append(phase("b", "failed")...))
	wantAll(t, textOf(t, journal), "PASS 1 of 1 phase passed")
	must(t, os.Truncate(name, 10))
	if err := journal.JSON(t.Context(), new(strings.Builder)); err == nil {
		t.Error("a trace that was cut short gave a report")
	}
}

func TestEvidenceIsInEveryView(t *testing.T) {
	rows := []trace.Row{
		{Type: trace.PhaseStart},
		{Type: trace.ToolCall, Tool: "Bash", Message: "go test ./..."},
		{Type: trace.PermissionRefused, Tool: "edit", Message: "ci/job.yml is protected"},
		{Type: trace.Reply, Usage: trace.Usage{Unknown: true}},
		{Type: trace.GateResult, Gate: "tests_intact", Passed: true, Checks: []trace.Check{{Item: "TestHalf", OK: true, Warning: true, Note: "declared\ngot 40, want 50"}}, Suites: []trace.Suite{{
			Name: "unit", Run: "the old tests on the new code", Passed: 7, Failed: 1,
			Failures: []trace.Test{{Name: "TestHalf", Note: "got 40, want 50"}}, Declared: []trace.Test{{Name: "TestHalf", Note: "the rate changed"}},
			Diff: "--- a/price_test.go\n+++ b/price_test.go\n@@ -1 +1 @@\n-want 50\n+want 40\n",
		}}},
		{Type: trace.Warnings, Warnings: []trace.Warning{{Path: "notes.txt", Note: "uncommitted work is gone", Kept: "/kept/notes"}}},
		{Type: trace.PhaseEnd, OK: true},
	}
	var live strings.Builder
	progress := report.NewProgress(&live, terminal.Palette{})
	for i := range rows {
		rows[i].Phase = "p"
		progress.Row(rows[i])
	}
	journal := open(t, write(t, rows...))
	for _, view := range []string{textOf(t, journal), pageOf(t, journal), live.String()} {
		wantAll(t, view, "go test ./...", "ci/job.yml is protected", "usage unknown", "⚠", "unit, the old tests on the new code", "7 passed",
			"got 40, want 50", "the rate changed", "-want 50", "a copy is at /kept/notes")
		if strings.Count(view, "got 40, want 50") != 1 {
			t.Errorf("a test's message is shown twice:\n%s", view)
		}
	}
	wantAll(t, textOf(t, journal), "PASS 1 of 1 phase passed, with 2 warnings")
	want := []trace.Warning{{Path: "TestHalf", Note: "declared\ngot 40, want 50"}, rows[5].Warnings[0]}
	if diff := cmp.Diff(want, summaryOf(t, journal).Phases[0].Warnings); diff != "" {
		t.Error(diff)
	}
}

func TestEarlierTurnsStayOutOfTheWay(t *testing.T) {
	var rows []trace.Row
	for turn := 1; turn <= 2; turn++ {
		rows = append(rows, trace.Row{Type: trace.Reply, Phase: "p", Turn: turn},
			trace.Row{Type: trace.GateResult, Phase: "p", Turn: turn, Gate: "tests_pass", Passed: turn == 2},
			trace.Row{Type: trace.Warnings, Phase: "p", Turn: turn, Warnings: []trace.Warning{{Path: "ci/job.yml", Note: "it came with a merge"}}})
	}
	journal := open(t, write(t, rows...))
	if text := textOf(t, journal); strings.Count(text, "it came with a merge") != 1 || !strings.Contains(text, "1 path, as before") {
		t.Errorf("the warning is not given once, and then referred to:\n%s", text)
	}
	page := pageOf(t, journal)
	head, _, _ := strings.Cut(page, "Timeline")
	wantAll(t, head, "it came with a merge")
	wantAll(t, page, `"round">`+"\n      <summary><h3>"+`<span class="badge fail">fail</span> Gates after turn 1`, `"round" open>`+"\n      <summary><h3>Gates after turn 2")
}

func TestThePageSaysWhatItLeavesOut(t *testing.T) {
	rows := phase("oldest", "failed")
	for i := range 500 {
		rows = append(rows, phase(fmt.Sprint(i), "passed")...)
	}
	for range 50 {
		rows = append(rows, trace.Row{Type: trace.Reply, Phase: "499", Text: "first" + strings.Repeat("é", 50_000) + "last"})
	}
	checks := make([]trace.Check, 20_000)
	for i := range checks {
		checks[i] = trace.Check{Item: fmt.Sprint("file", i), OK: i < len(checks)-1}
	}
	rows = append(rows, trace.Row{Type: trace.GateResult, Phase: "499", Checks: checks})
	page := pageOf(t, open(t, write(t, rows...)))
	wantAll(t, page, "499 of 501 phases passed", "leaves out 1 older phase, of which 1 failed", "earlier events left out",
		"firsté", "[34473 bytes left out]", "élast", "file19999", "more left out", "at most the newest 500 phases")
}
