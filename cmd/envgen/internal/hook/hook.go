// Package hook runs the correction loop from inside an agent, as the hook of Claude Code, Codex or
// Gemini CLI. Each event is a process of its own: a person's prompt begins a phase, a tool call is
// logged, and a stop is judged and, if need be, blocked with a correction. Package loop does all the
// judging. This package only works out which of its steps an event stands for.
//
// Agents carry on when a hook fails, so the verdict is the trace's, where a phase is failed until
// it has passed.
package hook

import (
	"context"
	"errors"
	"slices"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/worktree/activity"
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
	// GateEnv and SecretEnv are those of loop.Phase.
	GateEnv, SecretEnv []string
	Snapshots          gates.Options
}

// Handle answers one event.
func Handle(ctx context.Context, config Config, event Event) (Response, error) {
	var handle func(*session, context.Context) (Response, error)
	switch {
	case event.IsOfTool():
		return Response{}, logTool(config, event)
	case event.Subagent != "", slices.Contains(harmlessEvents, event.Name):
		return Response{}, nil
	case event.isPrompt():
		handle = (*session).prompted
	case event.isStop():
		handle = (*session).stopped
	default:
		handle = (*session).unknownEvent
	}
	s, err := openSession(config, event)
	if err != nil {
		return Response{}, err
	}
	defer s.lock.Release()
	response, err := handle(s, ctx)
	err = errors.Join(err, s.save())
	if err != nil && response.Notice != "" {
		// Agents show only a failed hook's stderr.
		err = errors.Join(err, errors.New(response.Notice))
	}
	return response, err
}

// logTool takes no lock and reads no spec, so that a tool call does not wait for it.
func logTool(config Config, event Event) error {
	events := event.activities()
	if len(events) == 0 {
		return nil
	}
	at, home, err := locate(config, event.Cwd)
	if err != nil {
		return err
	}
	for i := range events {
		events[i].Checkout = at.Top
	}
	return addAll(activity.LogOf(home, event.Session), events)
}

func addAll(log activity.Log, events []activity.Event) error {
	for _, event := range events {
		if err := log.Add(event); err != nil {
			return err
		}
	}
	return nil
}
