package loop

import (
	"context"
	"errors"
)

var (
	// ErrUnknownPhase reports an id that names no phase of the worktree.
	ErrUnknownPhase = errors.New("unknown phase")
	// ErrOwned reports a phase that another process, or another call in this one, is working on.
	ErrOwned = errors.New("the phase has another owner")
	// ErrExists reports a Begin with the ID of a phase that has begun already.
	ErrExists = errors.New("the phase has begun already")
	// ErrEnded reports a step on a phase that has its verdict.
	ErrEnded = errors.New("the phase has ended")
	// ErrOverBudget is the cause of a phase that ended as [OverBudget].
	ErrOverBudget = errors.New("over budget")

	errNoSession = errors.New("the phase has no session")
)

// Error is the error of a phase that did not pass.
type Error struct {
	Reason  Reason
	Message string
	// Err is the cause of OverBudget, AgentFailed, Canceled and NotChecked, such as an *agent.Error, and the
	// *envelope.Error of NoEnvelope.
	Err error
}

func (e *Error) Error() string { return "phase failed: " + e.Message }

func (e *Error) Unwrap() error { return e.Err }

// rewordedError has another text than its causes, which errors.Is and errors.As still find.
type rewordedError struct {
	message string
	causes  []error
}

func (e *rewordedError) Error() string   { return e.message }
func (e *rewordedError) Unwrap() []error { return e.causes }

// withCause returns an error in which errors.Is finds the context's error and its cause, as well as err.
func withCause(ctx context.Context, err error) error {
	return &rewordedError{context.Cause(ctx).Error(), []error{ctx.Err(), context.Cause(ctx), err}}
}

// reasonNotBegun tells a phase that was canceled before it began from one that could not begin.
func reasonNotBegun(ctx context.Context, cause error) Reason {
	if ctx.Err() != nil && errors.Is(cause, ctx.Err()) {
		return Canceled
	}
	return NotChecked
}
