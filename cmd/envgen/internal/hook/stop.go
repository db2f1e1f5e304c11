package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
)

var (
	errNoSnapshot = errors.New("no snapshot was taken for this turn: the hook did not run, or failed, when the prompt was submitted")
	errMoved      = errors.New("the agent stopped in another worktree")
)

// stopped has the turn judged.
func (s *session) stopped(ctx context.Context) (Response, error) {
	failed := s.event.Name == stopFailure || s.event.Name == afterAgent && s.event.Replies == noResponse
	if failed {
		ctx = context.WithoutCancel(ctx) // Claude Code ends this hook when it exits, which is not the cause.
	}
	keptGoing := s.takeUpEarlier(ctx) || s.event.Continued
	p := s.Current
	switch {
	case s.Unwatched, failed && (p == nil || p.Ended && !keptGoing):
		return Response{}, nil
	case p == nil, p.Ended && !keptGoing && !p.Waiting:
		return Response{}, s.unchecked(ctx, errNoSnapshot)
	}
	j, err := s.resume(ctx, p)
	if err != nil {
		return Response{}, s.unchecked(ctx, err)
	}
	defer j.Close()
	if j.State.Done() {
		if err := j.Wake("The agent went on after the verdict."); err != nil {
			return Response{}, s.unchecked(ctx, err)
		}
	}
	p.Ended, p.Waiting, p.Correction = false, len(s.event.BackgroundTasks) > 0, ""

	reply := agent.Reply{Text: s.event.Reply, SessionID: s.event.Session}
	if failed {
		return s.answer(ctx, j, j.AgentError(ctx, agent.Reply{SessionID: s.event.Session}, s.event.failure()))
	}
	if s.event.Name == afterAgent {
		reply.Text, p.Judged = geminiReply(s.event.Replies, p.Judged), s.event.Replies
	}
	if top, moved := otherWorktree(s.config, p.place, s.event.Cwd); moved {
		cause := fmt.Errorf("%w (%s) than the one in which the turn began (%s); from the next prompt on it is checked there", errMoved, top, p.Top)
		return s.answer(ctx, j, j.Abort(ctx, phase.NotChecked, cause))
	}
	if out := j.Uphold(ctx, p.Standing, reply.Text); out != nil {
		p.Ended = true
		return Response{Notice: verdictNotice(p, out)}, nil
	}
	if p.Waiting && s.awaitsTasks(ctx, j, reply.Text) {
		return Response{Notice: notice("no verdict yet; the agent is waiting for its background tasks")}, nil
	}
	return s.answer(ctx, j, j.Turn(ctx, reply))
}

// takeUpEarlier finds out whether Gemini CLI's latest prompt was another hook's block. If it was, the
// phase that it began is dismissed, and the one before goes on.
func (s *session) takeUpEarlier(ctx context.Context) bool {
	earlier, first := s.Earlier, digest(s.event.Prompt)
	if s.Earlier = nil; earlier == nil {
		return false
	}
	// Gemini CLI forgets stop_hook_active at the next tool call, but not the prompt that began the turn.
	if !s.event.Continued && (first != earlier.Prompt || first == s.Prompt) {
		s.release(earlier)
		return false
	}
	if mistaken := s.Current; mistaken != nil {
		if j, err := s.resume(ctx, mistaken); err == nil { // Otherwise it has no end, which reads as failed.
			j.Dismiss("the prompt was another hook's block, so the phase " + earlier.ID + " went on")
			j.Close()
		}
		s.release(mistaken)
	}
	s.Current, s.Unwatched, s.Prompt = earlier, false, earlier.Prompt
	return true
}

// awaitsTasks reports whether a stop is only a pause until background tasks end. An interactive turn
// that changed nothing is no pause, since a server may run in the background for the whole session.
func (s *session) awaitsTasks(ctx context.Context, j *judge, reply string) bool {
	if _, err := j.Checker.Kind.Read(reply); !errors.Is(err, envelope.ErrNoJSON) {
		return false
	}
	if !s.config.Interactive {
		return true
	}
	changed, err := j.Worktree.Changed(ctx)
	return err != nil || len(changed) > 0
}

// sharedWorktree ends an interactive correction, since git cannot tell a person's edit from the agent's.
const sharedWorktree = "\nA person works in this worktree too. If a change named here is not yours, leave it as it is and say so."

// answer turns an outcome into what the agent and the person are told.
func (s *session) answer(ctx context.Context, j *judge, out *outcome) (Response, error) {
	p := s.Current
	reverted := slices.DeleteFunc(slices.Clone(out.Boundary), func(v gates.Violation) bool { return !v.Reverted })
	p.Reverted = append(p.Reverted, reverted...)
	if out.Reason == "" {
		correction := out.Correction
		if s.config.Interactive && out.Refusal == nil {
			correction += sharedWorktree
		}
		p.Standing, p.Correction = nil, strings.TrimSpace(out.Correction)
		return Response{Decision: "block", Reason: correction, Notice: revertNotice(p, reverted)}, nil
	}

	p.Ended, p.Standing = true, j.Standing(ctx)
	if s.event.Name == stopFailure || out.Reason == phase.Canceled {
		// Claude Code ignores what a hook prints after an API's error, and so does an agent that has ended the hook.
		s.Untold = revertNotice(p, p.Reverted)
	}
	expected := errors.Is(out.Err, errMoved) || errors.Is(out.Err, gates.ErrCannotRun)
	if out.Reason == phase.Canceled || out.Reason == phase.NotChecked && !expected {
		return Response{Notice: revertNotice(p, p.Reverted)}, out.Err
	}
	return Response{Notice: verdictNotice(p, out)}, nil
}

// unchecked records a turn that cannot be judged, lest an earlier success pass for its verdict.
func (s *session) unchecked(ctx context.Context, cause error) error {
	options, err := s.options(s.here)
	if err != nil {
		return errors.Join(cause, err)
	}
	options.Settings.Name = "hook"
	return phase.CouldNotBegin(ctx, options, cause)
}
