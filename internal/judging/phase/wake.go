package phase

import (
	"context"
	"errors"

	"github.com/envgen/envgen/runtime/trace"
)

// An agent that runs by itself can go on after its verdict with no new request, as when its
// background task ends. The steps here reopen such a phase, and let the verdict stand if they can.

// Standing is a verdict together with the worktree that it was about.
type Standing struct {
	Result *Result `json:"result"`
	// Fingerprint is empty if the worktree's changes cannot be seen.
	Fingerprint string `json:"fingerprint"`
}

// Standing returns the verdict that the phase has just come to, for a later Uphold.
func (j *Judge[T]) Standing(ctx context.Context) *Standing {
	fingerprint, _ := j.Worktree.Fingerprint(ctx) // Without one, the work is judged again.
	return &Standing{Result: j.State.Last, Fingerprint: fingerprint}
}

// Wake is Reopen with a row for what woke the agent, after which the trace has no verdict either.
func (j *Judge[T]) Wake(message string) error {
	if err := j.Reopen(); err != nil {
		return err
	}
	return j.commit(trace.Row{Type: trace.Prompt, Text: message})
}

// Uphold ends a woken phase with its earlier verdict, if the worktree has not changed since and the
// reply makes no other claim. Otherwise it returns nil, and the phase stays open for Turn.
func (j *Judge[T]) Uphold(ctx context.Context, earlier *Standing, reply string) *Outcome[T] {
	if earlier == nil || earlier.Result == nil || earlier.Fingerprint == "" {
		return nil
	}
	if reading, refusal := j.read(&answer{Text: reply}); refusal == nil && (!earlier.Result.OK || !j.Checker.Kind.ClaimsSuccess(reading.Value)) {
		return nil
	}
	if now, err := j.Worktree.Fingerprint(ctx); err != nil || now != earlier.Fingerprint {
		return nil
	}
	j.State.Last = earlier.Result
	out := j.Last()
	end := trace.Row{
		Type: trace.PhaseEnd, Turn: j.State.Turns, OK: earlier.Result.OK, Reason: out.Reason, Message: out.Message, Session: j.State.Session, Usage: j.State.Usage,
	}
	if err := errors.Join(j.commit(end), j.Worktree.End()); err != nil {
		return j.Abort(ctx, NotChecked, err)
	}
	return out
}

// Dismiss ends as Idle a phase that turned out to be none, because its agent's work belongs to an
// earlier phase. It looks at no file.
func (j *Judge[T]) Dismiss(why string) *Outcome[T] {
	return j.conclude(&Outcome[T]{Reason: Idle, Message: why})
}
