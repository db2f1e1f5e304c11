package loop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
)

var (
	// ErrUnknownPhase reports an id that names no phase of the worktree.
	ErrUnknownPhase = phase.ErrUnknown
	// ErrOwned reports a phase that another process, or another call in this one, is working on.
	ErrOwned = phase.ErrOwned
	// ErrExists reports a Begin with the ID of a phase that has begun already.
	ErrExists = phase.ErrExists
	// ErrEnded reports a step on a phase that has its verdict.
	ErrEnded = phase.ErrEnded
	// ErrOverBudget is the cause of a phase that ended as [OverBudget].
	ErrOverBudget = phase.ErrOverBudget
)

// Steps is an open phase. Each step is saved with the worktree's snapshots, so any later process can
// go on with [Resume]. A phase has one owner at a time, until Close. Steps is not safe for concurrent use.
type Steps[T any] struct {
	phase Phase
	judge *phase.Judge[T]
	last  *phase.Outcome[T]
	// recovered is the reply that Resume judged, which its sender may hand in again.
	recovered *string
}

// Begin takes the snapshot and makes the first prompt. It ignores p.Session. A phase that cannot
// begin is recorded in the trace as failed.
func Begin[T any](ctx context.Context, kind *envelope.Kind[T], p Phase, custom ...CustomGate[T]) (*Steps[T], error) {
	return begin(ctx, kind, p, custom, gates.UntilEnd)
}

func begin[T any](ctx context.Context, kind *envelope.Kind[T], p Phase, custom []CustomGate[T], lifetime gates.Lifetime) (*Steps[T], error) {
	s := &Steps[T]{phase: p}
	options := optionsOf(ctx, kind, &s.phase, custom, lifetime)
	if err := p.validate(); err != nil {
		return nil, phase.CouldNotBegin(ctx, options, err)
	}
	var err error
	if s.judge, err = phase.Begin(ctx, options); err != nil {
		return nil, err
	}
	return s, nil
}

// Resume goes on with a phase from its last saved step, with its budgets as they stood. It first ends
// what a killed owner left running, and judges a reply that had arrived, so the phase may be Done.
//
// The request, the gates, the boundary and the budgets are those of the beginning. Of p, Resume reads
// only Dir, Snapshots, Schema, TurnTimeout, Secrets, Trace, Observer and Logger.
func Resume[T any](ctx context.Context, kind *envelope.Kind[T], id string, p Phase, custom ...CustomGate[T]) (*Steps[T], error) {
	s := &Steps[T]{phase: p}
	options := optionsOf(ctx, kind, &s.phase, custom, gates.UntilEnd)
	options.ID = id
	var err error
	if s.judge, err = phase.Resume(ctx, options); err != nil {
		return nil, err
	}
	// The caller has nothing to close yet if its own gate or observer panics.
	returned := false
	defer func() {
		if !returned {
			s.Close()
		}
	}()
	if s.last = s.judge.Last(); !s.Done() && s.judge.State.Pending != nil {
		s.recovered = &s.judge.State.Pending.Text
		s.last = s.judge.JudgePending(ctx)
	}
	returned = true
	return s, nil
}

// ID names the phase for Resume and in the trace.
func (s *Steps[T]) ID() string { return s.judge.State.ID }

// SessionID is the agent's id for its session, once a turn has given or announced one.
func (s *Steps[T]) SessionID() string { return s.judge.State.Session }

// Done reports whether the phase has its verdict.
func (s *Steps[T]) Done() bool { return s.judge.State.Done() }

// Next returns the turn that the agent is to be sent: the first prompt, or the newest correction.
func (s *Steps[T]) Next() agent.Turn {
	judge := s.judge
	turn := agent.Turn{
		Prompt: judge.Next(), System: judge.Checker.Kind.SystemPrompt(), Number: judge.State.Turns + 1, Schema: s.phase.Schema,
	}
	turn.Dir, _ = filepath.Abs(s.phase.Dir) // The phase could not have been opened without it.
	turn.Control = &agent.Control{ReadOnly: judge.ReadOnly(), MayWrite: judge.MayWrite}
	return turn
}

// Turn judges the agent's reply to Next. While the phase goes on, the result is not Done, its
// Correction is the next prompt, and the error is nil. Once it is Done, the error is that of [Run].
// On a phase that had ended before, the result is nil and the error is [ErrEnded].
//
// A reply that Resume has just judged, since its first judge died, is not judged or counted again.
func (s *Steps[T]) Turn(ctx context.Context, reply agent.Reply) (*Result[T], error) {
	recovered := s.recovered
	if s.recovered = nil; recovered != nil && *recovered == s.judge.Masked(reply.Text) {
		return s.Result()
	}
	if s.Done() {
		return nil, s.ended()
	}
	s.last = s.judge.Turn(ctx, reply)
	return s.Result()
}

// Abort ends the phase and enforces the boundary, with the result and the error of [Run]. The reason
// is [AgentFailed] if cause is an *agent.Error, and otherwise [Canceled]. Cause may be nil.
func (s *Steps[T]) Abort(ctx context.Context, cause error) (*Result[T], error) {
	switch _, isAgents := errors.AsType[*agent.Error](cause); {
	case s.Done():
		return nil, s.ended()
	case isAgents:
		s.last = s.judge.AgentError(ctx, agent.Reply{}, cause)
	case cause == nil:
		s.last = s.judge.Abort(ctx, phase.Canceled, errors.New("the phase was aborted"))
	default:
		s.last = s.judge.Abort(ctx, phase.Canceled, cause)
	}
	return s.Result()
}

// Retry reopens a phase that was interrupted, not judged: one that ended as [AgentFailed], [Canceled]
// or [NotChecked]. Its budgets stay as they stood. Any other verdict is final, and gives [ErrEnded].
func (s *Steps[T]) Retry(ctx context.Context) error {
	if !s.Done() {
		return nil
	}
	if reason := Reason(s.last.Reason); reason != AgentFailed && reason != Canceled && reason != NotChecked {
		return s.ended()
	}
	if err := s.judge.Reopen(); err != nil {
		return err
	}
	if s.last = nil; s.judge.State.Pending != nil {
		s.last = s.judge.JudgePending(ctx)
	}
	return nil
}

// Result returns what the newest step did, in this process or an earlier one. Before the first turn
// the result and the error are both nil.
func (s *Steps[T]) Result() (*Result[T], error) {
	if s.last == nil {
		return nil, nil
	}
	return resultOf(s.last)
}

// Close gives up the phase without ending it.
func (s *Steps[T]) Close() { s.judge.Close() }

func (s *Steps[T]) ended() error {
	return fmt.Errorf("%w: %s is %s", ErrEnded, s.ID(), s.judge.State.Last.Reason)
}
