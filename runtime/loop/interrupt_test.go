package loop_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

func TestGoingOnAfterARateLimit(t *testing.T) {
	limit := &agent.Error{Cause: agent.RateLimited, RetryAt: time.Now().Add(time.Hour)}
	p := newPhase(t, writing("src/a.go", agent.Step{Err: limit}), idle, lies)
	p.Trace = openTrace(t, t.TempDir())
	first, err := run(t, phases.BuildKind, p, loop.AgentFailed, 1)
	if failure, _ := errors.AsType[*agent.Error](err); failure != limit || first.SessionID == "" {
		t.Fatalf("got %v on session %q", err, first.SessionID)
	}
	if found := readTrace(t, p.Trace).Interrupted(first.Snapshot); found == nil || found.ID != first.ID {
		t.Errorf("the trace has the interrupted phase as %+v", found)
	}

	// What was written before the limit has to be claimed after it.
	p.ID, p.Since = first.ID, first.Snapshot
	ends(t, phases.BuildKind, p, loop.Passed, 2)
	wantText(t, sent(p)[1].Prompt, "began earlier")
	if log := readTrace(t, p.Trace); !log.OK() || len(log.Phases) != 1 || log.Phases[0].Turns != 3 || log.Interrupted(p.Since) != nil {
		t.Errorf("the trace has %+v", log.Phases[0])
	}
}

func TestAPhaseThatPassesReleasesItsSnapshot(t *testing.T) {
	p := newPhase(t, idle)
	var token string
	p.Observer = func(row trace.Row) { token += row.Snapshot }
	result := ends(t, phases.BuildKind, p, loop.Passed, 1)
	if _, err := gates.Resume(p.Dir, token, p.Snapshots); token == "" || result.Snapshot != "" || !errors.Is(err, gates.ErrUnknownToken) {
		t.Errorf("snapshot %q: %v", token, err)
	}
}

func TestAReplyAfterTheTimeoutDoesNotCount(t *testing.T) {
	late := writing("docs/guide.md", idle)
	late.Do = func(ctx context.Context, _ agent.Turn) error { <-ctx.Done(); return nil }
	p := newPhase(t, late, idle)
	p.Writes, p.TurnTimeout = srcAlone, 20*time.Millisecond
	result, err := run(t, phases.BuildKind, p, loop.AgentFailed, 1)
	if failure, _ := errors.AsType[*agent.Error](err); failure == nil || failure.Cause != agent.TimedOut || result.Envelope != nil {
		t.Errorf("got %v", err)
	}
	wantContent(t, p.Dir, "docs/guide.md", original)
}

func TestEachTurnHasItsOwnDeadline(t *testing.T) {
	var deadlines []time.Time
	note := func(ctx context.Context, _ agent.Turn) error {
		deadline, _ := ctx.Deadline()
		deadlines = append(deadlines, deadline)
		time.Sleep(20 * time.Millisecond) // Longer than a tick of the coarsest clock.
		return nil
	}
	p := newPhase(t, agent.Step{Do: note}, agent.Step{Do: note, Text: idle.Text})
	p.TurnTimeout = time.Hour
	ends(t, phases.BuildKind, p, loop.Passed, 2)
	if !deadlines[1].After(deadlines[0]) {
		t.Errorf("the deadlines were %v", deadlines)
	}
}

func TestCancellationAtAnyMoment(t *testing.T) {
	for _, moment := range []string{"before", "turn", "gate", "correction"} {
		t.Run(moment, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			at := func(now string) {
				if now == moment {
					cancel()
				}
			}
			step := writing("docs/guide.md", idle)
			step.Do = func(context.Context, agent.Turn) error { at("turn"); return nil }
			p := newPhase(t, step, idle)
			p.Writes, p.Trace = srcAlone, openTrace(t, t.TempDir())
			p.Observer = func(row trace.Row) { at(string(row.Type)) }
			gate := loop.Gate("slow", func(context.Context, *gates.Worktree, *phases.Build) ([]gates.Check, error) {
				at("gate")
				return nil, nil
			})
			at("before")
			result, err := loop.Run(ctx, phases.BuildKind, p, gate)
			if result.OK || result.Reason != loop.Canceled || !errors.Is(err, context.Canceled) || len(sent(p)) > 1 {
				t.Errorf("got %s after %d turns: %v", result.Reason, len(sent(p)), err)
			}
			wantContent(t, p.Dir, "docs/guide.md", original)
			if log := readTrace(t, p.Trace); moment != "before" && log.Phases[0].End.Reason != string(loop.Canceled) {
				t.Errorf("the trace ends with %+v", log.Phases[0].End)
			}
		})
	}
}

func TestAPanicGoesOnOnceTheBoundaryHolds(t *testing.T) {
	p := newPhase(t, writing("docs/guide.md", agent.Step{Do: func(context.Context, agent.Turn) error { panic("oops") }}))
	p.Writes, p.Trace = srcAlone, openTrace(t, t.TempDir())
	defer func() {
		if cause, end := recover(), readTrace(t, p.Trace).Phases[0].End; cause != "oops" || end == nil || end.OK {
			t.Errorf("recovered %v, and the trace ends with %+v", cause, end)
		}
		wantContent(t, p.Dir, "docs/guide.md", original)
	}()
	_, _ = loop.Run(t.Context(), phases.BuildKind, p)
}
