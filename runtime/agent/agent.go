// Package agent drives a coding agent turn by turn on one continuing session.
//
// A [Session] is all that the correction loop needs. [New] makes one for any command, for Claude
// Code, Codex, Gemini CLI and droid, and for agents that speak the Agent Client Protocol. [Script]
// makes one for tests. A turn's [Control] shows what the agent does as it happens, and limits it.
package agent

import "context"

// Session is a conversation with an agent. Each turn goes on from the one before.
//
// Send returns the agent's final text for the turn. If the agent itself fails, the error is an
// [*Error]; if ctx ends, the error wraps the context's. Beside an error the Reply has no text, but
// keeps the session id and usage where they are known, so that the session can be resumed.
type Session interface {
	Send(ctx context.Context, turn Turn) (Reply, error)
}

// SessionFunc makes a Session of a function.
type SessionFunc func(ctx context.Context, turn Turn) (Reply, error)

// Send calls f.
func (f SessionFunc) Send(ctx context.Context, turn Turn) (Reply, error) { return f(ctx, turn) }

// Turn is one message to the agent.
type Turn struct {
	Prompt string
	// System adds to the agent's system prompt. Where the agent has no way to take that, it goes
	// ahead of the prompt.
	System string
	// Dir is the worktree. Empty means the current directory.
	Dir string
	// Number counts the turns of a phase from 1.
	Number int
	// Schema, if set, is a JSON Schema for the agent's structured output, in the dialect that
	// [Dialect] names. Sessions that have no structured output ignore it.
	Schema string
	// Control, if set, watches and limits the turn. A Session of your own may ignore it.
	Control *Control
}

// Reply is how the agent ended a turn.
type Reply struct {
	Text string
	// SessionID resumes the session when given as Options.SessionID.
	SessionID string
	Usage     Usage
}

// Usage is what a turn cost. CostUSD is zero for an agent that counts only tokens.
type Usage struct {
	// InputTokens includes CachedInputTokens.
	InputTokens       int64   `json:"input_tokens,omitempty"`
	CachedInputTokens int64   `json:"cached_input_tokens,omitempty"`
	OutputTokens      int64   `json:"output_tokens,omitempty"`
	CostUSD           float64 `json:"cost_usd,omitempty"`
	// Unknown is set if the agent did not report all that it used. The figures are then a lower bound.
	Unknown bool `json:"unknown,omitempty"`
}

// Add returns the sum of u and other.
func (u Usage) Add(other Usage) Usage {
	return Usage{
		InputTokens:       u.InputTokens + other.InputTokens,
		CachedInputTokens: u.CachedInputTokens + other.CachedInputTokens,
		OutputTokens:      u.OutputTokens + other.OutputTokens,
		CostUSD:           u.CostUSD + other.CostUSD,
		Unknown:           u.Unknown || other.Unknown,
	}
}

// Dialect names the JSON Schema dialect that a session wants in Turn.Schema, or is empty if the
// session has no structured output. A session says so with a method Dialect() string.
func Dialect(session Session) string {
	if structured, ok := session.(interface{ Dialect() string }); ok {
		return structured.Dialect()
	}
	return ""
}
