package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

var (
	errNoSnapshot = errors.New("no snapshot was taken for this turn: the hook did not run, or failed, when the prompt was submitted")
	errMoved      = errors.New("the agent stopped in another worktree")
	errNoMessage  = errors.New("the host did not pass on the agent's final message")
)

// wentOn is what the trace says woke an agent that had no prompt.
const wentOn = "The agent went on after the verdict."

// stopped has the turn judged.
func (s *session) stopped(ctx context.Context) (Response, error) {
	failed := s.event.isFailure()
	if failed {
		ctx = context.WithoutCancel(ctx) // Claude Code ends this hook when it exits, which is not the cause.
	}
	if err := s.log.Add(s.event.stopActivity()); err != nil {
		return Response{}, err
	}
	keptGoing := s.takeUpEarlier(ctx) || s.event.Continued
	p := s.Current
	// A stop can come with no prompt before it, as after a person's own !command.
	unprompted := s.hasEnded(p) && !keptGoing && !p.Waiting
	switch {
	case s.Unwatched:
		return Response{}, nil
	case unprompted && s.hasWitness(p):
		if !s.workedUnjudged() {
			return Response{}, nil
		}
	case failed && (p == nil || unprompted), p == nil && s.Accepted && !s.workedUnjudged():
		return Response{}, nil
	case p == nil, unprompted:
		return Response{}, s.unchecked(ctx, errNoSnapshot)
	}
	s.endBrokenOffTurns(ctx, p.Place)
	s.othersAtWork = s.othersRunningWork(ctx, p.Place)
	phase, err := s.resume(ctx, p)
	if err != nil {
		return Response{}, s.unchecked(ctx, err)
	}
	defer phase.Close()
	if err := phase.Wake(wentOn); err != nil {
		return Response{}, s.unchecked(ctx, err)
	}
	p.Waiting = s.event.isWaiting()
	p.Correction = ""
	return s.answer(s.judge(ctx, phase))
}

// judge takes the step that the stop stands for. The result is nil if the agent only pauses.
func (s *session) judge(ctx context.Context, phase *steps) (*loop.Result[envelope.Document], error) {
	p := s.Current
	notChecked := func(cause error) (*loop.Result[envelope.Document], error) {
		return phase.Abort(ctx, &loop.Error{Reason: loop.NotChecked, Err: cause})
	}
	reply := agent.Reply{SessionID: s.event.Session}
	switch {
	case s.event.isFailure():
		return phase.Abort(ctx, s.event.failure())
	case s.event.Name == afterAgent:
		reply.Text = geminiReply(s.event.Replies, p.Judged)
		p.Judged = digestSaid(s.event.Replies)
	case s.event.Reply == nil:
		return notChecked(errNoMessage)
	default:
		reply.Text = *s.event.Reply
	}
	if top, moved := otherWorktree(s.config, p.Place, s.event.Cwd); moved {
		return notChecked(fmt.Errorf("%w (%s) than the one in which the turn began (%s); from the next prompt on it is checked there",
			errMoved, top, p.Place.Top))
	}
	return phase.Stop(ctx, reply, loop.Stopping{Waiting: p.Waiting, UsedNoTool: s.hasWitness(p) && !s.workedUnjudged()})
}

// takeUpEarlier finds out whether Gemini CLI's latest prompt was another hook's block. If it was, the
// phase that it began is dismissed, and the one before goes on.
func (s *session) takeUpEarlier(ctx context.Context) bool {
	earlier := s.Earlier
	if earlier == nil {
		return false
	}
	s.Earlier = nil
	// Gemini CLI forgets stop_hook_active at the next tool call, but not the prompt that began the turn.
	first := promptDigest(s.event.Prompt)
	if !s.event.Continued && (first != earlier.Prompt || first == s.Prompt) {
		s.release(earlier)
		return false
	}
	if mistaken := s.Current; mistaken != nil {
		if phase, err := s.resume(ctx, mistaken); err == nil { // Otherwise it has no end, which reads as failed.
			phase.Dismiss("the prompt was another hook's block, so the phase " + earlier.ID + " went on")
			phase.Close()
		}
		s.release(mistaken)
	}
	s.Current = earlier
	s.Unwatched = false
	s.Prompt = earlier.Prompt
	return true
}

// answer turns a step's result into what the agent and the person are told.
func (s *session) answer(result *loop.Result[envelope.Document], failure error) (Response, error) {
	p := s.Current
	switch {
	case result == nil:
		return Response{Notice: notice("no verdict yet; the agent is waiting to be woken")}, failure
	case !result.Done:
		if s.event.Name == afterAgent {
			p.Correction = strings.TrimSpace(result.Correction)
		}
		reverted := slices.DeleteFunc(slices.Clone(result.Boundary), func(v gates.Violation) bool { return !v.Reverted })
		return Response{Decision: "block", Reason: result.Correction, Notice: revertNotice(p.Place, reverted)}, nil
	}
	s.Settled = s.history.Latest()
	p.HadVerdict = true
	if errors.Is(failure, errNoMessage) {
		text := "NOT CHECKED: " + errNoMessage.Error() + ". A turn that ends so is never blocked, and this is said only once."
		return Response{Notice: joinNotices(s.tellOfHostOnce(notice(text)), aftermath(p.Place, &result.Verdict))}, nil
	}
	if s.event.Name == stopFailure || result.Reason == loop.Canceled {
		// Claude Code ignores what a hook prints after an API's error, and so does an agent that has ended the hook.
		s.Unshown = aftermath(p.Place, &result.Verdict)
	}
	isExpected := errors.Is(failure, errMoved) || errors.Is(failure, gates.ErrCannotRun)
	if result.Reason == loop.Canceled || result.Reason == loop.NotChecked && !isExpected {
		return Response{Notice: aftermath(p.Place, &result.Verdict)}, errors.Unwrap(failure)
	}
	told := receipt{verdict: &result.Verdict, place: p.Place, interactive: s.config.Interactive, committed: s.Committed}
	if s.missesToolEvents(&result.Verdict) {
		told.more = append(told.more, "the host has sent no tool event, so only the files that the agent claimed count as its work. "+
			"Start the agent again, or trust the hook.")
	}
	if result.OK {
		told.more = append(told.more, s.othersGuardedWork(&result.Verdict)...)
	}
	if s.Gap && result.OK {
		s.Gap = false
		told.more = append(told.more, "the agent worked in an earlier turn that had no snapshot, so what it changed then was not checked.")
	}
	if s.event.Name != stopFailure {
		s.Committed = nil
	}
	return Response{Notice: told.String()}, nil
}

// missesToolEvents reports a host that does not send what its settings ask for: the agent has changed
// files, but the log shows no tool. The changes that it left out may then be its own.
func (s *session) missesToolEvents(verdict *loop.Verdict) bool {
	by := func(author change.Author) bool {
		return slices.ContainsFunc(verdict.Changes, func(file trace.Change) bool { return file.Author == string(author) && !file.Open })
	}
	return s.Current.HooksTools && !s.history.UsedToolsSince(time.Time{}) && by(change.Agent) && by(change.Other)
}

// unknownEvent answers a host that runs Claude Code's settings with events of its own, such as Cursor.
func (s *session) unknownEvent(ctx context.Context) (Response, error) {
	if s.Off {
		return Response{}, nil
	}
	cause := fmt.Errorf("envgen does not know the event %.60q, so it cannot check this host's turns", s.event.Name)
	// While a phase runs, the host's own stop is still to come.
	if s.Current == nil || s.hasEnded(s.Current) {
		if err := s.unchecked(ctx, cause); err != cause { //nolint:errorlint // Any other error is a failure to record it.
			return Response{}, err
		}
	}
	return Response{Notice: s.tellOfHostOnce(notice("NOT CHECKED: " + cause.Error() + ". This is said only once."))}, nil
}

// unchecked records a turn that cannot be judged, lest an earlier success pass for its verdict. It
// returns cause, with any failure to record it.
func (s *session) unchecked(ctx context.Context, cause error) error {
	phase, err := s.phase(&begun{Place: s.here})
	if err != nil {
		return errors.Join(cause, err)
	}
	phase.Name = "hook"
	return loop.NotBegun(ctx, phase, cause)
}
