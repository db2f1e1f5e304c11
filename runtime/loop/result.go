package loop

import (
	"context"
	"errors"
	"strings"

	"github.com/envgen/envgen/runtime/envelope"
)

// Result is a verdict together with the envelope in its Go type, in which nothing is masked.
type Result[T any] struct {
	Verdict
	// Envelope is nil if the last turn had no valid one. Unless OK is set, it is only a claim.
	Envelope *T
	// Reading has the envelope's repairs, custom fields and document.
	Reading *envelope.Reading[T]

	// cause is what ended the phase as OverBudget, AgentFailed, Canceled or NotChecked.
	cause error
	// refusal says why the last turn had no valid envelope.
	refusal *envelope.Error
}

func newResult[T any]() *Result[T] { return &Result[T]{Verdict: newVerdict()} }

// end gives the result the reason for which its phase ends.
func (r *Result[T]) end(reason Reason, message string) {
	r.Done = true
	r.OK = reason == Passed
	r.Reason = reason
	r.Message = message
}

// fail ends the phase for an error. A cause is given once: a full disk fails every row in the same words.
func (r *Result[T]) fail(reason Reason, err error) {
	switch {
	case r.cause == nil:
		r.cause = err
	case !strings.Contains(r.cause.Error(), err.Error()):
		r.cause = errors.Join(r.cause, err)
	}
	r.end(reason, r.cause.Error())
}

// withError returns the result with an error if its phase has ended without passing.
func (r *Result[T]) withError() (*Result[T], error) {
	if r.OK || !r.Done {
		return r, nil
	}
	failure := &Error{Reason: r.Reason, Message: r.Message, Err: r.cause}
	if failure.Err == nil && r.refusal != nil {
		failure.Err = r.refusal
	}
	return r, failure
}

// notBegun is the result of a phase that could not be begun or resumed.
func notBegun[T any](ctx context.Context, p *Phase, cause error) (*Result[T], error) {
	result := newResult[T]()
	result.ID = p.ID
	result.Snapshot = p.Since
	result.fail(reasonNotBegun(ctx, cause), cause)
	return result.withError()
}
