// Package hook runs the correction loop from inside an agent, as the hook of Claude Code, Codex or
// Gemini CLI. Each event is a process of its own: a prompt begins a phase, and a stop is judged
// and, if need be, blocked with a correction.
//
// Agents carry on when a hook fails, so the verdict is the trace's, where a phase is failed until
// it has passed.
package hook

import (
	"context"
	"errors"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/contract"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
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
	Marker    string
	Snapshots gates.Options
}

// Handle answers one event.
func Handle(ctx context.Context, config Config, event Event) (Response, error) {
	var handle func(*session, context.Context, Event) (Response, error)
	switch {
	case event.Subagent != "":
		return Response{}, nil
	case event.isPrompt():
		handle = (*session).prompted
	case event.Name == stop, event.Name == afterAgent:
		handle = (*session).stopped
	case event.Name == stopFailure:
		handle = (*session).failed
	default:
		return Response{}, nil
	}
	s, err := locate(config, event)
	if err != nil {
		return Response{}, err
	}
	unlock, err := s.open()
	if err != nil {
		return Response{}, err
	}
	defer unlock()
	return handle(s, ctx, event)
}

func (s *session) prompted(ctx context.Context, event Event) (Response, error) {
	if s.Status == working && s.Correction != "" && strings.Contains(event.Prompt, s.Correction) {
		return Response{}, nil // Gemini CLI submits a correction as a prompt.
	}
	if err := s.forget(); err != nil {
		return Response{}, s.unchecked(event, err)
	}
	if !strings.Contains(event.Prompt, s.config.Marker) {
		s.Status = skipped
		return Response{}, s.save()
	}
	judge, err := s.begin(ctx, event)
	if err != nil {
		return Response{}, err
	}
	return s.start(judge, event)
}

// start tells the agent how to end its turn.
func (s *session) start(judge *judge, event Event) (Response, error) {
	defer judge.Close()
	told := judge.Instructions()
	instructions := strings.TrimSpace(judge.Checker.Kind.SystemPrompt() + "\n" + strings.TrimSpace(told.Boundary+"\n\n"+told.Envelope))
	s.state = state{Status: working, Snapshot: judge.Worktree.Token(), Phase: judge.State.ID}
	return Response{Addition: &Addition{Event: event.Name, Text: instructions}}, s.save()
}

func (s *session) stopped(ctx context.Context, event Event) (Response, error) {
	switch {
	case s.Status == skipped:
		return Response{}, nil
	// If another hook has kept the agent going, the verdict is about work that has changed since.
	case s.Status == working, s.Status == ended && event.Continued:
	default:
		return Response{}, s.unchecked(event, errors.New("no snapshot was taken for this turn: the hook did not run, or failed, when the prompt was submitted"))
	}
	judge, err := s.resume(ctx)
	if err != nil {
		return Response{}, s.unchecked(event, err)
	}
	defer judge.Close()
	text := s.newText(event)
	if len(event.BackgroundTasks) > 0 && s.Status == working {
		if _, err := judge.Checker.Kind.Read(text); errors.Is(err, envelope.ErrNoJSON) {
			return Response{Notice: "envgen: no verdict yet; the agent is waiting for its background tasks"}, nil
		}
	}
	return s.conclude(judge, judge.Turn(ctx, agent.Reply{Text: text, SessionID: event.Session}))
}

// failed records an API's error, after which the agent cannot be held back.
func (s *session) failed(ctx context.Context, event Event) (Response, error) {
	if s.Status != working {
		return Response{}, nil
	}
	judge, err := s.resume(ctx)
	if err != nil {
		return Response{}, s.unchecked(event, err)
	}
	defer judge.Close()
	ctx = context.WithoutCancel(ctx) // Claude Code ends this hook when it exits, which is not the cause.
	return s.conclude(judge, judge.AgentError(ctx, agent.Reply{SessionID: event.Session}, event.failure()))
}

// conclude saves the counters before it blocks, so that no correction is free.
func (s *session) conclude(judge *judge, out *phase.Outcome[envelope.Document]) (Response, error) {
	s.Phase, s.Status, s.Correction = judge.State.ID, ended, ""
	switch out.Reason {
	case "":
		s.Status, s.Correction = working, strings.TrimSpace(out.Correction)
	case phase.AgentFailed, phase.Canceled:
		s.Status = working
	}
	if err := s.save(); err != nil {
		return Response{}, errors.Join(out.Err, err)
	}
	switch out.Reason {
	case "":
		return Response{Decision: "block", Reason: out.Correction}, nil
	case phase.Passed:
		return Response{Notice: "envgen: passed: " + out.Message}, nil
	case phase.NotChecked, phase.Canceled:
		return Response{}, out.Err
	}
	return Response{Notice: terminal.Line("envgen: FAILED: " + out.Message + "; see envgen report " + Quote(s.trace.Path()))}, nil
}

// unchecked records a turn that cannot be judged, lest an earlier success pass for its verdict.
func (s *session) unchecked(event Event, cause error) error {
	id := phase.NewID()
	return errors.Join(cause, s.trace.Append(
		trace.Row{Type: trace.PhaseStart, Phase: id, Name: "hook", Dir: s.config.Dir, Request: event.Prompt},
		trace.Row{Type: trace.PhaseEnd, Phase: id, Session: event.Session, Reason: phase.NotChecked, Message: cause.Error()},
	))
}

type judge = phase.Judge[envelope.Document]

func (s *session) options() phase.Options[envelope.Document] {
	return phase.Options[envelope.Document]{Dir: s.config.Dir, Snapshots: s.config.Snapshots, Trace: s.trace}
}

// begin takes a snapshot that pins today's spec.
func (s *session) begin(ctx context.Context, event Event) (*judge, error) {
	options := s.options()
	options.Settings = phase.Settings{Request: event.Prompt, KeepSnapshot: true}
	loaded, err := contract.Choice{Spec: s.config.Spec}.Load(&options.Snapshots)
	if err == nil {
		options.Kind, err = s.config.Kind(loaded)
	}
	if err != nil {
		return nil, phase.CouldNotBegin(ctx, options, err)
	}
	return phase.Begin(ctx, options)
}

// resume judges by the pinned spec, whatever has become of the file.
func (s *session) resume(ctx context.Context) (*judge, error) {
	options := s.options()
	worktree, err := gates.Resume(s.config.Dir, s.Snapshot, s.config.Snapshots)
	if err != nil {
		return nil, err
	}
	loaded, err := contract.Choice{Spec: s.config.Spec}.PinnedSpec(worktree)
	if err != nil {
		return nil, err
	}
	options.ID = s.Phase
	if options.Kind, err = s.config.Kind(loaded); err != nil {
		return nil, err
	}
	judge, err := phase.Resume(ctx, options)
	if err == nil && judge.State.Done() {
		err = judge.Reopen()
	}
	return judge, err
}
