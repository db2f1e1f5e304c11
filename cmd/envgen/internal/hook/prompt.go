package hook

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/contract"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/internal/system/atomicfile"
)

// prompted begins a phase, if the prompt is a person's.
func (s *session) prompted(ctx context.Context) (Response, error) {
	last := s.Current
	switch {
	case s.event.isNotification():
		return Response{}, s.notified(ctx)
	case s.event.Name == beforeAgent && last != nil && last.Correction != "" && strings.Contains(s.event.Prompt, last.Correction):
		return Response{}, nil // Gemini CLI submits our own block as a prompt.
	}

	notices := []string{s.Untold}
	s.release(s.Earlier)
	s.state = state{Prompt: digest(s.event.Prompt)}
	if last != nil && last.Ended && s.event.Name == beforeAgent {
		// Gemini CLI submits another hook's block as a prompt too, and only the next stop tells which this is.
		s.Earlier = last
	} else {
		defer s.release(last)
	}
	if last != nil && !last.Ended {
		notices = append(notices, s.interrupt(ctx, last))
	}
	// If this process is killed from here on, no stop may be judged against the last snapshot.
	if err := s.save(); err != nil {
		return Response{}, err
	}

	var response Response
	var err error
	if s.Unwatched = !strings.Contains(s.event.Prompt, s.config.Marker); !s.Unwatched {
		response, err = s.begin(ctx, last.unjudgedSnapshot())
	}
	response.Notice = joinNotices(append(notices, response.Notice)...)
	return response, err
}

// notified reopens the phase that the agent is woken to go on with.
func (s *session) notified(ctx context.Context) error {
	if s.Current == nil || !s.Current.Ended {
		return nil
	}
	j, err := s.resume(ctx, s.Current)
	if err != nil {
		return err // The stop will fail in the same way, and be recorded as not checked.
	}
	defer j.Close()
	s.Current.Ended = false
	return j.Wake(s.event.Prompt)
}

// interrupt ends the phase that a person's prompt has cut short, and returns a notice of that.
func (s *session) interrupt(ctx context.Context, p *begun) string {
	j, err := s.resume(ctx, p)
	if err != nil {
		return "" // The phase is left without an end, which reads as failed too.
	}
	defer j.Close()
	if j.State.Done() || j.Uphold(ctx, p.Standing, "") != nil {
		return ""
	}
	p.Standing = nil
	j.Interrupt("a new prompt came before the verdict")
	return "envgen: the last turn came to no verdict. What changed in it stays, and is not put down to the agent."
}

// unjudgedSnapshot returns the snapshot of a phase whose work no gate has judged. The phase may be nil.
func (p *begun) unjudgedSnapshot() string {
	unjudged := []string{phase.AgentFailed, phase.Canceled, phase.NotChecked}
	if p == nil || p.Standing != nil && p.Standing.Result != nil && !slices.Contains(unjudged, p.Standing.Result.Reason) {
		return ""
	}
	return p.Snapshot
}

// mayIdle tells an interactive agent what the judge lets pass.
const mayIdle = "If you change no file in this turn, as when you only answer a question, leave out the JSON object that is described below."

// begin takes a snapshot that pins today's spec, and tells the agent how to end its turn.
func (s *session) begin(ctx context.Context, after string) (Response, error) {
	options, err := s.options(s.here)
	if err != nil {
		return Response{}, err
	}
	options.Snapshots.After = after
	options.Settings = phase.Settings{
		Request: s.event.Prompt, KeepSnapshot: true, MaxCorrection: maxOutputBytes - len(sharedWorktree),
		NoRevert: s.config.Interactive, MayIdle: s.config.Interactive,
	}
	loaded, err := contract.Choice{Spec: s.here.Spec}.Load(&options.Snapshots)
	if err == nil {
		options.Kind, err = s.config.Kind(loaded)
	}
	if err != nil {
		return Response{}, phase.CouldNotBegin(ctx, options, err)
	}
	var instructions string
	options.Prompt = func(told phase.Instructions) (_ string, err error) {
		instructions, err = s.instructions(options.Kind.SystemPrompt(), told)
		return s.event.Prompt + "\n\n" + instructions, err
	}
	j, err := phase.Begin(ctx, options)
	if errors.Is(err, gates.ErrCannotRun) {
		// The trace has the phase as not checked, and there is nothing for its stop to add.
		s.Unwatched = true
		return Response{Notice: notice("this turn will NOT BE CHECKED: " + err.Error())}, nil
	} else if err != nil {
		return Response{}, err
	}
	defer j.Close()
	s.Current = &begun{place: s.here, ID: j.State.ID, Snapshot: j.Worktree.Token(), Prompt: s.Prompt}
	response := Response{Addition: &Addition{Event: s.event.Name, Text: instructions}}
	if !j.Worktree.SeesChanges() {
		response.Notice = notice(fmt.Sprintf("%v; diff_matches_claims, writes and protected will fail", gates.ErrNoRepository))
	}
	return response, nil
}

// instructions returns the text that goes to the agent with the prompt. If that is too long for the
// agent, it is the first part, and where to read the whole.
func (s *session) instructions(system string, told phase.Instructions) (string, error) {
	paragraphs := []string{strings.TrimSpace(system), told.Boundary, told.Envelope}
	if s.config.Interactive {
		paragraphs = slices.Insert(paragraphs, 0, mayIdle)
	}
	text := strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
	if len(text) <= maxOutputBytes {
		return text, nil
	}
	file := filepath.Join(filepath.Dir(s.file), "instructions.md")
	lead := "How to end this turn is too long to give here in full. Read " + file + " before you end it. It begins:\n\n"
	return fit(lead+text, "[The rest is in that file.]"), atomicfile.Write(file, []byte(text+"\n"), 0o600)
}
