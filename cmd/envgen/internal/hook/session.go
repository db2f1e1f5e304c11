package hook

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/envgen/envgen/cmd/envgen/internal/contract"
	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/activity"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
)

type steps = loop.Steps[envelope.Document]

// memory is what one event leaves for the next. It has only what is particular to hosts: counters
// and verdicts are in the phase's own record.
type memory struct {
	// Hook and Session are the ids that the record's key is made of.
	Hook, Session string
	// Current is the phase of the latest prompt. Its snapshot is kept until the next prompt, since the
	// agent may be woken or kept going after its verdict.
	Current *begun
	// Unwatched says that the latest prompt began no phase, and that its stop is not to be checked.
	Unwatched bool
	// Earlier is the phase before, for as long as the latest prompt may be another hook's block that
	// Gemini CLI sent back.
	Earlier *begun
	// Prompt is the digest of the latest prompt.
	Prompt string
	// Off is set from "envgen off" until "envgen on".
	Off bool
	// Accepted says that "envgen accept" has let go of the latest phase, and that tool events will show
	// whether the agent does any more before the next prompt.
	Accepted bool
	// Settled is the time up to which a verdict or a person has accounted for the agent's tool calls.
	// Calls after it with no phase running mean that the hook has missed a prompt.
	Settled time.Time
	// Gap says that the agent has worked with no snapshot, until the receipt of a pass has said so.
	Gap bool

	// Unshown is a notice that the host did not show to the person.
	Unshown string
	// Committed has the open files that a commit has closed, until a notice has said so.
	Committed []string
	// ToldOfHost says that the person has been told that this host's turns cannot be checked.
	ToldOfHost bool
}

// begun is a phase that the hook began.
type begun struct {
	Place place
	ID    string
	// Prompt is the digest of the prompt that began it.
	Prompt string
	// HooksTools says that the host's settings had the hook's tool events when it began.
	HooksTools bool
	// HadVerdict is set from its first verdict on.
	HadVerdict bool
	// Waiting says that at the latest stop something was still to wake the agent.
	Waiting bool
	// Correction is the one that the agent is working on, which Gemini CLI sends back as a prompt.
	Correction string
	// Judged is all that Gemini CLI had said at the latest stop, as a length and a digest.
	Judged saidSoFar
}

// session is one hook's view of one of an agent's sessions, during one event.
type session struct {
	memory
	config Config
	event  Event
	// here is where a phase that began now would be.
	here  place
	entry state.Entry
	lock  *state.Lock
	log   activity.Log
	// history is what the log held when the event came.
	history activity.History
	// open has the files of the open work, masked, once openWork has looked at it.
	open []string
	// othersAtWork has the files that other sessions have changed in turns that still run.
	othersAtWork []string
}

const memoryRecord = "session"

// openSession locks the event's session and reads its memory. The caller releases the lock.
func openSession(config Config, event Event) (*session, error) {
	here, home, err := locate(config, event.Cwd)
	if err != nil {
		return nil, err
	}
	s := &session{config: config, event: event, here: here, log: activity.LogOf(home, event.Session)}
	s.entry = home.Entry(state.Sessions, state.Key(fmt.Sprintf("%q %q", config.ID, event.Session)))
	if s.lock, err = s.entry.Lock(); err != nil {
		return nil, err
	}
	// Without its memory a stop is recorded as not checked, and a prompt begins afresh.
	if s.entry.Read(memoryRecord, &s.memory) != nil {
		s.memory = memory{}
	}
	s.Hook = config.ID
	s.Session = event.Session
	s.history = s.log.History()
	return s, nil
}

func (s *session) save() error { return s.entry.Write(memoryRecord, s.memory) }

// tellOfHostOnce returns a notice the first time that it is asked to in a session, and "" from then on.
func (s *session) tellOfHostOnce(text string) string {
	if s.ToldOfHost {
		return ""
	}
	s.ToldOfHost = true
	return text
}

// hasWitness reports whether tool events say who made each change. The hook may also have them from
// the person's own settings, of which only the log tells.
func (s *session) hasWitness(p *begun) bool {
	return p.HooksTools || s.history.UsedToolsSince(time.Time{})
}

// workedUnjudged reports whether the agent has used a tool since its work was last accounted for.
func (s *session) workedUnjudged() bool { return !s.Unwatched && s.history.UsedToolsSince(s.Settled) }

// snapshots returns the options under which the session's phases see the worktree.
func (s *session) snapshots(p *begun) worktree.Options {
	options := s.config.Snapshots
	options.Session = &worktree.Session{
		// The hook's other flags are left out, so that running setup again does not drop the open work.
		Key:           fmt.Sprintf("%q %q", s.config.Spec, s.event.Session),
		Interactive:   s.config.Interactive,
		OthersAtWork:  s.othersAtWork,
		JudgeSettings: p.Place.judgeSettings,
	}
	if s.hasWitness(p) {
		options.Session.Witness = s.log.Witness(p.Place.Top)
	}
	return options
}

// judgeSettings says whether a change is to a host's settings, and whether it keeps the hook from running.
func (at place) judgeSettings(path string, before, after []byte) (isSettings, breaksHook bool) {
	fromTop, err := filepath.Rel(at.Top, from(at.Dir, filepath.FromSlash(path)))
	file := filepath.ToSlash(fromTop)
	host, isSettings := hostsettings.Of(file)
	if err != nil || !isSettings {
		return false, false
	}
	return true, host.Disturbs(file, before, after) != ""
}

// phase describes one of the session's phases. It opens the trace.
func (s *session) phase(p *begun) (phase loop.Phase, err error) {
	phase = loop.Phase{
		ID:            p.ID,
		SessionID:     s.event.Session,
		Dir:           p.Place.Dir,
		Snapshots:     s.snapshots(p),
		GateEnv:       s.config.GateEnv,
		SecretEnv:     s.config.SecretEnv,
		MaxCorrection: hostsettings.MaxOutputBytes,
	}
	phase.Trace, err = openTrace(p.Place.Trace, s.here.Top)
	return phase, err
}

// status returns where a phase stands, or nil if that is not known.
func (s *session) status(p *begun) *loop.Status {
	if p == nil {
		return nil
	}
	status, _ := loop.Peek(loop.Phase{ID: p.ID, Dir: p.Place.Dir, Snapshots: s.config.Snapshots})
	return status
}

// hasEnded reports whether a phase has its verdict. The phase may be nil.
func (s *session) hasEnded(p *begun) bool {
	status := s.status(p)
	return status != nil && status.Done
}

// resume takes a phase up by the spec that it pinned, whatever has become of the file.
func (s *session) resume(ctx context.Context, p *begun) (*steps, error) {
	phase, err := s.phase(p)
	if err != nil {
		return nil, err
	}
	status, err := loop.Peek(phase)
	if err != nil {
		return nil, err
	}
	tree, err := worktree.Resume(phase.Dir, status.Snapshot, phase.Snapshots)
	if err != nil {
		return nil, err
	}
	kind, err := s.pinnedKind(p, tree)
	if err != nil {
		return nil, err
	}
	return loop.Resume(ctx, kind, p.ID, phase)
}

func (s *session) pinnedKind(p *begun, tree *worktree.Phase) (*envelope.AnyKind, error) {
	loaded, err := contract.Choice{Spec: p.Place.Spec}.PinnedSpec(tree)
	if err != nil {
		return nil, err
	}
	return s.config.Kind(loaded)
}

// release drops a phase's snapshot. The phase may be nil.
func (s *session) release(p *begun) {
	status := s.status(p)
	if status == nil {
		return
	}
	if tree, err := worktree.Resume(p.Place.Dir, status.Snapshot, s.snapshots(p)); err == nil {
		_ = tree.Release() // One that stays expires by itself.
	}
}
