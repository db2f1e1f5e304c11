package loop_test

import (
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

func TestTheTraceTheObserverAndTheLogAgree(t *testing.T) {
	sloppy := agent.Step{Text: `{status: "success", "summary": "Done."}`}
	p := newPhase(t, prose, writing("docs/guide.md", idle), sloppy)
	var observed []trace.Row
	var logged strings.Builder
	p.Writes, p.Trace = srcAlone, openTrace(t, p.Dir) // It is no change, even in the worktree.
	p.Observer = func(row trace.Row) { observed = append(observed, row) }
	p.Logger = slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
	ends(t, phases.BuildKind, p, loop.Passed, 3)

	rows := readTrace(t, p.Trace).Rows
	stored := slices.DeleteFunc(slices.Clone(observed), func(row trace.Row) bool { return row.Type == trace.GateStart })
	if diff := cmp.Diff(rows, stored); diff != "" {
		t.Errorf("the observer differs from the trace:\n%s", diff)
	}
	var types, messages []string
	for _, row := range rows {
		types = append(types, string(row.Type))
		if row.Type == trace.Prompt || row.Type == trace.Correction {
			messages = append(messages, row.Text)
		}
	}
	want := "phase_start prompt session reply refusal correction " +
		"reply envelope gate_result gate_result gate_failure boundary_violation correction " +
		"reply repair envelope gate_result gate_result phase_end"
	if got := strings.Join(types, " "); got != want {
		t.Fatalf("the rows are\n%s, want\n%s", got, want)
	}
	for i, turn := range sent(p) {
		if messages[i] != turn.Prompt {
			t.Errorf("turn %d was sent %q, and the trace has %q", i+1, turn.Prompt, messages[i])
		}
	}

	wantText(t, logged.String(), "level=WARN msg=boundary_violation", "budget=gates spent=1 limit=2", "ok=true reason=passed")
	if got := logged.String(); strings.Count(got, "\n") != len(observed) || strings.Contains(got, "Done.") || strings.Contains(got, p.Request) {
		t.Errorf("the log should have a record a row, and no prompt or reply:\n%s", got)
	}
}

func TestUsageIsSummedEvenOverAFailedTurn(t *testing.T) {
	each := agent.Usage{InputTokens: 100, CachedInputTokens: 40, OutputTokens: 7, CostUSD: 0.25}
	p := newPhase(t, agent.Step{Usage: each}, agent.Step{Usage: each, Err: crashes.Err})
	p.Trace = openTrace(t, t.TempDir())
	want := agent.Usage{InputTokens: 200, CachedInputTokens: 80, OutputTokens: 14, CostUSD: 0.5}
	result, phase := ends(t, phases.BuildKind, p, loop.AgentFailed, 2), readTrace(t, p.Trace).Phases[0]
	if result.Usage != want || phase.Usage != want || phase.End.Usage != phase.Usage {
		t.Errorf("the result has %+v, and the trace %+v", result.Usage, phase.Usage)
	}
}

func TestARowThatCannotBeWrittenIsNoSuccess(t *testing.T) {
	for after, turns := range map[trace.Type]int{trace.Prompt: 0, trace.Reply: 1, trace.Envelope: 1, trace.GateResult: 1, trace.Correction: 2} {
		t.Run(string(after), func(t *testing.T) {
			p := newPhase(t, writing("docs/guide.md", idle), idle)
			p.Writes, p.Trace = srcAlone, openTrace(t, t.TempDir())
			p.Observer = func(row trace.Row) {
				if row.Type == after {
					check(t, os.RemoveAll(p.Trace.Path()))
				}
			}
			wantText(t, ends(t, phases.BuildKind, p, loop.NotChecked, turns).Message, "write trace")
			wantContent(t, p.Dir, "docs/guide.md", original)
		})
	}
}

func TestAVerdictThatCannotBeWrittenIsNoSuccess(t *testing.T) {
	p := newPhase(t, idle)
	p.Trace = openTrace(t, t.TempDir())
	p.Observer = func(row trace.Row) {
		if row.Type == trace.GateResult {
			check(t, os.Truncate(p.Trace.Path(), 0))
		}
	}
	ends(t, phases.BuildKind, p, loop.NotChecked, 1)
}
