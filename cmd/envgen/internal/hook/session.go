package hook

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/envgen/envgen/cmd/envgen/internal/contract"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/judging/phase"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/runtime/envelope"
)

// retention is how long an idle session's state is kept. Its snapshot lasts no longer.
const retention = 30 * 24 * time.Hour

type (
	judge   = phase.Judge[envelope.Document]
	outcome = phase.Outcome[envelope.Document]
)

// state is what one event leaves for the next. Counters and verdicts are the judge's to keep.
type state struct {
	// Current is the phase of the latest prompt. Its snapshot is kept until the next prompt, since the
	// agent may be woken or kept going after its verdict.
	Current *begun `json:"current"`
	// Unwatched says that the latest prompt began no phase, and that its stop is not to be checked.
	Unwatched bool `json:"unwatched"`
	// Earlier is the phase before, for as long as the latest prompt may be another hook's block that
	// Gemini CLI sent back.
	Earlier *begun `json:"earlier"`
	// Prompt is the digest of the latest prompt.
	Prompt string `json:"prompt"`
	// Untold is a notice that the agent did not show to the person.
	Untold string `json:"untold"`
}

// begun is a phase that the hook began.
type begun struct {
	place
	ID       string `json:"id"`
	Snapshot string `json:"snapshot"`
	// Prompt is the digest of the prompt that began it.
	Prompt string `json:"prompt"`
	// Standing is its latest verdict, if it has had one.
	Standing *phase.Standing `json:"standing"`
	// Ended is false before the first verdict, and again once the agent has been woken.
	Ended bool `json:"ended"`
	// Waiting says that background tasks were running at the latest stop.
	Waiting bool `json:"waiting"`
	// Correction is the one that the agent is working on.
	Correction string `json:"correction"`
	// Judged is all that Gemini CLI had said at the latest stop.
	Judged string `json:"judged"`
	// Reverted has the violations that were put back, in all turns.
	Reverted []gates.Violation `json:"reverted"`
}

// session is one hook's view of one of an agent's sessions, during one event.
type session struct {
	state
	config Config
	event  Event
	// here is where a phase that began now would be.
	here place
	file string
}

// openSession locks the event's session and reads its state.
func openSession(config Config, event Event) (s *session, unlock func(), err error) {
	s = &session{config: config, event: event}
	var home string
	if s.here, home, err = locate(config, event.Cwd); err != nil {
		return nil, nil, err
	}
	folder := filepath.Join(home, "hooks", digest(fmt.Sprintf("%q %q", config.ID, event.Session)))
	if _, err := os.Stat(folder); err != nil {
		sweep(filepath.Dir(folder))
	}
	// The state holds replies, so it is its owner's alone.
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, nil, err
	}
	if unlock, err = lockedfile.MutexAt(filepath.Join(folder, "lock")).Lock(); err != nil {
		return nil, nil, err
	}
	// Without its state a stop is recorded as not checked, and a prompt begins afresh.
	s.file = filepath.Join(folder, "state.json")
	if data, err := os.ReadFile(s.file); err != nil || json.Unmarshal(data, &s.state) != nil {
		s.state = state{}
	}
	return s, unlock, nil
}

func (s *session) save() error {
	data, err := json.Marshal(s.state)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.file, data, 0o600)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:16])
}

// options describe a phase at a place. They open its trace.
func (s *session) options(at place) (options phase.Options[envelope.Document], err error) {
	options.Dir, options.Snapshots = at.Dir, s.config.Snapshots
	options.Snapshots.Lifetime = gates.UntilEnd
	options.Trace, err = openTrace(at.Trace, s.here.Top)
	return options, err
}

// resume takes a phase up by the spec that it pinned, whatever has become of the file.
func (s *session) resume(ctx context.Context, p *begun) (*judge, error) {
	options, err := s.options(p.place)
	if err != nil {
		return nil, err
	}
	worktree, err := gates.Resume(p.Dir, p.Snapshot, options.Snapshots)
	if err != nil {
		return nil, err
	}
	loaded, err := contract.Choice{Spec: p.Spec}.PinnedSpec(worktree)
	if err != nil {
		return nil, err
	}
	options.ID = p.ID
	if options.Kind, err = s.config.Kind(loaded); err != nil {
		return nil, err
	}
	return phase.Resume(ctx, options)
}

// release drops a phase's snapshot. The phase may be nil.
func (s *session) release(p *begun) {
	if p == nil {
		return
	}
	if worktree, err := gates.Resume(p.Dir, p.Snapshot, s.config.Snapshots); err == nil {
		_ = worktree.Release() // One that stays expires by itself.
	}
}

// sweep removes the state of sessions that have long been idle.
func sweep(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > retention {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
		}
	}
}
