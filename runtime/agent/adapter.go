package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/environ"
)

// The names that [New] takes.
const (
	// Exec starts a command once a turn in the worktree, with the prompt on stdin and the reply on
	// stdout. ENVGEN_SESSION stays the same and ENVGEN_TURN counts from 1. Exit status 75
	// (EX_TEMPFAIL) means that a retry may work.
	Exec = "exec"
	// Claude is Claude Code, in print mode.
	Claude = "claude"
	// Codex is OpenAI's codex exec.
	Codex = "codex"
	// Gemini is Google's Gemini CLI, in headless mode.
	Gemini = "gemini"
	// Droid is Factory's droid exec.
	Droid = "droid"
	// ACP is any command that speaks version 1 of the Agent Client Protocol on stdin and stdout.
	ACP = "acp"
)

// Names lists the names that [New] takes.
func Names() []string { return []string{Exec, Claude, Codex, Gemini, Droid, ACP} }

const defaultMaxBytes = 64 << 20

// ErrClosed is the error of a turn on an [Adapter] that has been closed.
var ErrClosed = errors.New("the agent session is closed")

// Options configure an [Adapter].
type Options struct {
	// Program is the executable: a name on PATH, or a path, which if relative is taken from the
	// worktree. It defaults to the adapter's name, and for Exec and ACP to the first of Args.
	Program string
	// Args are passed on every turn. An argument that sets the agent's permissions replaces the
	// adapter's own, which allows no more than editing the worktree.
	Args []string
	// SessionID resumes an earlier session.
	SessionID string
	// Env holds KEY=value pairs to add to what the agent inherits. The variables that point git at
	// another repository, such as GIT_DIR, never reach the agent.
	Env []string
	// Allow lists the kinds of tool that an ACP agent may use anywhere when it asks, such as
	// "execute" and "fetch", or "all". The other agents take their permissions from Args.
	Allow []string
	// Stderr gets the agent's standard error, and a line for each permission that it was denied.
	Stderr io.Writer
	// MaxBytes bounds a reply, and each line of an agent's event stream. The default is 64 MiB.
	MaxBytes int
	// SealEnv keeps this process's environment from the agent, but for the variables in PassEnv.
	SealEnv bool
	// PassEnv names the only variables that the agent inherits, so it implies SealEnv. A name may end
	// in "*". Most agents need PATH, HOME and their API key.
	PassEnv []string
	// Permit, if set, answers an ACP agent's requests for permission. The agent waits meanwhile.
	// Permit must return when ctx, which is the turn's, ends.
	Permit func(ctx context.Context, request Permission) bool
}

// Adapter is a [Session] with an agent that runs as a child process. It sends one turn at a time.
// When a turn's context ends, so do the agent and all that it started; the next turn resumes the
// session in a new process.
type Adapter struct {
	driver driver
	state  *state
	turns  int
	// busy is a lock that a context can give up on.
	busy   chan struct{}
	closed context.Context
	close  context.CancelFunc
}

// driver plays one turn in an agent's own protocol.
type driver interface {
	send(ctx context.Context, turn Turn) (Reply, error)
}

// New returns the named adapter. Nothing starts before the first turn.
func New(name string, opts Options) (*Adapter, error) {
	opts.Args, opts.Env, opts.Allow = slices.Clone(opts.Args), slices.Clone(opts.Env), slices.Clone(opts.Allow)
	opts.PassEnv = slices.Clone(opts.PassEnv)
	s := &state{Options: opts, name: name}
	adapter := &Adapter{state: s, busy: make(chan struct{}, 1)}
	// What a resumed session had spent before is not known until it has reported a total.
	spent := meter{unknown: opts.SessionID != ""}
	switch name {
	case Exec:
		adapter.driver = execDriver{s}
	case Claude:
		adapter.driver = &claudeDriver{state: s, spent: spent}
	case Codex:
		adapter.driver = &codexDriver{state: s, spent: spent}
	case Gemini:
		adapter.driver = &geminiDriver{state: s}
	case Droid:
		adapter.driver = droidDriver{s}
	case ACP:
		adapter.driver = &acpDriver{state: s, spent: spent}
	default:
		return nil, fmt.Errorf("unknown agent %q; the agents are %s", name, strings.Join(Names(), ", "))
	}
	if err := s.settle(); err != nil {
		return nil, err
	}
	adapter.closed, adapter.close = context.WithCancel(context.Background())
	return adapter, nil
}

// settle checks the options and fills in their defaults.
func (s *state) settle() error {
	switch {
	case s.Program != "":
	case s.name != Exec && s.name != ACP:
		s.Program = s.name
	case len(s.Args) == 0 || s.Args[0] == "":
		return fmt.Errorf("the %s agent needs a command to run", s.name)
	default:
		s.Program, s.Args = s.Args[0], s.Args[1:]
	}
	if strings.HasPrefix(s.SessionID, "-") {
		return fmt.Errorf("session id %q would be read as a flag", s.SessionID)
	}
	if s.name == Exec && s.SessionID == "" {
		s.SessionID = strings.ToLower(rand.Text())
	}
	if err := environ.CheckNames(s.PassEnv); err != nil {
		return err
	}
	if (len(s.Allow) > 0 || s.Permit != nil) && s.name != ACP {
		return fmt.Errorf("only an acp agent asks what it is allowed; give %s its permissions as arguments", s.name)
	}
	for _, kind := range s.Allow {
		if kind != allTools && !slices.Contains(toolKinds, kind) {
			return fmt.Errorf("unknown kind of tool %q; the kinds are %s and %s", kind, strings.Join(toolKinds, ", "), allTools)
		}
	}
	if s.MaxBytes <= 0 {
		s.MaxBytes = defaultMaxBytes
	}
	s.log = &logWriter{to: s.Stderr}
	return nil
}

// Send plays one turn, as [Session] describes.
func (a *Adapter) Send(ctx context.Context, turn Turn) (Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.closed, cancel)()
	select {
	case a.busy <- struct{}{}:
		defer func() { <-a.busy }()
	case <-ctx.Done():
		return Reply{}, a.describe(ctx, ctx.Err())
	}
	reply, err := a.play(ctx, turn)
	reply.SessionID = a.state.SessionID
	if err != nil {
		reply.Text = ""
		if failure, ok := errors.AsType[*Error](err); ok && failure.Cause == NotStarted {
			reply.Usage = Usage{} // An agent that never ran is known to have used nothing.
		}
		return reply, a.describe(ctx, err)
	}
	return reply, nil
}

func (a *Adapter) play(ctx context.Context, turn Turn) (reply Reply, err error) {
	if err := errors.Join(a.closed.Err(), ctx.Err()); err != nil {
		return Reply{}, err
	}
	if turn.Dir, err = filepath.Abs(turn.Dir); err == nil {
		_, err = os.Stat(turn.Dir)
	}
	if err != nil {
		return Reply{}, &Error{Cause: NotStarted, Err: err}
	}
	a.turns++
	if turn.Number == 0 {
		turn.Number = a.turns
	}
	a.state.events = &relay{to: turn.control().OnEvent}
	defer a.state.events.close()
	a.state.events.session(a.state.SessionID)
	a.state.log.setFilter(turn.control().FilterStderr)
	defer a.state.log.flush()
	return a.driver.send(ctx, turn)
}

// describe puts the reason for stopping an agent before whatever stopping it caused.
func (a *Adapter) describe(ctx context.Context, err error) error {
	switch {
	case a.closed.Err() != nil:
		return ErrClosed
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return &Error{Agent: a.state.name, Cause: TimedOut, Err: whyEnded(ctx)}
	case ctx.Err() != nil:
		return fmt.Errorf("%s: %w", a.state.name, whyEnded(ctx))
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		failure = &Error{Cause: Failed, Err: err}
	}
	failure.Agent = a.state.name
	return failure
}

// whyEnded wraps both a context's error and its cause, so that errors.Is finds either.
func whyEnded(ctx context.Context) error {
	cause := context.Cause(ctx)
	if errors.Is(cause, ctx.Err()) {
		return cause
	}
	return fmt.Errorf("%w: %w", ctx.Err(), cause)
}

// Name returns the name that [New] was given.
func (a *Adapter) Name() string { return a.state.name }

// Dialect names the schema dialect for structured output: "draft-07" for Claude Code, "openai" for
// Codex, and none for the rest.
func (a *Adapter) Dialect() string {
	return map[string]string{Claude: "draft-07", Codex: "openai"}[a.state.name]
}

// Close ends the agent and any turn in progress. An ACP agent runs until then.
func (a *Adapter) Close() error {
	a.close()
	a.busy <- struct{}{}
	defer func() { <-a.busy }()
	if acp, ok := a.driver.(*acpDriver); ok {
		acp.disconnect()
	}
	return nil
}
