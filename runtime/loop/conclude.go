package loop

import (
	"cmp"
	"context"
	"errors"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/trace"
)

// abort ends the phase without a turn to judge, and enforces the boundary.
func (j *judge[T]) abort(ctx context.Context, reason Reason, cause error) *Result[T] {
	return j.newTurn(nil).abort(ctx, reason, cause)
}

// agentFailed ends the phase for a turn that the agent did not finish. It spends no correction.
func (j *judge[T]) agentFailed(ctx context.Context, reply agent.Reply, err error) *Result[T] {
	r := j.record
	if reply.Usage == (agent.Usage{Unknown: reply.Usage.Unknown}) {
		// The session did not say what the turn cost, so it cost at least what was last heard of it.
		reply.Usage = *cmp.Or(r.InFlight, new(agent.Usage))
		reply.Usage.Unknown = true
	}
	r.countTurn(reply)
	reason := AgentFailed
	row := trace.Row{Type: trace.AgentError, Turn: r.Turns, Message: j.mask.Text(err.Error()), Session: reply.SessionID, Usage: reply.Usage}
	failure, isAgents := errors.AsType[*agent.Error](err)
	switch {
	case isAgents:
		row.Reason = string(failure.Cause)
	case errors.Is(err, ErrOverBudget):
		reason = OverBudget
		row.Reason = string(OverBudget)
	case ctx.Err() != nil:
		row.Reason = string(Canceled)
		row.Message = context.Cause(ctx).Error()
	}
	if unrecorded := j.commit(row); unrecorded != nil {
		return j.abort(ctx, NotChecked, errors.Join(err, unrecorded))
	}
	return j.abort(ctx, reason, err)
}

func (t *turn[T]) abort(ctx context.Context, reason Reason, cause error) *Result[T] {
	if ctx.Err() != nil {
		reason = Canceled
		cause = withCause(ctx, cause)
	}
	result := t.result
	result.Correction = ""
	result.fail(reason, maskedError(t.mask, cause))
	// Gates that were cut short may have written since the scan.
	t.forgetScan()
	defer t.forgetScan()
	if err := t.enforceBoundary(ctx); err != nil {
		result.fail(NotChecked, err)
	}
	if len(result.Boundary) > 0 {
		// The reply was about work that has now been reverted, so it cannot be judged later.
		t.record.Pending = nil
	}
	return t.conclude(ctx)
}

// conclude saves what came of the step. A success that cannot be recorded is none.
func (t *turn[T]) conclude(ctx context.Context) *Result[T] {
	result := t.result
	earlier := t.record.carryWarnings(&result.Verdict)
	t.record.Standing = nil
	t.carryReverts()
	if !result.Done {
		err := t.save(t.correctionRow)
		if err == nil {
			return result
		}
		result.Correction = ""
		result.fail(NotChecked, err)
	}
	t.settleOpenWork(ctx)
	t.finish(earlier)
	return result
}

// finish records the verdict of a phase that has ended, and lets go of its snapshot.
func (t *turn[T]) finish(earlier []gates.Warning) {
	result := t.result
	result.Message += result.WarningsNote()
	if err := t.saveEnd(earlier); err != nil {
		result.fail(NotChecked, err)
		_ = t.saveEnd(nil) // The record must not keep the success, even if the trace cannot be told.
	}
	switch {
	case t.store == nil:
	case result.OK && !t.record.Settings.KeepSnapshot:
		_ = t.tree.Release() // One that stays expires by itself, and the verdict holds.
	default:
		_ = t.tree.End() // At worst, other phases reckon with this one for a while longer.
	}
}

func (t *turn[T]) saveEnd(earlier []gates.Warning) error {
	result := t.result
	result.AgentError = nil
	if failure, ok := errors.AsType[*agent.Error](result.cause); ok && result.Reason == AgentFailed {
		result.AgentError = &AgentError{Cause: failure.Cause, Retryable: failure.Retryable(), RetryAt: failure.RetryAt}
	}
	t.record.describe(&result.Verdict)
	rows := append(warningRows(earlier), endRow(&result.Verdict))
	return t.save(t.ofTurn(rows...))
}

// save makes the result the record's newest, and writes the rows.
func (t *turn[T]) save(rows []trace.Row) error {
	t.record.describe(&t.result.Verdict)
	saved := t.result.Verdict // The caller may change the result that it is handed.
	t.record.Last = &saved
	return t.commit(rows...)
}
