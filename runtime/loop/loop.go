// Package loop runs one phase of an agent's work: prompt, parse or correct, gates or correct, the
// write boundary, and only then success. [Run] drives a live session through it. [Begin] and [Resume]
// give the same loop a step at a time, for a caller that drives the agent itself.
//
// It never reports a success that the agent did not claim and the gates did not confirm. Which
// phase comes next is left to the caller.
package loop

import (
	"context"
	"errors"
	"fmt"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
)

var errNoSession = errors.New("the phase has no session")

// Run runs a phase to its end. The result is never nil. The error is nil only if the phase passed,
// and is otherwise an [*Error]. However the phase ends, the boundary has been enforced.
//
// Many phases can run at once, each with its own session and worktree.
func Run[T any](ctx context.Context, kind *envelope.Kind[T], p Phase, custom ...CustomGate[T]) (*Result[T], error) {
	var mistake error
	if p.Session == nil {
		mistake = errNoSession
	} else if p.ID != "" && p.Since == "" {
		mistake = errors.New("a phase can go on only from its snapshot, so ID needs Since")
	}
	if mistake != nil {
		return notBegun[T](ctx, &p, phase.CouldNotBegin(ctx, optionsOf(ctx, kind, &p, custom, gates.WithProcess), mistake))
	}
	steps, err := begin(ctx, kind, p, custom, gates.WithProcess)
	if err != nil {
		return notBegun[T](ctx, &p, err)
	}
	defer steps.Close()
	result, err := steps.Run(ctx, p.Session)
	if result.Turns == 0 && p.Since == "" {
		_ = steps.judge.Worktree.Release() // There is no work to go on with.
		result.Snapshot, result.printed.Snapshot = "", ""
	}
	return result, err
}

// Run drives a session through the rest of the phase, and returns what the function [Run] does. If the
// phase has its verdict already, it returns that.
func (s *Steps[T]) Run(ctx context.Context, session agent.Session) (*Result[T], error) {
	for !s.Done() {
		_, _ = s.Play(ctx, session) // Only the last turn's result is wanted.
	}
	return s.Result()
}

// Play sends Next to a session and judges its reply, with the results of [Steps.Turn]. Unlike a caller
// that sends the turn itself, it relays live events, stops the turn at a budget, and records the
// agent's processes for a later owner to end.
func (s *Steps[T]) Play(ctx context.Context, session agent.Session) (*Result[T], error) {
	if s.Done() {
		return nil, s.ended()
	}
	finished := false
	defer func() {
		if !finished {
			// The caller's own code has panicked. The panic goes on once the boundary is enforced.
			s.judge.Mute()
			s.judge.Abort(ctx, phase.NotChecked, errors.New("the phase was ended by a panic"))
		}
	}()
	s.last, s.recovered = s.playTurn(ctx, session), nil
	finished = true
	return s.Result()
}

func (s *Steps[T]) playTurn(ctx context.Context, session agent.Session) *phase.Outcome[T] {
	judge := s.judge
	switch {
	case ctx.Err() != nil:
		return judge.Abort(ctx, phase.Canceled, ctx.Err())
	case judge.State.Pending != nil:
		return judge.JudgePending(ctx)
	case session == nil:
		return judge.Abort(ctx, phase.NotChecked, errNoSession)
	}
	if err := judge.Overspent(); err != nil {
		return judge.Abort(ctx, phase.OverBudget, err)
	}
	if err := judge.Sending(); err != nil {
		return judge.Abort(ctx, phase.NotChecked, err)
	}
	reply, failure, unrecorded := s.send(ctx, session)
	switch {
	case unrecorded != nil:
		return judge.Abort(ctx, phase.NotChecked, unrecorded)
	case failure != nil:
		return judge.AgentError(ctx, reply, failure)
	}
	return judge.Turn(ctx, reply)
}

// send waits for the session even past the timeout, since the boundary cannot be enforced on an
// agent that is still writing. A reply that comes after the timeout does not count. One that comes
// after a budget ran out has been paid for, and does.
func (s *Steps[T]) send(ctx context.Context, session agent.Session) (reply agent.Reply, failure, unrecorded error) {
	judge, timed := s.judge, ctx
	if s.phase.TurnTimeout > 0 {
		var cancel context.CancelFunc
		timed, cancel = context.WithTimeout(ctx, s.phase.TurnTimeout)
		defer cancel()
	}
	turnCtx, stop := context.WithCancel(timed)
	defer stop()
	if deadline := judge.Deadline(); !deadline.IsZero() {
		var cancel context.CancelFunc
		turnCtx, cancel = context.WithDeadline(turnCtx, deadline)
		defer cancel()
	}

	var panicked any
	turn := s.Next()
	turn.Control.OnEvent = func(event agent.Event) {
		// This may be the adapter's goroutine, on which an observer's panic would end the program.
		defer func() {
			if cause := recover(); cause != nil {
				panicked = cause
				judge.Mute()
				stop()
			}
		}()
		if unrecorded == nil {
			unrecorded = judge.Heard(event)
		}
		if unrecorded != nil || event.Type == agent.EventUsage && judge.Overspent() != nil {
			stop()
		}
	}
	reply, failure = session.Send(judge.Track(turnCtx), turn)
	switch {
	case panicked != nil:
		panic(panicked)
	case ctx.Err() != nil:
		failure = ctx.Err()
	case timed.Err() != nil:
		failure = &agent.Error{Cause: agent.TimedOut, Message: fmt.Sprintf("the turn took more than %s", s.phase.TurnTimeout), Err: timed.Err()}
	case failure != nil && turnCtx.Err() != nil && judge.Overspent() != nil:
		failure = judge.Overspent()
	}
	return reply, failure, unrecorded
}
