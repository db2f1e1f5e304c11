// Package hook runs the correction loop from inside an agent, as the hook of Claude Code, Codex or
// Gemini CLI. Each event is a process of its own: a person's prompt begins a phase, and a stop is
// judged and, if need be, blocked with a correction. Package phase does all the judging. This
// package only works out which of its steps an event stands for.
//
// Agents carry on when a hook fails, so the verdict is the trace's, where a phase is failed until
// it has passed.
package hook

import (
	"context"
	"errors"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// Config is the same for all of a session's events. Spec, Dir and Trace, if relative, start at the
// top of the checkout that the agent is in.
type Config struct {
	// ID tells apart the hooks of one session.
	ID   string
	Spec string
	// Kind chooses the kind to judge by.
	Kind func(*spec.Spec) (*envelope.AnyKind, error)
	// Dir is the worktree. It defaults to the whole checkout.
	Dir string
	// Trace defaults to a file in the worktree's state folder.
	Trace string
	// Marker, if set, is text without which a prompt begins no phase.
	Marker string
	// Interactive reverts nothing, and lets a turn that changed nothing end without an envelope.
	Interactive bool
	Snapshots   gates.Options
}

// Handle answers one event.
func Handle(ctx context.Context, config Config, event Event) (Response, error) {
	var handle func(*session, context.Context) (Response, error)
	switch {
	case event.Subagent != "":
		return Response{}, nil
	case event.Name == promptSubmit, event.Name == beforeAgent:
		handle = (*session).prompted
	case event.Name == stop, event.Name == afterAgent, event.Name == stopFailure:
		handle = (*session).stopped
	default:
		return Response{}, nil
	}
	s, unlock, err := openSession(config, event)
	if err != nil {
		return Response{}, err
	}
	defer unlock()
	response, err := handle(s, ctx)
	if err = errors.Join(err, s.save()); err != nil && response.Notice != "" {
		// Agents show only a failed hook's stderr.
		err = errors.Join(err, errors.New(response.Notice))
	}
	return response, err
}
