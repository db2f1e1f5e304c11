package hook

import (
	"context"
	"errors"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
)

// prompted begins a phase, if the prompt is a person's request.
func (s *session) prompted(ctx context.Context) (Response, error) {
	last := s.Current
	isScheduled := s.history.IsScheduled(promptDigest(s.event.Prompt))
	if obey := commands[strings.TrimSpace(s.event.Prompt)]; obey != nil {
		return s.command(ctx, obey, isScheduled)
	}
	switch {
	case s.event.isNotification():
		return Response{}, errors.Join(addAll(s.log, s.event.taskEnds()), s.notified(ctx))
	case isScheduled && last != nil && last.Waiting && !s.hasEnded(last):
		return Response{}, nil // This is the wake-up that the phase has been waiting for.
	case s.event.Name == beforeAgent && last != nil && last.Correction != "" && strings.Contains(s.event.Prompt, last.Correction):
		return Response{}, nil // Gemini CLI submits our own block as a prompt.
	}

	// Gemini CLI submits another hook's block as a prompt too, and only the next stop tells which this is.
	mayBeBlock := s.event.Name == beforeAgent && s.hasEnded(last)
	late := s.lateWrites(ctx)
	wasCutShort, lost := s.endCurrent(ctx, "a new prompt came before the verdict")
	notices := []string{s.Unshown, late}
	if lost != nil {
		notices = append(notices, notice("warning: what the last turn changed was NOT CHECKED, and will not be: "+lost.Error()))
	}
	s.release(s.Earlier)
	s.Earlier = nil
	s.Unshown = ""
	s.Accepted = false
	s.Prompt = promptDigest(s.event.Prompt)
	s.Unwatched = s.Off || !strings.Contains(s.event.Prompt, s.config.Marker)
	// If no new phase begins, the last snapshot can serve for this turn too, but only where tool
	// events tell the agent's work from what a person has done since.
	if last != nil && s.hasWitness(last) {
		last.Waiting = false
	} else {
		s.Current = nil
	}
	if err := s.save(); err != nil {
		return Response{}, err
	}

	var response Response
	var err error
	if !s.Unwatched {
		s.endBrokenOffTurns(ctx, s.here)
		response, err = s.begin(ctx)
	}
	if wasCutShort && len(s.open) > 0 {
		notices = append(notices, notice("the last turn came to no verdict."+openSentence(s.open)))
	}
	if s.Unwatched {
		s.Current = nil
	}
	if s.Current != last {
		err = errors.Join(err, s.retire(last, mayBeBlock))
	}
	response.Notice = joinNotices(append(notices, response.Notice)...)
	return response, err
}

// retire lets go of the phase before the current one, unless it may yet go on.
func (s *session) retire(last *begun, mayGoOn bool) error {
	if mayGoOn {
		s.Earlier = last
		return nil
	}
	// If this process is killed, the session must not be left with a phase whose snapshot is gone.
	if err := s.save(); err != nil {
		return err
	}
	s.release(last)
	return nil
}

// notified reopens the phase that the agent is woken to go on with.
func (s *session) notified(ctx context.Context) error {
	if s.Unwatched || !s.hasEnded(s.Current) {
		return nil
	}
	phase, err := s.resume(ctx, s.Current)
	if err != nil {
		return err // The stop will fail in the same way, and be recorded as not checked.
	}
	defer phase.Close()
	return phase.Wake(s.event.Prompt)
}

// endCurrent ends the phase that a person has cut short, and reports whether there was one. After
// an error, what that phase changed is no open work.
func (s *session) endCurrent(ctx context.Context, why string) (wasCutShort bool, err error) {
	workedOn := s.workedUnjudged()
	s.Settled = s.history.Latest()
	if s.Current == nil {
		s.Gap = s.Gap || workedOn
		return false, nil
	}
	// A phase that was not checked may not have been able to save its open work.
	status := s.status(s.Current)
	if status != nil && status.Done && !workedOn && status.Last.Reason != loop.NotChecked {
		return false, nil
	}
	result, err := s.interrupt(ctx, why, workedOn)
	if err != nil {
		s.Gap = true
		return false, err
	}
	s.Current.HadVerdict = true
	if result.Reason == loop.Canceled {
		// A stop that was blocked may have found a loss, of which only the receipt would have told.
		s.Unshown = joinNotices(s.Unshown, aftermath(s.Current.Place, &result.Verdict))
	}
	return result.Reason == loop.Canceled, nil
}

func (s *session) interrupt(ctx context.Context, why string, workedOn bool) (*loop.Result[envelope.Document], error) {
	phase, err := s.resume(ctx, s.Current)
	if err != nil {
		return nil, err
	}
	defer phase.Close()
	if workedOn {
		if err := phase.Wake(wentOn); err != nil {
			return nil, err
		}
	}
	return phase.Interrupt(ctx, why)
}

// begin takes a snapshot that pins the spec, and tells the agent how to end its turn.
func (s *session) begin(ctx context.Context) (Response, error) {
	current := &begun{Place: s.here, Prompt: s.Prompt, HooksTools: s.event.host().HooksTools(s.here.Project)}
	phase, err := s.phase(current)
	if err != nil {
		return Response{}, err
	}
	phase.Request = s.event.Prompt
	kind, err := s.loadKind(ctx, &phase)
	if err == nil && s.hasWitness(current) {
		err = s.log.Watch(s.here.Dir)
	}
	if err != nil {
		return Response{}, loop.NotBegun(ctx, phase, err)
	}
	var instructions string
	phase.Template = promptTemplate(func(told loop.PromptData) (_ string, err error) {
		instructions, err = s.instructions(kind.SystemPrompt(), told)
		return instructions, err
	})
	begunPhase, err := loop.Begin(ctx, kind, phase)
	if errors.Is(err, gates.ErrCannotRun) {
		// The trace has the phase as not checked, and there is nothing for its stop to add.
		s.Unwatched = true
		return Response{Notice: notice("this turn will NOT BE CHECKED: " + err.Error())}, nil
	} else if err != nil {
		return Response{}, err
	}
	defer begunPhase.Close()
	current.ID = begunPhase.ID()
	s.Current = current
	return Response{Addition: &Addition{Event: s.event.Name, Text: instructions}}, nil
}
