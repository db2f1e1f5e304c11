package loop

import (
	"context"
	"errors"
	"fmt"

	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
)

// Resume goes on with a phase from its last saved step, with its budgets as they stood. It first ends
// what a killed owner left running, and judges a reply that had arrived, so the phase may be Done.
//
// The request, the gates, the boundary and the budgets are those of the beginning. Of p, Resume reads
// only Dir, Snapshots, Schema, TurnTimeout, Secrets, SecretEnv, Trace, Observer and Logger.
func Resume[T any](ctx context.Context, kind *envelope.Kind[T], id string, p Phase, custom ...CustomGate[T]) (*Steps[T], error) {
	p.Snapshots.Lifetime = worktree.UntilEnd
	records, err := storeOf(&p)
	if err != nil {
		return nil, err
	}
	r, err := records.load(id)
	if err != nil {
		return nil, err
	}
	if r.Kind != kind.Name() {
		return nil, fmt.Errorf("the phase %q is of the kind %s, not %s", id, r.Kind, kind.Name())
	}
	if p.Trace == nil && r.Settings.Trace != "" {
		if p.Trace, err = trace.Open(r.Settings.Trace); err != nil {
			return nil, err
		}
	}
	j := newJudge(ctx, kind, &p, custom, r)
	// The caller has nothing to close yet if this fails, or if its own gate or observer panics.
	returned := false
	defer func() {
		if !returned {
			j.lock.Release()
		}
	}()
	if err := j.resume(ctx, records); err != nil {
		return nil, err
	}
	s := &Steps[T]{judge: j, last: j.savedResult()}
	// In a session the host has moved on, and the agent's next stop brings a reply of its own.
	if pending := j.record.Pending; pending != nil && !s.Done() && j.session() == nil {
		s.recovered = &pending.Text
		s.last = j.judgePending(ctx, nil)
	}
	returned = true
	return s, nil
}

func (j *judge[T]) resume(ctx context.Context, records store) error {
	err := j.own(records, j.record.Snapshot)
	if err != nil {
		return err
	}
	// The last owner may have taken a step since the record was first read.
	if j.record, err = records.load(j.record.ID); err != nil {
		return err
	}
	r := j.record
	if j.trace != nil {
		r.Settings.Trace = j.trace.Path()
	}
	if err := errors.Join(j.flushOutbox(), j.endSurvivors(), j.openEnvelopeFile(ctx), j.setChecker()); err != nil {
		return err
	}
	tree, err := worktree.Resume(j.dir(), r.Snapshot, j.snapshotOptions())
	if r.done() && errors.Is(err, worktree.ErrUnknownToken) {
		return nil // A pass has released its snapshot.
	} else if err != nil {
		return err
	}
	j.setTree(ctx, tree)
	if r.done() {
		return nil
	}
	if spent := r.InFlight; spent != nil {
		// The turn was cut off, so it cost at least what was last heard of it.
		spent.Unknown = true
		r.Usage = r.Usage.Add(*spent)
		r.InFlight = nil
	}
	return tree.Reopen()
}

// savedResult returns the result of the newest step as it was saved, or nil if the phase has none.
func (j *judge[T]) savedResult() *Result[T] {
	last := j.record.Last
	if last == nil {
		return nil
	}
	result := &Result[T]{Verdict: *last}
	if last.HasEnvelope() {
		if reading, err := j.checker.Kind.Read(fenced(string(last.Document))); err == nil {
			result.Reading = reading
			result.Envelope = reading.Value
		}
	}
	if len(last.Problems) > 0 {
		result.refusal = &envelope.Error{Kind: j.kind.Name(), Class: envelope.ErrShape, Problems: last.Problems}
	}
	if failure := last.AgentError; failure != nil {
		result.cause = &agent.Error{Cause: failure.Cause, Message: last.Message, RetryAt: failure.RetryAt}
	}
	return result
}

// reopen takes back the verdict, for a phase whose agent goes on working or is to be tried again.
// The snapshot, the budgets and the count of turns stay.
func (j *judge[T]) reopen(rows ...trace.Row) error {
	if j.tree == nil {
		return ErrEnded
	}
	newest, err := j.tree.Pinned(newestPhase)
	if err == nil && string(newest) != j.record.ID {
		return fmt.Errorf("%w: the phase %s took over", ErrEnded, newest)
	}
	j.record.Last = nil
	return errors.Join(j.tree.Reopen(), j.commit(rows...))
}
