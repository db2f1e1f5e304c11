package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/envgen/envgen/cmd/envgen/internal/contract"
	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/internal/worktree"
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
	notices := []string{s.Unshown, s.endCurrent(ctx, "a new prompt came before the verdict")}
	s.release(s.Earlier)
	s.Earlier = nil
	s.Unshown = ""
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
		response, err = s.begin(ctx)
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

// endCurrent ends the phase that a person has cut short, if there is one, and returns a notice of that.
func (s *session) endCurrent(ctx context.Context, why string) string {
	workedOn := s.workedUnjudged()
	s.Settled = s.history.Latest()
	if s.Current == nil {
		s.Gap = s.Gap || workedOn
		return ""
	}
	status := s.status(s.Current)
	hasVerdict := status != nil && status.Done && !workedOn
	if hasVerdict && status.Last.Reason != loop.NotChecked {
		return ""
	}
	result, err := s.interrupt(ctx, why, workedOn)
	switch {
	case err != nil:
		s.Gap = true
		return notice("warning: what the last turn changed was NOT CHECKED, and will not be: " + err.Error())
	case result.Reason != loop.Canceled:
		return ""
	}
	return notice("the last turn came to no verdict." + openSentence(result.Open))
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
	kind, open, err := s.loadKind(ctx, &phase)
	if err == nil && s.hasWitness(current) {
		err = s.log.Watch(s.here.Dir)
	}
	if err != nil {
		return Response{}, loop.NotBegun(ctx, phase, err)
	}
	var instructions string
	phase.Template = promptTemplate(func(told loop.PromptData) (_ string, err error) {
		instructions, err = s.instructions(kind.SystemPrompt(), open, told)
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

// loadKind reads the spec as it was before the session's open work, so that an agent that has
// weakened it is not judged by its own edit. It also returns the open files.
func (s *session) loadKind(ctx context.Context, phase *loop.Phase) (*envelope.AnyKind, []string, error) {
	open, err := s.openWork(ctx, phase)
	if err != nil {
		return nil, nil, err
	}
	loaded, err := contract.Choice{Spec: s.here.Spec}.LoadFrom(beforeOpenWork{open: open, dir: s.here.Dir}, &phase.Snapshots)
	if err != nil {
		return nil, nil, err
	}
	kind, err := s.config.Kind(loaded)
	return kind, s.openPaths(open), err
}

// openWork returns the session's open work, and records what a commit has just closed.
func (s *session) openWork(ctx context.Context, phase *loop.Phase) (*worktree.OpenWork, error) {
	open, err := worktree.OpenWorkOf(ctx, phase.Dir, phase.Snapshots)
	if err != nil || len(open.Committed()) == 0 {
		return open, err
	}
	closed := s.masked(open.Committed())
	s.Committed = append(s.Committed, closed...)
	return open, s.recordAcceptance(phase, "commit", closed, s.openPaths(open))
}

func (s *session) openPaths(open *worktree.OpenWork) []string {
	var paths []string
	for _, file := range open.Files() {
		paths = append(paths, file.Path)
	}
	return s.masked(paths)
}

func (s *session) masked(paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	mask := secret.Default(s.here.Dir, s.config.SecretEnv...)
	masked := make([]string, len(paths))
	for i, path := range paths {
		masked[i] = mask.Text(path)
	}
	return masked
}

// promptTemplate makes the first prompt that the trace shows: the request, and then the instructions.
func promptTemplate(instructions func(loop.PromptData) (string, error)) *template.Template {
	functions := template.FuncMap{"instructions": instructions}
	return template.Must(template.New("hook").Funcs(functions).Parse("{{.Request}}\n\n{{instructions .}}"))
}

// mayIdle tells an interactive agent what the judge lets pass.
const mayIdle = "If you change no file in this turn, as when you only answer a question, leave out the JSON object that is described below."

// maxOpenInInstructions is how many open files the agent is told of by name.
const maxOpenInInstructions = 10

// instructions returns the text that goes to the agent with the prompt. If that is too long for the
// agent, it is the first part, and where to read the whole.
func (s *session) instructions(system string, open []string, told loop.PromptData) (string, error) {
	var paragraphs []string
	if s.config.Interactive {
		paragraphs = append(paragraphs, mayIdle)
	}
	if len(open) > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("Changes from earlier turns have not passed yet, and will be checked together "+
			"with this turn's: %s. Declare any test that they changed. You may list these files or leave them out.",
			firstNames(quoted(open), maxOpenInInstructions)))
	}
	paragraphs = append(paragraphs, strings.TrimSpace(system), told.Boundary, told.Envelope)
	text := strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
	if len(text) <= hostsettings.MaxOutputBytes {
		return text, nil
	}
	file := s.entry.Path("instructions.md")
	lead := "How to end this turn is too long to give here in full. Read " + file + " before you end it. It begins:\n\n"
	return fit(lead+text, "[The rest is in that file.]"), atomicfile.Write(file, []byte(text+"\n"), 0o600)
}

func quoted(texts []string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = fmt.Sprintf("%q", text)
	}
	return all
}
