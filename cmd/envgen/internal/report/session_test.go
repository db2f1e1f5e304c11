package report_test

import (
	"encoding/json"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/cmd/envgen/internal/report"
	"github.com/envgen/envgen/runtime/trace"
)

// turn returns the rows of one prompt of the session s1.
func turn(id, request string, end trace.Row, between ...trace.Row) []trace.Row {
	end.Type = trace.PhaseEnd
	start := trace.Row{Type: trace.PhaseStart, Name: "task", Kind: "task", Dir: "/shop", Request: request, Session: "s1"}
	rows := slices.Concat([]trace.Row{start}, between, []trace.Row{end})
	for i := range rows {
		rows[i].Phase = id
	}
	return rows
}

// act returns the rows of a person's command or acceptance.
func act(id string, row trace.Row) []trace.Row { return turn(id, "", trace.Row{Reason: "idle"}, row) }

var (
	priceChange = []trace.Change{{Path: "price.py", How: "modified", Author: "agent"}}

	failedTurn = turn("f", "Fix the discount.",
		trace.Row{Reason: "gates", Message: "tests_intact did not pass", Open: []string{"price.py"}},
		trace.Row{Type: trace.Warnings, Warnings: []trace.Warning{{Path: "old.py", Note: "is gone"}}})
	unfinishedTurn = turn("u", "Write the test first.",
		trace.Row{Reason: "reported_failure", Open: []string{"test_cap.py"}},
		trace.Row{Type: trace.Envelope, Envelope: json.RawMessage(`{"status": "in_progress", "summary": "The test fails."}`)})
	passedTurn = turn("p", "Go on.", trace.Row{OK: true, Content: "judged", Changes: []trace.Change{
		{Path: "NOTES.md", How: "added", Author: "other"},
		{Path: "price.py", How: "modified", Author: "agent", Open: true},
		{Path: "tax.py", How: "deleted", Author: "unknown"},
	}})
	warnedTurn = turn("w", "Tidy.", trace.Row{OK: true},
		trace.Row{Type: trace.Warnings, Warnings: []trace.Warning{{Path: ".env", Note: "is gone"}}})
	acceptance = act("a", trace.Row{Type: trace.Acceptance, Text: "envgen accept", Changes: priceChange})
	status     = act("s", trace.Row{Type: trace.Command, Text: "envgen status"})
	off        = act("off", trace.Row{Type: trace.Command, Text: "envgen off", Message: "Nothing is checked."})
	on         = act("on", trace.Row{Type: trace.Command, Text: "envgen on"})
)

func sessionOf(t *testing.T, phases ...[]trace.Row) *report.Journal {
	return open(t, write(t, slices.Concat(phases...)...))
}

func TestASessionInTheTerminal(t *testing.T) {
	text := textOf(t, sessionOf(t, unfinishedTurn, acceptance, passedTurn))
	for _, want := range []string{
		"NOT FINISHED Write the test first.",
		"◐ not finished  in_progress: The test fails.",
		"Open work after this turn: test_cap.py",
		"ACCEPTED envgen accept",
		"- price.py  modified · the agent",
		"PASS Go on.",
		"    price.py  modified · the agent · from an earlier turn\n" +
			"    tax.py  deleted · author unknown\n" +
			"    NOTES.md  added · somebody else\n",
		"NOT FINISHED 1 of 2 phases passed, and 1 did not finish",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q:\n%s", want, text)
		}
	}
	if strings.Contains(strings.ToLower(text), "failed") {
		t.Errorf("a turn that is not finished is called failed:\n%s", text)
	}
}

func TestWhatNeedsAPersonsEye(t *testing.T) {
	const stillOpen = "open work price.py. It is judged until it passes or you accept it. "
	concernText := regexp.MustCompile(`(?m)^ {8}<p><b>(.*)</b>(.*)<a .*>(.*)</a></p>`)
	for name, c := range map[string]struct {
		phases [][]trace.Row
		want   []string
	}{
		"a clean pass": {[][]trace.Row{passedTurn}, nil},
		"a failure": {[][]trace.Row{failedTurn, status}, []string{
			"failed tests_intact did not pass Fix the discount.",
			stillOpen + "Fix the discount.",
			"warning old.py: is gone Fix the discount.",
		}},
		"a failure that was mended":   {[][]trace.Row{failedTurn, passedTurn}, nil},
		"a failure that was accepted": {[][]trace.Row{failedTurn, acceptance}, nil},
		"a warning of an early pass":  {[][]trace.Row{warnedTurn, passedTurn}, []string{"warning .env: is gone Tidy."}},
		"switched off":                {[][]trace.Row{off}, []string{"envgen off Nothing is checked. envgen off"}},
		"switched on again":           {[][]trace.Row{off, on}, nil},
	} {
		path := filepath.Join(t.TempDir(), "page.html")
		must(t, sessionOf(t, c.phases...).WriteHTML(t.Context(), path))
		page, err := os.ReadFile(path)
		must(t, err)
		var got []string
		for _, match := range concernText.FindAllStringSubmatch(string(page), -1) {
			got = append(got, html.UnescapeString(strings.Join(match[1:], "")))
		}
		if !slices.Equal(got, c.want) || strings.Contains(string(page), "Nothing needs your eye") != (c.want == nil) {
			t.Errorf("%s: the page begins with %q", name, got)
		}
	}
}

func TestAnOldPassDoesNotStandForNewWork(t *testing.T) {
	for content, stands := range map[string]bool{"judged": true, "edited": false} {
		journal := sessionOf(t, failedTurn, passedTurn, status)
		journal.KeepLast()
		must(t, journal.HoldToWorktree(t.Context(), func(string) (string, error) { return content, nil }))
		var out strings.Builder
		must(t, journal.JSON(t.Context(), &out))
		var summary struct{ OK, Stale bool }
		must(t, json.Unmarshal([]byte(out.String()), &summary))
		saysStale := strings.Contains(textOf(t, journal), "\nSTALE ")
		if journal.OK() != stands || summary.OK != stands || summary.Stale == stands || saysStale == stands {
			t.Errorf("with the content %s: %s", content, out.String())
		}
	}
}

func TestAcceptancesInJSON(t *testing.T) {
	var out strings.Builder
	byCommit := act("c", trace.Row{Type: trace.Acceptance, Text: "commit", Changes: priceChange})
	must(t, sessionOf(t, failedTurn, acceptance, byCommit).JSON(t.Context(), &out))
	var summary struct {
		Phases      []struct{ Open []string }
		Acceptances []struct {
			By      string
			Changes []trace.Change
		}
	}
	must(t, json.Unmarshal([]byte(out.String()), &summary))
	if len(summary.Phases) != 1 || len(summary.Phases[0].Open) != 1 || len(summary.Acceptances) != 2 {
		t.Fatal(out.String())
	}
	if last := summary.Acceptances[1]; last.By != "commit" || !slices.Equal(last.Changes, priceChange) {
		t.Error(out.String())
	}
}

func TestTheLastVerdictOfTwoSessions(t *testing.T) {
	for name, c := range map[string]struct {
		outer, inner []trace.Row
		want         bool
	}{
		"a pass":    {passedTurn, failedTurn, true},
		"a failure": {failedTurn, passedTurn, false},
	} {
		// The turn that began first ends last.
		journal := sessionOf(t, c.outer[:1], c.inner, c.outer[1:])
		journal.KeepLast()
		if journal.OK() != c.want {
			t.Errorf("%s came last, and OK gives %v", name, journal.OK())
		}
	}
}
