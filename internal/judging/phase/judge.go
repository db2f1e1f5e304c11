package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// The reasons for which a phase ends. Package loop documents them.
const (
	Passed           = "passed"
	ReportedFailure  = "reported_failure"
	NoEnvelope       = "no_envelope"
	GatesFailed      = "gates_failed"
	BoundaryViolated = "boundary_violated"
	OverBudget       = "over_budget"
	AgentFailed      = "agent_error"
	Canceled         = "canceled"
	NotChecked       = "not_checked"
	// Idle is neither a pass nor a failure. Only a phase with Settings.MayIdle ends so.
	Idle = "idle"
)

// Judge is an open phase. Its fields are for reading. It is not safe for concurrent use.
type Judge[T any] struct {
	State   *State
	Checker *gates.Checker[T]
	// Worktree is nil for a phase that has passed and released its snapshot.
	Worktree *gates.Phase

	kind    *shape.Kind
	dir     string
	file    *envelopeFile
	mask    mask
	trace   *trace.Writer
	observe func(trace.Row)
	// store is empty for a check, which saves nothing.
	store store
	lock  *flock.Flock
}

func newJudge[T any](o *Options[T], state *State) *Judge[T] {
	j := &Judge[T]{State: state, dir: o.Dir, trace: o.Trace, observe: o.Observe}
	j.mask = newMask(o.Secrets, environ.Seal(os.Environ(), slices.Concat(state.Settings.SecretEnv, o.Settings.SecretEnv)))
	if o.Kind != nil {
		j.kind = o.Kind.Shape()
		state.Kind = cmp.Or(state.Kind, j.kind.Name)
	}
	if o.Trace != nil {
		state.Trace = o.Trace.Path()
	}
	return j
}

// Close gives up the phase, which stays as it is for a later Resume.
func (j *Judge[T]) Close() {
	if j.lock != nil {
		_ = j.lock.Close() // The lock goes with the process at the latest.
	}
}

// Mute stops the calls of Options.Observe, for a caller whose observer has panicked.
func (j *Judge[T]) Mute() { j.observe = nil }

// Next returns what the agent is to be sent now: the first prompt, or the newest correction.
func (j *Judge[T]) Next() string {
	if len(j.State.Sent) == 0 {
		return ""
	}
	return j.State.Sent[len(j.State.Sent)-1]
}

// Turn judges a turn that the agent finished. The phase must not be done.
func (j *Judge[T]) Turn(ctx context.Context, reply agent.Reply) *Outcome[T] {
	usage := j.count(reply)
	j.warnOfUncountedSpending(usage)
	j.State.Pending = &answer{Text: reply.Text}
	if j.file != nil {
		j.State.Pending.readFile(j.file)
	}
	if err := j.commit(trace.Row{Type: trace.Reply, Turn: j.State.Turns, Text: reply.Text, Session: reply.SessionID, Usage: usage}); err != nil {
		return j.Abort(ctx, NotChecked, err)
	}
	return j.JudgePending(ctx)
}

// AgentError ends the phase for a turn that the agent did not finish. It spends no correction.
func (j *Judge[T]) AgentError(ctx context.Context, reply agent.Reply, err error) *Outcome[T] {
	reason := AgentFailed
	if reply.Usage == (agent.Usage{Unknown: reply.Usage.Unknown}) {
		// The session did not say what the turn cost, so it cost at least what was last heard of it.
		reply.Usage = agent.Usage(*cmp.Or(j.State.InFlight, new(trace.Usage)))
		reply.Usage.Unknown = true
	}
	row := trace.Row{Type: trace.AgentError, Message: err.Error(), Session: reply.SessionID, Usage: j.count(reply)}
	if failure, ok := errors.AsType[*agent.Error](err); ok {
		row.Reason = string(failure.Cause)
	} else if errors.Is(err, ErrOverBudget) {
		row.Reason, reason = OverBudget, OverBudget
	} else if ctx.Err() != nil {
		row.Reason, row.Message = Canceled, context.Cause(ctx).Error()
	}
	if row.Turn = j.State.Turns; j.store != "" {
		if unrecorded := j.commit(row); unrecorded != nil {
			reason, err = NotChecked, errors.Join(err, unrecorded)
		}
	}
	return j.Abort(ctx, reason, err)
}

func (j *Judge[T]) count(reply agent.Reply) trace.Usage {
	j.State.Turns++
	j.State.Session = cmp.Or(reply.SessionID, j.State.Session)
	j.State.Usage, j.State.InFlight = j.State.Usage.Add(trace.Usage(reply.Usage)), nil
	return trace.Usage(reply.Usage)
}

// Abort ends the phase without a turn to judge, and enforces the boundary.
func (j *Judge[T]) Abort(ctx context.Context, reason string, cause error) *Outcome[T] {
	return j.abort(ctx, new(Outcome[T]), reason, cause)
}

func (j *Judge[T]) abort(ctx context.Context, out *Outcome[T], reason string, err error) *Outcome[T] {
	if ctx.Err() != nil {
		reason, err = Canceled, withCause(ctx, err)
	}
	out.Correction = ""
	out.fail(reason, err)
	if err := j.settle(ctx, out); err != nil {
		out.fail(NotChecked, err)
	}
	if len(out.Boundary) > 0 {
		// The reply was about work that has now been reverted, so it cannot be judged later.
		j.State.Pending = nil
	}
	return j.conclude(out)
}

// Interrupt ends the phase as canceled and reverts nothing, since a person may have worked since.
func (j *Judge[T]) Interrupt(why string) *Outcome[T] {
	out := new(Outcome[T])
	out.fail(Canceled, errors.New(why))
	j.State.Pending = nil
	return j.conclude(out)
}

// Reopen takes back the verdict, for a phase whose agent goes on working or is to be tried again.
// The snapshot, the budgets and the count of turns stay.
func (j *Judge[T]) Reopen() error {
	if j.Worktree == nil {
		return ErrEnded
	}
	if newest := Newest(j.Worktree); newest != nil && newest.ID != j.State.ID {
		return fmt.Errorf("%w: the phase %s took over", ErrEnded, newest.ID)
	}
	j.State.Last = nil
	return errors.Join(j.Worktree.Reopen(), j.commit())
}

// ErrOverBudget is the cause of a phase that ended as OverBudget.
var ErrOverBudget = errors.New("over budget")

// Deadline is when the phase's time runs out. It is zero if the budget sets no time.
func (j *Judge[T]) Deadline() time.Time {
	if limit := j.State.Settings.Budget.Time; limit > 0 {
		return j.State.Began.Add(limit)
	}
	return time.Time{}
}

// Overspent returns an error that wraps ErrOverBudget once any budget is used up.
func (j *Judge[T]) Overspent() error {
	budget, usage := j.State.Settings.Budget, j.State.Usage
	if j.State.InFlight != nil {
		usage = usage.Add(*j.State.InFlight)
	}
	switch tokens := usage.InputTokens + usage.OutputTokens; {
	case budget.Tokens > 0 && tokens >= budget.Tokens:
		return fmt.Errorf("%w: the phase used %d tokens, and may use %d", ErrOverBudget, tokens, budget.Tokens)
	case budget.CostUSD > 0 && usage.CostUSD >= budget.CostUSD:
		return fmt.Errorf("%w: the phase cost $%.4g, and may cost $%.4g", ErrOverBudget, usage.CostUSD, budget.CostUSD)
	case budget.Time > 0 && !time.Now().Before(j.Deadline()):
		return fmt.Errorf("%w: the phase has had its %s", ErrOverBudget, budget.Time)
	}
	return nil
}

// warnOfUncountedSpending says once that a cap has nothing to go by.
func (j *Judge[T]) warnOfUncountedSpending(turn trace.Usage) {
	budget := j.State.Settings.Budget
	warning := gates.Warning{Path: ".", Note: "the agent did not report all that it spent, so the budget may have been passed unseen"}
	uncounted := budget.Tokens > 0 && (turn.Unknown || turn.InputTokens+turn.OutputTokens == 0) || budget.CostUSD > 0 && (turn.Unknown || turn.CostUSD == 0)
	if uncounted && !slices.Contains(j.State.Warnings, warning) {
		j.State.Warnings = append(j.State.Warnings, warning)
	}
}

// withCause returns an error in which errors.Is finds the context's error and its cause, as well as err.
func withCause(ctx context.Context, err error) error {
	return &canceledError{context.Cause(ctx).Error(), []error{ctx.Err(), context.Cause(ctx), err}}
}

type canceledError struct {
	message string
	causes  []error
}

func (e *canceledError) Error() string   { return e.message }
func (e *canceledError) Unwrap() []error { return e.causes }
