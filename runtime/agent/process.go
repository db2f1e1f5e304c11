package agent

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/envgen/envgen/internal/system/proc"
)

// stderrTail is how much of an agent's standard error goes into an error.
const stderrTail = 2 << 10

// state is what all drivers share. SessionID is filled in once the agent has named the session.
type state struct {
	Options
	name string
	log  *logWriter
	// events belongs to the turn in progress.
	events *relay
}

// command returns the agent's command, and the tail of its standard error.
func (s *state) command(turn Turn, args []string, env ...string) (*exec.Cmd, *proc.Tail) {
	cmd := exec.Command(s.Program, args...)
	cmd.Dir = turn.Dir
	cmd.Env = append(s.environment(turn), env...)
	tail := proc.NewTail(stderrTail)
	cmd.Stderr = io.MultiWriter(tail, s.log)
	return cmd, tail
}

func start(ctx context.Context, cmd *exec.Cmd) (*proc.Process, error) {
	// cmd.exe reads a batch file's arguments as commands, whatever the quoting.
	if extension := strings.ToLower(filepath.Ext(cmd.Path)); extension == ".cmd" || extension == ".bat" {
		if strings.ContainsAny(strings.Join(cmd.Args[1:], ""), "\"%^&|<>\r\n") {
			return nil, &Error{Cause: NotStarted, Message: cmd.Path + " is a batch file, which cannot take these arguments safely; name the program that it starts"}
		}
	}
	process, err := proc.Start(ctx, cmd)
	if err != nil {
		failure := &Error{Cause: NotStarted, Err: err}
		if cmd.Err == nil && !filepath.IsAbs(cmd.Path) {
			failure.Message = "a relative path is taken from the worktree, " + cmd.Dir
		}
		return nil, failure
	}
	return process, nil
}

// exit is how an agent's process ended.
type exit struct {
	err    error
	stderr string
}

// run gives cmd the prompt and waits for it. An error from stdout ends the agent.
func run(ctx context.Context, cmd *exec.Cmd, stderr *proc.Tail, prompt string, stdout io.Writer) (exit, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	output := &trippingWriter{to: stdout, trip: cancel}
	cmd.Stdin, cmd.Stdout = strings.NewReader(prompt), output
	process, err := start(ctx, cmd)
	if err != nil {
		return exit{}, err
	}
	ended := exit{err: process.Wait(), stderr: strings.TrimSpace(stderr.String())}
	return ended, output.err
}

// trippingWriter calls trip at the first error.
type trippingWriter struct {
	to   io.Writer
	trip func()
	err  error
}

func (w *trippingWriter) Write(p []byte) (int, error) {
	if w.err == nil {
		if _, w.err = w.to.Write(p); w.err != nil {
			w.trip()
		}
	}
	return len(p), nil
}

// logWriter serializes writes to the caller's writer, whose failure is not the agent's.
type logWriter struct {
	mu sync.Mutex
	to io.Writer
	// filter stays after its turn, since an ACP agent's process does too.
	filter Filter
}

func (w *logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.filter != nil {
		_, _ = w.filter.Write(p)
	} else if w.to != nil {
		_, _ = w.to.Write(p)
	}
	return len(p), nil
}

func (w *logWriter) setFilter(wrap func(io.Writer) Filter) {
	w.flush()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.filter = nil
	if wrap != nil && w.to != nil {
		w.filter = wrap(w.to)
	}
}

func (w *logWriter) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.filter != nil {
		_ = w.filter.Flush()
	}
}

func (s *state) logDenial(tool string) {
	fmt.Fprintf(s.log, "%s was denied the use of %q\n", s.name, tool)
}

// claim records the session that the agent says it is in, and refuses any other than ours.
func (s *state) claim(id string) error {
	switch {
	case id == "" || id == s.SessionID:
	case s.SessionID != "":
		return &Error{Cause: BadOutput, Message: fmt.Sprintf("asked to resume session %q, it went on in %q", s.SessionID, id)}
	case strings.HasPrefix(id, "-"):
		return &Error{Cause: BadOutput, Message: fmt.Sprintf("its session id %q would be read as a flag", id)}
	default:
		s.SessionID = id
		s.events.session(id)
	}
	return nil
}

// withSystem is the prompt for an agent that cannot be given a system prompt.
func (t Turn) withSystem() string {
	if t.System == "" {
		return t.Prompt
	}
	return strings.TrimRight(t.System, "\n") + "\n\n" + t.Prompt
}

// tempFile holds text that is too long or too odd for a command line. The caller removes it.
func tempFile(pattern, text string) (string, error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", &Error{Cause: NotStarted, Err: err}
	}
	_, err = file.WriteString(text)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return "", &Error{Cause: NotStarted, Err: err}
	}
	return file.Name(), nil
}
