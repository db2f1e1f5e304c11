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
	"fmt"
	"strings"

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
	// A new snapshot would excuse what an interrupted turn had done.
	if s.Status == working {
		if judge, err := s.resume(); err == nil {
			judge.State = phase.State{ID: s.Phase.ID}
			response, err := s.start(judge, event)
			response.Notice = "envgen: the last phase came to no verdict, so this prompt goes on with it, from the same snapshot"
			return response, err
		}
	}
	if err := s.forget(); err != nil {
		return Response{}, s.unchecked(event, err)
	}
	if !strings.Contains(event.Prompt, s.config.Marker) {
		s.Status = skipped
		return Response{}, s.save()
	}
	judge, err := s.begin(ctx)
	if err != nil {
		return Response{}, s.unchecked(event, err)
	}
	return s.start(judge, event)
}

// start opens the phase in the trace, and tells the agent how to end its turn.
func (s *session) start(judge *judge, event Event) (Response, error) {
	kind := judge.Checker.Kind
	var paragraphs []string
	for _, text := range []string{kind.SystemPrompt(), phase.DescribeBoundary(judge.Checker.Boundary), kind.Prompt()} {
		if text != "" {
			paragraphs = append(paragraphs, strings.TrimSpace(text))
		}
	}
	instructions := strings.Join(paragraphs, "\n\n")
	if err := judge.Start("", event.Prompt, event.Prompt+"\n\n"+instructions); err != nil {
		return Response{}, err
	}
	s.state = state{Status: working, Snapshot: judge.Worktree.Token(), Phase: judge.State}
	response := Response{Addition: &Addition{Event: event.Name, Text: instructions}}
	if !judge.Worktree.SeesChanges() {
		response.Notice = fmt.Sprintf("envgen: %v; diff_matches_claims, writes and protected will fail", gates.ErrNoRepository)
	}
	return response, s.save()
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
	judge, err := s.resume()
	if err != nil {
		return Response{}, s.unchecked(event, err)
	}
	text := s.newText(event)
	if len(event.BackgroundTasks) > 0 && s.Status == working {
		if _, err := judge.Checker.Kind.Read(text); errors.Is(err, envelope.ErrNoJSON) {
			return Response{Notice: "envgen: no verdict yet; the agent is waiting for its background tasks"}, nil
		}
	}
	return s.conclude(judge, judge.Turn(ctx, phase.Answer{Reply: agent.Reply{Text: text, SessionID: event.Session}}))
}

// failed records an API's error, after which the agent cannot be held back.
func (s *session) failed(ctx context.Context, event Event) (Response, error) {
	if s.Status != working {
		return Response{}, nil
	}
	judge, err := s.resume()
	if err != nil {
		return Response{}, s.unchecked(event, err)
	}
	ctx = context.WithoutCancel(ctx) // Claude Code ends this hook when it exits, which is not the cause.
	return s.conclude(judge, judge.AgentError(ctx, agent.Reply{SessionID: event.Session}, event.failure()))
}

// conclude saves the counters before it blocks, so that no correction is free.
func (s *session) conclude(judge *judge, out *phase.Outcome[envelope.Document]) (Response, error) {
	s.Phase, s.Status, s.Correction = judge.State, ended, ""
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

// begin takes a snapshot that pins today's spec.
func (s *session) begin(ctx context.Context) (*judge, error) {
	loaded, err := spec.Load(s.config.Spec)
	if err != nil {
		return nil, err
	}
	judge, err := s.judgeBy(loaded)
	if err != nil {
		return nil, err
	}
	options := s.config.Snapshots
	options.Protected = loaded.Protected
	options.Exclude = append([]string{s.trace.Path()}, options.Exclude...)
	options.Spec = gates.PinnedSpec{Path: s.config.Spec, Source: loaded.Source}
	judge.Worktree, err = gates.Begin(ctx, s.config.Dir, options)
	return judge, err
}

// resume judges by the pinned spec, whatever has become of the file.
func (s *session) resume() (*judge, error) {
	worktree, err := gates.Resume(s.config.Dir, s.Snapshot, s.config.Snapshots)
	if err != nil {
		return nil, err
	}
	pinned, _ := worktree.Spec()
	loaded, err := spec.Parse(pinned.Path, pinned.Source)
	if err != nil {
		return nil, err
	}
	judge, err := s.judgeBy(loaded)
	if err != nil {
		return nil, err
	}
	judge.Worktree = worktree
	return judge, nil
}

func (s *session) judgeBy(loaded *spec.Spec) (*judge, error) {
	kind, err := s.config.Kind(loaded)
	if err != nil {
		return nil, err
	}
	return &judge{State: s.Phase, Checker: gates.For(kind), Retries: kind.Shape().Retries, Record: s.trace.Append}, nil
}
