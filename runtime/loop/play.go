package loop

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/envgen/envgen/runtime/agent"
)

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
			s.judge.observe = nil
			s.judge.abort(ctx, NotChecked, errors.New("the phase was ended by a panic"))
		}
	}()
	s.recovered = nil
	s.last = s.playTurn(ctx, session)
	finished = true
	return s.Result()
}

func (s *Steps[T]) playTurn(ctx context.Context, session agent.Session) *Result[T] {
	j := s.judge
	switch {
	case ctx.Err() != nil:
		return j.abort(ctx, Canceled, ctx.Err())
	case j.record.Pending != nil:
		return j.judgePending(ctx, nil)
	case session == nil:
		return j.abort(ctx, NotChecked, errNoSession)
	}
	if err := j.record.overspent(); err != nil {
		return j.abort(ctx, OverBudget, err)
	}
	// The turn is saved as being in flight, so that its cost is not forgotten if this process dies.
	j.record.InFlight = new(agent.Usage)
	if err := j.commit(); err != nil {
		return j.abort(ctx, NotChecked, err)
	}
	events := &listener{journal: j.journal, mask: j.mask}
	reply, err := s.send(ctx, session, events)
	switch {
	case events.unrecorded != nil:
		return j.abort(ctx, NotChecked, events.unrecorded)
	case err != nil:
		return j.agentFailed(ctx, reply, err)
	}
	return j.judgeReply(ctx, reply, nil)
}

// send waits for the session even past the timeout, since the boundary cannot be enforced on an
// agent that is still writing. A reply that comes after the timeout does not count. One that comes
// after a budget ran out has been paid for, and does.
func (s *Steps[T]) send(ctx context.Context, session agent.Session, events *listener) (agent.Reply, error) {
	j := s.judge
	timeout := j.phase.TurnTimeout
	timed := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		timed, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	turnCtx, stop := context.WithCancel(timed)
	defer stop()
	if deadline := j.record.deadline(); !deadline.IsZero() {
		var cancel context.CancelFunc
		turnCtx, cancel = context.WithDeadline(turnCtx, deadline)
		defer cancel()
	}

	next := s.Next()
	next.Control.OnEvent = func(event agent.Event) {
		if !events.hear(event) {
			stop()
		}
	}
	next.Control.FilterStderr = func(to io.Writer) agent.Filter { return j.mask.Clone().Writer(to) }
	reply, err := session.Send(j.track(turnCtx), next)
	switch {
	case events.panicked != nil:
		panic(events.panicked)
	case ctx.Err() != nil:
		err = ctx.Err()
	case timed.Err() != nil:
		err = &agent.Error{Cause: agent.TimedOut, Message: fmt.Sprintf("the turn took more than %s", timeout), Err: timed.Err()}
	case err != nil && turnCtx.Err() != nil && j.record.overspent() != nil:
		err = j.record.overspent()
	}
	return reply, err
}
