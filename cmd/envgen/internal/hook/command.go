package hook

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

// A command is a prompt that the hook answers itself. It returns the answer.
type command func(s *session, ctx context.Context, phase *loop.Phase) (string, error)

const acceptCommand = "envgen accept"

var commands = map[string]command{
	"envgen status": (*session).tellStatus,
	acceptCommand:   (*session).accept,
	"envgen off":    (*session).turnOff,
	"envgen on":     (*session).turnOn,
}

// command answers a person's command. It starts no turn.
func (s *session) command(ctx context.Context, obey command, isScheduled bool) (Response, error) {
	phase, err := s.phase(&begun{Place: s.here, HooksTools: s.Current != nil && s.Current.HooksTools})
	if err != nil {
		return Response{}, err
	}
	if isScheduled || s.event.isNotification() {
		obey = (*session).disobey
	}
	answer, err := obey(s, ctx, &phase)
	if err != nil {
		// A hook that fails would hand the command to the model.
		answer = notice("that did not work: " + err.Error())
	}
	answer = joinNotices(answer, s.Unshown)
	s.Unshown = ""
	return answerPrompt(s.event.host(), answer), nil
}

func (s *session) disobey(_ context.Context, phase *loop.Phase) (string, error) {
	return s.recordCommand(phase, notice("not obeyed, since the agent has scheduled this very prompt. "+
		"If you typed it yourself, have the agent delete what it scheduled, and type it again."))
}

func (s *session) tellStatus(ctx context.Context, phase *loop.Phase) (string, error) {
	if _, err := s.openWork(ctx, phase); err != nil {
		return "", err
	}
	text := "on."
	if s.Off {
		text = `off for this session. Type "envgen on" to check turns again.`
	}
	var unjudged []string
	switch status := s.status(s.Current); {
	case status == nil:
	case !status.Done:
		text += " The last turn has no verdict yet."
		unjudged = s.masked(pathsOf(s.peek(ctx)))
	case status.Last.Reason != loop.Idle:
		text += " The last turn: " + headline(status.Last, s.config.Interactive)
	}
	text += committedSentence(s.Committed)
	if len(s.open)+len(unjudged) == 0 {
		text += " No work is open."
	}
	const most = 20
	lines := []string{notice(text)}
	if len(unjudged) > 0 {
		lines = append(lines, line("  Changed since its prompt: "+firstNames(unjudged, most)+"."))
	}
	if len(s.open) > 0 {
		lines = append(lines, line("  Open work: "+firstNames(s.open, most)+"."+howToAccept))
	}
	return s.recordCommand(phase, joinNotices(lines...))
}

// accept closes the open work, and with it what a turn that has no verdict has changed.
func (s *session) accept(ctx context.Context, phase *loop.Phase) (string, error) {
	// If the turn's changes cannot become open work, they are left as they are, which is what was asked.
	_, _ = s.endCurrent(ctx, "the person accepted the work before the verdict")
	open, err := s.openWork(ctx, phase)
	if err != nil {
		return "", err
	}
	s.Gap = false
	paths := s.open
	if len(paths) == 0 {
		return s.recordCommand(phase, notice("no work is open, so there is nothing to accept."))
	}
	// Work that is closed with no record of why would look as if it had been waited out.
	if err := s.recordAcceptance(phase, acceptCommand, paths, nil); err != nil {
		return "", err
	}
	if err := open.Accept(); err != nil {
		return "", err
	}
	// A woken agent must not be judged from before the work that has now been accepted.
	s.Accepted = s.Current != nil && s.hasWitness(s.Current)
	s.release(s.Current)
	s.Current = nil
	const most = 10
	return notice("accepted " + count(len(paths), "file") + ": " + firstNames(paths, most) + "."), nil
}

func (s *session) turnOff(ctx context.Context, phase *loop.Phase) (string, error) {
	_, _ = s.endCurrent(ctx, "the person turned the hook off before the verdict") // The next pass warns of a failure.
	s.release(s.Current)
	s.Current = nil
	s.Off = true
	s.Unwatched = true
	return s.recordCommand(phase, notice(`off for this session. No turn is checked until you type "envgen on".`))
}

func (s *session) turnOn(ctx context.Context, phase *loop.Phase) (string, error) {
	s.Off = false
	if _, err := s.openWork(ctx, phase); err != nil {
		return "", err
	}
	return s.recordCommand(phase, notice("on. Turns are checked from the next prompt."+openSentence(s.open)))
}

// recordCommand puts the command and its answer into the trace, and returns the answer.
func (s *session) recordCommand(phase *loop.Phase, answer string) (string, error) {
	row := trace.Row{Type: trace.Command, Text: strings.TrimSpace(s.event.Prompt), Message: answer}
	return answer, s.recordAside(phase, row, nil)
}

func (s *session) recordAcceptance(phase *loop.Phase, how string, paths, stillOpen []string) error {
	row := trace.Row{Type: trace.Acceptance, Text: how, Message: "a person accepted " + count(len(paths), "file")}
	for _, path := range paths {
		row.Changes = append(row.Changes, trace.Change{Path: path, Author: "agent", Open: true})
	}
	return s.recordAside(phase, row, stillOpen)
}

// recordAside records what a person did between turns as an idle phase, which is neither a pass nor
// a failure to any reader of the trace.
func (s *session) recordAside(phase *loop.Phase, row trace.Row, stillOpen []string) error {
	rows := []trace.Row{
		{Type: trace.PhaseStart, Name: row.Text, Request: row.Text, Dir: phase.Dir},
		row,
		{Type: trace.PhaseEnd, Reason: string(loop.Idle), Message: row.Message, Open: stillOpen},
	}
	id := strings.ToLower(rand.Text()[:16])
	for i := range rows {
		rows[i].Version = trace.Version
		rows[i].Time = time.Now().UTC()
		rows[i].Phase = id
		rows[i].Session = s.event.Session
	}
	return phase.Trace.Append(rows...)
}
