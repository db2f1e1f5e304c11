package loop

import (
	"context"
	"errors"

	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// The steps here are for an agent that runs by itself, as under the hook. Such an agent can pause,
// can be interrupted by a person, and can go on after its verdict with no new request.

// Wake takes back the verdict of a phase whose agent goes on, as when its background task has ended.
// The message says what woke it. The snapshot and the budgets stay.
func (s *Steps[T]) Wake(message string) error {
	if !s.Done() {
		return nil
	}
	j := s.judge
	j.record.Standing = j.record.Last
	s.last = nil
	return j.reopen(trace.Row{Type: trace.Prompt, Text: j.mask.Text(message)})
}

// Stopping is what the host knows of an agent's stop.
type Stopping struct {
	// Waiting says that the agent will be woken.
	Waiting bool
	// UsedNoTool says that a woken agent has surely used no tool since its verdict.
	UsedNoTool bool
}

// Stop is Turn for an agent that may have been woken or may be pausing. After Wake, the earlier
// verdict holds again if the worktree has not changed since and the reply makes no other claim. If
// the agent is waiting, a reply with no JSON is only a pause: the result and the error are nil, and
// the phase goes on.
func (s *Steps[T]) Stop(ctx context.Context, reply agent.Reply, how Stopping) (*Result[T], error) {
	if s.Done() {
		return nil, s.ended()
	}
	j := s.judge
	standing := j.record.Standing
	if standing == nil && !how.Waiting {
		return s.Turn(ctx, reply)
	}
	scan, err := j.scanWorktree(ctx)
	if err != nil {
		s.last = j.abort(ctx, NotChecked, err)
		return s.Result()
	}
	reading, refusal := j.read(&answer{Text: reply.Text})
	hasNoJSON := refusal != nil && errors.Is(refusal, envelope.ErrNoJSON)
	// A turn at the keyboard that changed nothing is no pause, since a server may run for the whole session.
	isPause := how.Waiting && hasNoJSON && (!j.atKeyboard() || didWork(scan))
	switch {
	case j.stands(ctx, scan, reading):
		scan.Close()
		s.last = j.uphold(ctx)
	case hasNoJSON && how.UsedNoTool && standing != nil && standing.HasEnvelope():
		// What has changed since is not known to be the agent's, so it asks for no new envelope.
		reply.Text = fenced(string(standing.Document))
		s.last = j.judgeReply(ctx, reply, scan)
	case isPause:
		scan.Close()
		return nil, nil
	default:
		s.last = j.judgeReply(ctx, reply, scan)
	}
	return s.Result()
}

// Interrupt ends a phase that a person has cut short, as [Canceled]. It reverts nothing, since the
// person may have worked since. A phase that has its verdict keeps it. The error says that the
// phase's changes could not be saved as open work.
func (s *Steps[T]) Interrupt(ctx context.Context, why string) (*Result[T], error) {
	j := s.judge
	switch {
	case s.Done() && j.record.Unsettled && j.tree != nil:
		return s.last, j.tree.LeaveOpen(ctx)
	case s.Done():
		return s.last, nil
	case j.standsUnchanged(ctx):
		s.last = j.uphold(ctx)
	default:
		s.last = j.interrupt(ctx, why)
	}
	if j.record.Unsettled {
		return s.last, s.last.cause
	}
	return s.last, nil
}

// Dismiss ends as [Idle] a phase that turned out to be none, because its agent's work belongs to an
// earlier phase. It judges no file.
func (s *Steps[T]) Dismiss(why string) {
	t := s.judge.newTurn(nil)
	t.result.end(Idle, why)
	t.finish(nil)
	s.last = t.result
}

// stands reports whether the verdict from before Wake still holds. The reading is nil if the reply
// has no envelope.
func (j *judge[T]) stands(ctx context.Context, scan *worktree.Scan, reading *envelope.Reading[T]) bool {
	standing := j.record.Standing
	if standing == nil || standing.Fingerprint == "" {
		return false
	}
	claimsOtherwise := reading != nil && (!standing.OK || !j.checker.Kind.ClaimsSuccess(reading.Value))
	return !claimsOtherwise && scan.Fingerprint(ctx) == standing.Fingerprint
}

func (j *judge[T]) standsUnchanged(ctx context.Context) bool {
	if j.record.Standing == nil {
		return false
	}
	scan, err := j.scanWorktree(ctx)
	if err != nil {
		return false
	}
	defer scan.Close()
	return j.stands(ctx, scan, nil)
}

// uphold ends a woken phase with the verdict that it had.
func (j *judge[T]) uphold(ctx context.Context) *Result[T] {
	r := j.record
	r.Last = r.Standing
	r.Standing = nil
	if err := errors.Join(j.commit(j.ofTurn(endRow(r.Last))...), j.tree.End()); err != nil {
		return j.abort(ctx, NotChecked, err)
	}
	return j.savedResult()
}
