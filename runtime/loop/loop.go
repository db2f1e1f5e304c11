// Package loop runs one phase of an agent's work: prompt, parse or correct, gates or correct, the
// write boundary, and only then success. [Run] drives a live session through it. [Begin] and [Resume]
// give the same loop a step at a time, for a caller that drives the agent itself, and [Check] is
// one step with nothing saved. The commands run, phase, check and hook all call these, so this
// package gives every verdict.
//
// It never reports a success that the agent did not claim and the gates did not confirm. Which
// phase comes next is left to the caller.
package loop

import (
	"context"
	"errors"

	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
)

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
		j := newJudge(ctx, kind, &p, custom, newRecord(kind.Shape(), &p))
		return notBegun[T](ctx, &p, j.couldNotBegin(ctx, mistake))
	}
	p.Snapshots.Lifetime = worktree.WithProcess
	steps, err := begin(ctx, kind, &p, custom)
	if err != nil {
		return notBegun[T](ctx, &p, err)
	}
	defer steps.Close()
	result, err := steps.Run(ctx, p.Session)
	if result.Turns == 0 && p.Since == "" {
		_ = steps.judge.tree.Release() // There is no work to go on with.
		result.Snapshot = ""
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
