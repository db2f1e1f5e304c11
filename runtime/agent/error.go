package agent

import (
	"strings"
	"time"
)

// Cause says why a turn failed. The values are stable.
type Cause string

// The causes of a failed turn.
const (
	// Failed is an exit status or an error that says nothing more.
	Failed Cause = "failed"
	// NotStarted is a program that is missing or cannot be run.
	NotStarted Cause = "not_started"
	// Unauthorized is an agent that needs a login, a key or credit.
	Unauthorized Cause = "unauthorized"
	// RateLimited is a rate or usage limit.
	RateLimited Cause = "rate_limited"
	// Unavailable is a model API that is overloaded or out of reach.
	Unavailable Cause = "unavailable"
	// TimedOut is a turn that ran past its context's deadline.
	TimedOut Cause = "timed_out"
	// CutShort is a turn that stopped at a limit on tokens, steps or spending.
	CutShort Cause = "cut_short"
	// BadOutput is output that is too large, breaks the agent's protocol or comes from another session.
	BadOutput Cause = "bad_output"
)

// Error is a failure of the agent itself, which no correction can mend.
type Error struct {
	// Agent is the adapter's name.
	Agent   string
	Cause   Cause
	Message string
	// RetryAt is when the agent said that its limit ends. It is zero if the agent did not say.
	RetryAt time.Time
	// Err is the underlying error, if any, such as an *exec.ExitError.
	Err error
}

// Retryable reports whether sending the same turn again, not before RetryAt, may work.
func (e *Error) Retryable() bool {
	return e.Cause == RateLimited || e.Cause == Unavailable || e.Cause == TimedOut
}

func (e *Error) Error() string {
	var parts []string
	if e.Agent != "" {
		parts = append(parts, e.Agent)
	}
	if e.Cause != "" {
		parts = append(parts, strings.ReplaceAll(string(e.Cause), "_", " "))
	}
	if e.Err != nil {
		parts = append(parts, e.Err.Error())
	}
	if e.Message != "" {
		parts = append(parts, e.Message)
	}
	text := strings.Join(parts, ": ")
	if !e.RetryAt.IsZero() {
		text += " (try again at " + e.RetryAt.Format(time.RFC3339) + ")"
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }
