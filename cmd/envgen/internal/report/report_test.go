package report_test

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/cmd/envgen/internal/report"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/trace"
)

var hostile = "</pre></code><img src=x><script>document.title='run'</script>\x1b[2J\u202e" + strings.Repeat("W", 300) + "\nPASS 9 of 9 phases passed"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hostileJournal has a phase without an end, with the agent's text in every place that takes some.
func hostileJournal(t *testing.T) *report.Journal {
	tests := []trace.Test{{Name: hostile, Note: hostile}}
	rows := []trace.Row{
		{Type: trace.PhaseStart, Name: hostile, Kind: hostile, Request: hostile, Session: hostile},
		{Type: trace.ToolCall, Tool: hostile, Message: hostile},
		{Type: trace.ToolCall, Tool: hostile, Message: hostile},
		{Type: trace.PermissionRefused, Tool: hostile, Message: hostile},
		{Type: trace.Reply, Text: hostile},
		{Type: trace.Refusal, Problems: []trace.Note{{Path: hostile, Message: hostile}}},
		{Type: trace.GateResult, Gate: "green", Passed: true, Checks: []trace.Check{{Item: "a.go", OK: true, Note: "added"}}},
		{Type: trace.GateResult, Gate: hostile, Checks: []trace.Check{{Item: hostile, Note: hostile}}},
		{Type: trace.GateResult, Gate: "tests", Suites: []trace.Suite{{Name: hostile, Run: hostile, Failures: tests, Declared: tests, Diff: "+" + hostile}}},
		{Type: trace.Warnings, Warnings: []trace.Warning{{Path: hostile, Note: hostile, Kept: "kept/" + hostile}}},
		{Type: trace.GateFailure, Gates: []string{hostile}},
		{Type: trace.BoundaryViolation, Violations: []trace.Violation{{Path: hostile, Note: hostile}}},
		{Type: trace.Correction, Text: hostile, Budget: "gates"},
		{Type: trace.AgentError, Message: hostile},
	}
	for i := range rows {
		rows[i].Phase = "p"
	}
	changes := []trace.Change{{Path: hostile, How: hostile, Author: hostile}}
	rows = append(rows, act("a", trace.Row{Type: trace.Acceptance, Text: hostile, Changes: changes})...)
	rows = append(rows, act("c", trace.Row{Type: trace.Command, Text: hostile, Message: hostile})...)
	rows = append(rows, turn("i", hostile, trace.Row{Reason: "idle", Changes: changes, Open: []string{hostile}, Branch: hostile})...)
	return open(t, write(t, rows...))
}

func TestTextStaysText(t *testing.T) {
	text := textOf(t, hostileJournal(t))
	if strings.ContainsAny(text, "\x1b\u202e") || regexp.MustCompile(`(?m)^\s*PASS 9`).MatchString(text) {
		t.Errorf("the agent's text got out:\n%s", text)
	}
	for _, want := range []string{"✓ a.go  added", "✗ gate failure", "⊘ boundary violation", "↻ correction", "\nFAIL 0 of 1 phase passed"} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q:\n%s", want, text)
		}
	}
}

// probe measures the report from a page around it, since the report itself allows no script.
const probe = `<iframe src="report.html" width=%d></iframe><pre id=result></pre><script>onload = () => {
	const page = frames[0].document, style = selector => frames[0].getComputedStyle(page.querySelector(selector))
	page.querySelectorAll("details").forEach(details => details.open = true)
	result.textContent = JSON.stringify({
		Injected: page.querySelectorAll("img, script").length, Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
		Dark: style("body").backgroundColor.match(/\d+/)[0] < 128, Columns: style(".columns").gridTemplateColumns.split(" ").length,
		Colours: ["correction", "gate-failure", "violation"].map(name => style("li." + name).borderLeftColor),
		DiffBeside: page.querySelector(".diff").getBoundingClientRect().left > page.querySelector(".suite .callout").getBoundingClientRect().right,
		ItemFont: style(".check.pass code").fontFamily, Item: page.querySelector(".check.fail code").textContent,
	})
}</script>`

func TestPageInChromium(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil && os.Getenv("ENVGEN_TEST_ALL") != "1" {
		t.Skip(err)
	}
	dir := t.TempDir()
	must(t, hostileJournal(t).WriteHTML(t.Context(), filepath.Join(dir, "report.html")))
	for _, c := range []struct {
		width, columns int
		dark           bool
	}{{1200, 2, false}, {1200, 2, true}, {320, 1, false}} {
		must(t, os.WriteFile(filepath.Join(dir, "probe.html"), fmt.Appendf(nil, probe, c.width), 0o666))
		dom, err := exec.CommandContext(t.Context(), "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
			"--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files", "--user-data-dir="+filepath.Join(dir, "profile"),
			"--blink-settings=preferredColorScheme="+map[bool]string{true: "0", false: "1"}[c.dark],
			"--dump-dom", "file://"+filepath.Join(dir, "probe.html")).Output()
		must(t, err)
		_, result, _ := strings.Cut(string(dom), `id="result">`)
		result, _, _ = strings.Cut(result, "</pre>")
		var got struct {
			Injected, Overflow, Columns int
			Dark, DiffBeside            bool
			Colours                     []string
			ItemFont, Item              string
		}
		must(t, json.Unmarshal([]byte(html.UnescapeString(result)), &got))
		if got.Injected > 0 || got.Overflow > 0 || got.Columns != c.columns || got.Dark != c.dark || got.DiffBeside != (c.columns == 2) || got.Item != terminal.Block(hostile) ||
			len(slices.Compact(slices.Sorted(slices.Values(got.Colours)))) != 3 || !strings.Contains(got.ItemFont, "monospace") {
			t.Errorf("at %+v the page has %+v", c, got)
		}
	}
}
