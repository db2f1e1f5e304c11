// Package loop runs one phase of an agent's work on one live session: prompt, parse or correct,
// gates or correct, the write boundary, and only then success.
//
// It never reports a success that the agent did not claim and the gates did not confirm. Which
// phase comes next is left to the caller.
package loop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// Run runs a phase to its end. The result is never nil. The error is nil only if the phase passed,
// and is otherwise an [*Error]. However the phase ends, the boundary has been enforced.
//
// Many phases can run at once, each with its own session and worktree.
func Run[T any](ctx context.Context, kind *envelope.Kind[T], p Phase, custom ...CustomGate[T]) (*Result[T], error) {
	r := &runner[T]{Phase: p}
	prompt, err := r.prepare(ctx, kind, custom)
	if err != nil {
		out := &phase.Outcome[T]{Reason: phase.NotChecked, Message: err.Error(), Err: err}
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			out.Reason = phase.Canceled
		}
		result, err := resultOf(out, phase.State{ID: p.ID})
		result.Snapshot = p.Since
		return result, err
	}
	result, err := resultOf(r.converse(ctx, prompt), r.judge.State)
	if (result.OK || result.Turns == 0) && p.Since == "" {
		_ = r.judge.Worktree.Release() // One that stays expires by itself, and the verdict holds.
	} else {
		result.Snapshot = r.judge.Worktree.Token()
	}
	return result, err
}

type runner[T any] struct {
	Phase
	judge phase.Judge[T]
	file  *envelopeFile
}

// prepare does all that can fail before the phase begins, and returns the first prompt.
func (r *runner[T]) prepare(ctx context.Context, kind *envelope.Kind[T], custom []CustomGate[T]) (string, error) {
	if err := errors.Join(r.validate(), ctx.Err()); err != nil {
		return "", err
	}
	checker, err := newChecker(kind, &r.Phase, custom)
	if err != nil {
		return "", err
	}
	if r.Dir, err = filepath.Abs(r.Dir); err != nil {
		return "", err
	}
	r.judge = phase.Judge[T]{
		State: phase.State{ID: r.ID}, Checker: checker, Retries: r.retries(kind.Shape().Retries),
		Record: func(rows ...trace.Row) error { return r.record(ctx, rows) },
	}
	options := r.Snapshots
	options.Protected, options.Exclude = checker.Boundary.Protected, slices.Clone(options.Exclude)
	if r.Trace != nil {
		options.Exclude = append(options.Exclude, r.Trace.Path())
	}
	if r.EnvelopeFile != "" {
		if r.file, err = newEnvelopeFile(ctx, r.Dir, r.EnvelopeFile, r.Trace); err != nil {
			return "", err
		}
		options.Exclude = append(options.Exclude, r.file.path, r.file.previous())
		r.judge.Postscript = r.file.instruction()
	}
	prompt, err := r.prompt(checker.Kind.Prompt(), checker.Boundary, r.judge.Postscript)
	if err != nil {
		return "", err
	}
	if r.Since != "" {
		r.judge.Worktree, err = gates.Resume(r.Dir, r.Since, options)
	} else {
		r.judge.Worktree, err = gates.Begin(ctx, r.Dir, options)
	}
	return prompt, err
}

func (r *runner[T]) converse(ctx context.Context, prompt string) (out *phase.Outcome[T]) {
	defer func() {
		if out == nil {
			// The caller's own code has panicked. The panic goes on once the boundary is enforced.
			r.Observer, r.Logger = nil, nil
			r.judge.Abort(ctx, errors.New("the phase was ended by a panic"))
		}
	}()
	if err := r.judge.Start(r.Name, r.Request, prompt); err != nil {
		return r.judge.Abort(ctx, err)
	}
	for {
		turn := r.turn(ctx, prompt)
		if turn.Reason != "" {
			return turn
		}
		prompt = turn.Correction
	}
}

func (r *runner[T]) turn(ctx context.Context, prompt string) *phase.Outcome[T] {
	err := ctx.Err()
	if err == nil && r.file != nil {
		err = r.file.clear(r.judge.State.Turns == 0)
	}
	if err != nil {
		return r.judge.Abort(ctx, err)
	}
	reply, err := r.send(ctx, agent.Turn{
		Prompt: prompt, System: r.judge.Checker.Kind.SystemPrompt(), Dir: r.Dir, Number: r.judge.State.Turns + 1, Schema: r.Schema,
	})
	if err != nil {
		return r.judge.AgentError(ctx, reply, err)
	}
	answer := phase.Answer{Reply: reply, Structured: r.Schema != ""}
	if r.file != nil {
		answer.File = new(phase.File)
		answer.File.Text, answer.File.Err = r.file.read()
	}
	return r.judge.Turn(ctx, answer)
}

// send waits for the session even past the timeout, since the boundary cannot be enforced on an
// agent that is still writing. A reply that comes too late does not count.
func (r *runner[T]) send(ctx context.Context, turn agent.Turn) (agent.Reply, error) {
	turnCtx := ctx
	if r.TurnTimeout > 0 {
		var cancel context.CancelFunc
		turnCtx, cancel = context.WithTimeout(ctx, r.TurnTimeout)
		defer cancel()
	}
	reply, err := r.Session.Send(turnCtx, turn)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case turnCtx.Err() != nil:
		err = &agent.Error{Cause: agent.TimedOut, Message: fmt.Sprintf("the turn took more than %s", r.TurnTimeout), Err: turnCtx.Err()}
	}
	return reply, err
}

// record tells the observers nothing that the trace does not have.
func (r *runner[T]) record(ctx context.Context, rows []trace.Row) error {
	if r.Trace != nil {
		if err := r.Trace.Append(rows...); err != nil {
			return err
		}
	}
	for _, row := range rows {
		if r.Logger != nil {
			logRow(ctx, r.Logger, row)
		}
		if r.Observer != nil {
			r.Observer(row)
		}
	}
	return nil
}
