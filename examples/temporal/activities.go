package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

const heartbeat = time.Second

// Activities play turns with the worker's agent.
type Activities struct {
	Adapter string
	Args    []string
}

// Plan plays a turn of the plan, which may write only under plans/.
func (a *Activities) Plan(ctx context.Context, turn Turn) (Progress, error) {
	return play(ctx, a, phases.PlanKind, turn, loop.Phase{Request: "Write a plan under plans/ for this: " + turn.Request, Writes: []string{"plans/"}})
}

// Build plays a turn of the build, which must pass the job's check.
func (a *Activities) Build(ctx context.Context, turn Turn) (Progress, error) {
	phase := loop.Phase{Request: "Carry out the plan for this: " + turn.Request}
	if len(turn.Check) > 0 {
		phase.Gates = slices.Concat(phases.BuildKind.Shape().Gates, []gates.Gate{{Name: "command_passes", Argv: turn.Check}})
	}
	return play(ctx, a, phases.BuildKind, turn, phase)
}

// Review plays a turn of the review, which is read-only.
func (a *Activities) Review(ctx context.Context, turn Turn) (Progress, error) {
	return play(ctx, a, phases.ReviewKind, turn, loop.Phase{Request: "Review the change against the plan.", Writes: []string{}})
}

// play is safe to run any number of times for one turn, as Temporal requires of an activity.
func play[T any](ctx context.Context, a *Activities, kind *envelope.Kind[T], turn Turn, phase loop.Phase) (Progress, error) {
	defer keepAlive(ctx)()
	steps, err := open(ctx, kind, turn, phase)
	if err != nil {
		return Progress{}, err // This is ErrOwned if the last worker is slow but alive, and Temporal tries again.
	}
	defer steps.Close()
	// A phase that was interrupted by a rate limit or a shutdown goes on. One that was judged stays ended.
	if err := steps.Retry(ctx); err != nil && !errors.Is(err, loop.ErrEnded) {
		return Progress{}, err
	}
	// If the last worker died after the reply had arrived, this turn has been played already.
	if steps.Done() || steps.Next().Number > turn.Number {
		return progressOf(steps.Result())
	}
	session, err := agent.New(a.Adapter, agent.Options{Args: a.Args, SessionID: steps.SessionID()})
	if err != nil {
		return Progress{}, err
	}
	defer session.Close()
	return progressOf(steps.Play(ctx, session))
}

// open resumes the turn's phase, or begins it. Resuming ends what a killed worker left running, and
// judges a reply that it had received.
func open[T any](ctx context.Context, kind *envelope.Kind[T], turn Turn, phase loop.Phase) (steps *loop.Steps[T], err error) {
	phase.Dir, phase.TurnTimeout = turn.Dir, time.Hour
	if turn.Trace != "" {
		if phase.Trace, err = trace.Open(turn.Trace); err != nil {
			return nil, err
		}
	}
	if steps, err = loop.Resume(ctx, kind, turn.PhaseID, phase); !errors.Is(err, loop.ErrUnknownPhase) {
		return steps, err
	}
	phase.ID = turn.PhaseID
	for _, earlier := range turn.Earlier {
		phase.Prior = append(phase.Prior, loop.Prior{Name: earlier.Kind, Envelope: earlier.Document})
	}
	if steps, err = loop.Begin(ctx, kind, phase); err != nil && ctx.Err() == nil {
		// A folder that is no repository, or a check that is not installed, will be the same next time.
		return nil, temporal.NewNonRetryableApplicationError(err.Error(), string(loop.NotChecked), nil)
	}
	return steps, err
}

// progressOf returns an error only where Temporal should try the turn again. A phase that failed
// is a result like any other.
func progressOf[T any](result *loop.Result[T], failure error) (progress Progress, err error) {
	if agentError, ok := errors.AsType[*agent.Error](failure); ok && agentError.Retryable() {
		wait := temporal.ApplicationErrorOptions{NextRetryDelay: max(0, time.Until(agentError.RetryAt))}
		return Progress{}, temporal.NewApplicationErrorWithOptions(result.Message, string(agentError.Cause), wait)
	}
	if result.Reason == loop.Canceled {
		return Progress{}, failure
	}
	progress = Progress{Done: result.Done, OK: result.OK, Reason: string(result.Reason), Message: result.Message, Turns: result.Turns}
	if result.OK {
		progress.Document, err = json.Marshal(result.Envelope)
	}
	return progress, err
}

// keepAlive tells Temporal that this worker lives, until stop is called.
func keepAlive(ctx context.Context) (stop func()) {
	beating, stop := context.WithCancel(ctx)
	go func() {
		for ticks := time.Tick(heartbeat); ; {
			select {
			case <-ticks:
				activity.RecordHeartbeat(ctx)
			case <-beating.Done():
				return
			}
		}
	}()
	return stop
}
