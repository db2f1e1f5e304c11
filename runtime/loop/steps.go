package loop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/envgen/envgen/runtime/agent"
)

// Steps is an open phase. Each step is saved with the worktree's snapshots, so any later process can
// go on with [Resume]. A phase has one owner at a time, until Close. Steps is not safe for concurrent use.
type Steps[T any] struct {
	judge *judge[T]
	last  *Result[T]
	// recovered is the reply that Resume judged, which its sender may hand in again.
	recovered *string
}

// ID names the phase for Resume and in the trace.
func (s *Steps[T]) ID() string { return s.judge.record.ID }

// SessionID is the agent's id for its session, once a turn has given or announced one.
func (s *Steps[T]) SessionID() string { return s.judge.record.Session }

// Done reports whether the phase has its verdict.
func (s *Steps[T]) Done() bool { return s.judge.record.done() }

// Next returns the turn that the agent is to be sent: the first prompt, or the newest correction.
func (s *Steps[T]) Next() agent.Turn {
	j := s.judge
	prompt := j.record.next()
	if len(j.record.Sent) == 1 && j.firstPrompt != "" {
		prompt = j.firstPrompt // The caller may mean the agent to have a secret that is in the request.
	}
	writes := j.checker.Boundary.Writes
	return agent.Turn{
		Prompt:  prompt,
		System:  j.checker.Kind.SystemPrompt(),
		Number:  j.record.Turns + 1,
		Schema:  j.phase.Schema,
		Dir:     j.dir(),
		Control: &agent.Control{ReadOnly: writes != nil && len(writes) == 0 && j.file == nil, MayWrite: j.mayWrite},
	}
}

// mayWrite reports whether the agent may write a path, which has slashes and starts at the worktree.
func (j *judge[T]) mayWrite(path string) bool {
	if j.file != nil && filepath.Join(j.dir(), path) == j.file.path {
		return true
	}
	return j.tree != nil && j.tree.Allows(j.checker.Boundary, path)
}

// Turn judges the agent's reply to Next. While the phase goes on, the result is not Done, its
// Correction is the next prompt, and the error is nil. Once it is Done, the error is that of [Run].
// On a phase that had ended before, the result is nil and the error is [ErrEnded].
//
// A reply that Resume has just judged, since its first judge died, is not judged or counted again.
func (s *Steps[T]) Turn(ctx context.Context, reply agent.Reply) (*Result[T], error) {
	recovered := s.recovered
	s.recovered = nil
	if recovered != nil && *recovered == s.judge.mask.Text(reply.Text) {
		return s.Result()
	}
	if s.Done() {
		return nil, s.ended()
	}
	s.last = s.judge.judgeReply(ctx, reply, nil)
	return s.Result()
}

// Abort ends the phase and enforces the boundary, with the result and the error of [Run]. The reason
// is [AgentFailed] if cause is an *agent.Error, [NotChecked] if it is an [*Error] with that reason,
// and otherwise [Canceled]. Cause may be nil.
func (s *Steps[T]) Abort(ctx context.Context, cause error) (*Result[T], error) {
	_, isAgents := errors.AsType[*agent.Error](cause)
	given, _ := errors.AsType[*Error](cause)
	switch {
	case s.Done():
		return nil, s.ended()
	case isAgents:
		s.last = s.judge.agentFailed(ctx, agent.Reply{}, cause)
	case given != nil && given.Reason == NotChecked && given.Err != nil:
		s.last = s.judge.abort(ctx, NotChecked, given.Err)
	case cause == nil:
		s.last = s.judge.abort(ctx, Canceled, errors.New("the phase was aborted"))
	default:
		s.last = s.judge.abort(ctx, Canceled, cause)
	}
	return s.Result()
}

// Retry reopens a phase that was interrupted, not judged: one that ended as [AgentFailed], [Canceled]
// or [NotChecked]. Its budgets stay as they stood. Any other verdict is final, and gives [ErrEnded].
func (s *Steps[T]) Retry(ctx context.Context) error {
	if !s.Done() {
		return nil
	}
	j := s.judge
	if !j.record.Last.Reason.interrupted() {
		return s.ended()
	}
	if err := j.reopen(); err != nil {
		return err
	}
	s.last = nil
	if j.record.Pending != nil {
		s.last = j.judgePending(ctx, nil)
	}
	return nil
}

// Result returns what the newest step did, in this process or an earlier one. Before the first turn
// the result and the error are both nil.
func (s *Steps[T]) Result() (*Result[T], error) {
	if s.last == nil {
		return nil, nil
	}
	return s.last.withError()
}

// Close gives up the phase without ending it.
func (s *Steps[T]) Close() { s.judge.lock.Release() }

func (s *Steps[T]) ended() error {
	return fmt.Errorf("%w: %s is %s", ErrEnded, s.ID(), s.judge.record.Last.Reason)
}
