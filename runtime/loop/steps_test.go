package loop_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

func beginSteps(t *testing.T, p loop.Phase) *loop.Steps[phases.Build] {
	t.Helper()
	steps, err := loop.Begin(t.Context(), phases.BuildKind, p)
	check(t, err)
	t.Cleanup(steps.Close)
	return steps
}

func resume(t *testing.T, id string, p loop.Phase) *loop.Steps[phases.Build] {
	t.Helper()
	steps, err := loop.Resume(t.Context(), phases.BuildKind, id, loop.Phase{Dir: p.Dir, Snapshots: p.Snapshots})
	check(t, err)
	t.Cleanup(steps.Close)
	return steps
}

// dieAt hands in a reply, and stops as a killed process would once a row of the given type is out.
func dieAt(t *testing.T, p loop.Phase, at trace.Type, work func(), reply string) (id, snapshot string) {
	t.Helper()
	p.Observer = func(row trace.Row) {
		switch row.Type {
		case trace.PhaseStart:
			id, snapshot = row.Phase, row.Snapshot
		case at:
			panic(killed{})
		}
	}
	steps := beginSteps(t, p)
	defer steps.Close()
	defer func() {
		if recover() == nil {
			t.Fatalf("there was no %s row", at)
		}
	}()
	work()
	_, _ = steps.Turn(t.Context(), agent.Reply{Text: reply, SessionID: "session-1"})
	return id, snapshot
}

func rowsOf(t *testing.T, journal *trace.Writer, wanted trace.Type) []trace.Row {
	return slices.DeleteFunc(readTrace(t, journal).Rows, func(row trace.Row) bool { return row.Type != wanted })
}

func TestAPhaseHasOneOwner(t *testing.T) {
	p := newPhase(t)
	p.Trace = openTrace(t, t.TempDir())
	steps := beginSteps(t, p)
	if _, err := loop.Resume(t.Context(), phases.BuildKind, steps.ID(), p); !errors.Is(err, loop.ErrOwned) {
		t.Errorf("a second Resume gave %v", err)
	}
	p.Since = rowsOf(t, p.Trace, trace.PhaseStart)[0].Snapshot
	if _, err := run(t, phases.BuildKind, p, loop.NotChecked, 0); !errors.Is(err, loop.ErrOwned) {
		t.Errorf("going on from the snapshot gave %v", err)
	}
	if ends := rowsOf(t, p.Trace, trace.PhaseEnd); len(ends) > 0 {
		t.Errorf("a caller that was refused recorded a verdict: %+v", ends)
	}
	if _, err := loop.Resume(t.Context(), phases.BuildKind, "../nonsense", p); !errors.Is(err, loop.ErrUnknownPhase) {
		t.Errorf("a made-up id gave %v", err)
	}
}

func TestAnIDNamesOnePhase(t *testing.T) {
	p := newPhase(t)
	p.ID = "order 7/build"
	beginSteps(t, p).Close()
	if _, err := loop.Begin(t.Context(), phases.BuildKind, p); !errors.Is(err, loop.ErrExists) {
		t.Errorf("a second Begin gave %v", err)
	}
	if result, err := resume(t, p.ID, p).Play(t.Context(), agent.Script(lies, works)); err != nil || result.Done || result.Turns != 1 {
		t.Errorf("one turn gave %+v, %v", result, err)
	}
}

func TestAVerdictIsFinal(t *testing.T) {
	p := newPhase(t)
	p.GateRetries = new(0)
	steps := beginSteps(t, p)
	if result, _ := steps.Turn(t.Context(), agent.Reply{Text: lies.Text}); !result.Done || result.Reason != loop.GatesFailed {
		t.Fatalf("got %+v", result)
	}
	steps.Close()
	steps = resume(t, steps.ID(), p)
	_, second := steps.Turn(t.Context(), agent.Reply{Text: idle.Text})
	if retried := steps.Retry(t.Context()); !errors.Is(second, loop.ErrEnded) || !errors.Is(retried, loop.ErrEnded) {
		t.Errorf("another turn gave %v, and Retry %v", second, retried)
	}
	if result, _ := steps.Result(); result.Reason != loop.GatesFailed || result.Envelope.ChangedFiles[0] != "src/a.go" {
		t.Errorf("the saved result is %+v", result)
	}
}

func TestRetryKeepsTheBudgets(t *testing.T) {
	p := newPhase(t, lies, crashes)
	p.GateRetries = new(1)
	steps := resume(t, ends(t, phases.BuildKind, p, loop.AgentFailed, 2).ID, p)
	check(t, steps.Retry(t.Context()))
	wantText(t, steps.Next().Prompt, "these checks failed")
	if result, _ := steps.Run(t.Context(), agent.Script(lies, works)); result.Reason != loop.GatesFailed || result.Turns != 3 {
		t.Errorf("got %s after %d turns", result.Reason, result.Turns)
	}
}

func TestAReplyIsNotPaidForTwice(t *testing.T) {
	for _, way := range []string{"Resume", "Since", "Since with another request"} {
		t.Run(way, func(t *testing.T) {
			p := newPhase(t, crashes)
			p.Trace = openTrace(t, t.TempDir())
			id, snapshot := dieAt(t, p, trace.GateStart, func() { write(t, p.Dir, "src/a.go", "new") }, lies.Text)
			switch p.Since, p.ID = snapshot, id; way {
			case "Since":
				ends(t, phases.BuildKind, p, loop.Passed, 1)
			case "Since with another request":
				p.Request = "Now write the docs."
				ends(t, phases.BuildKind, p, loop.AgentFailed, 1)
			default:
				steps := resume(t, id, p)
				if result, err := steps.Turn(t.Context(), agent.Reply{Text: lies.Text}); err != nil || result.Turns != 1 || result.SessionID != "session-1" {
					t.Errorf("handing the reply in again gave %+v, %v", result, err)
				}
			}
			if verdicts := rowsOf(t, p.Trace, trace.PhaseEnd); len(verdicts) != 1 {
				t.Errorf("the trace has %d verdicts", len(verdicts))
			}
		})
	}
}

func TestAViolationThatWasRevertedBeforeACrashStillCounts(t *testing.T) {
	p := newPhase(t)
	p.Writes = srcAlone
	id, _ := dieAt(t, p, trace.BoundaryViolation, func() { write(t, p.Dir, "docs/guide.md", "new") }, idle.Text)
	wantContent(t, p.Dir, "docs/guide.md", original)
	if result, _ := resume(t, id, p).Result(); result.Done || len(result.Boundary) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestTheSnapshotPinsTheCallersTerms(t *testing.T) {
	p := newPhase(t, crashes)
	p.Writes, p.Expect = []string{}, map[string]any{"summary": "Done."}
	p.Since = ends(t, phases.BuildKind, p, loop.AgentFailed, 1).Snapshot
	p.Writes, p.Expect, p.GateRetries, p.Session = nil, nil, new(0), agent.Script(works)
	ends(t, phases.BuildKind, p, loop.BoundaryViolated, 1)
	wantText(t, sent(p)[0].Prompt, "read-only", "Done.")
	if !sent(p)[0].Control.ReadOnly {
		t.Error("the agent was not put in its read-only mode")
	}
}

func TestAPhaseThatCannotBeginIsInTheTrace(t *testing.T) {
	p := newPhase(t, idle)
	p.Trace = openTrace(t, t.TempDir())
	ends(t, phases.BuildKind, p, loop.Passed, 1)
	p.Gates = []gates.Gate{{Name: "command_passes", Argv: []string{"no-such-linter"}}}
	if _, err := run(t, phases.BuildKind, p, loop.NotChecked, 0); !errors.Is(err, gates.ErrCannotRun) || readTrace(t, p.Trace).OK() {
		t.Errorf("the error is %v, and the trace must not pass", err)
	}
}

func TestAGateThatCannotRunSpendsNoCorrection(t *testing.T) {
	down := errors.New("the service is down")
	result, err := run(t, phases.BuildKind, newPhase(t, idle), loop.NotChecked, 1,
		loop.Gate("remote", func(context.Context, *gates.Worktree, *phases.Build) ([]gates.Check, error) {
			return nil, fmt.Errorf("%w: %w", gates.ErrCannotRun, down)
		}))
	if last := result.Gates[len(result.Gates)-1]; !errors.Is(err, down) || !last.NotChecked || last.Passed {
		t.Errorf("got %v and %+v", err, last)
	}
}

func TestTheCauseOfACancellationIsFound(t *testing.T) {
	shutdown := errors.New("the worker is shutting down")
	for _, early := range []bool{true, false} {
		ctx, cancel := context.WithCancelCause(t.Context())
		p := newPhase(t)
		p.Session = agent.SessionFunc(func(context.Context, agent.Turn) (agent.Reply, error) {
			cancel(shutdown)
			return agent.Reply{Text: idle.Text}, nil
		})
		if early {
			cancel(shutdown)
		}
		if result, err := loop.Run(ctx, phases.BuildKind, p); result.Reason != loop.Canceled || !errors.Is(err, shutdown) || !errors.Is(err, context.Canceled) {
			t.Errorf("got %s and %v", result.Reason, err)
		}
		cancel(nil)
	}
}

func TestAnEarlierEnvelopeFileSurvivesEveryRun(t *testing.T) {
	p := newPhase(t)
	p.EnvelopeFile = "report.json"
	write(t, p.Dir, "report.json", "precious")
	for range 3 {
		p.Session = agent.Script(agent.Step{Write: map[string]string{"report.json": idle.Text}})
		ends(t, phases.BuildKind, p, loop.Passed, 1)
	}
	wantContent(t, p.Dir, "report.json.previous", "precious")
	_, err := os.Stat(p.Dir + "/report.json.previous.3")
	check(t, err)
}
