package hook

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/runtime/trace"
)

// retention is how long an idle session's state is kept. Its snapshot lasts no longer.
const retention = 30 * 24 * time.Hour

type status string

const (
	// working is a phase that has no verdict yet.
	working status = "working"
	// ended keeps its snapshot until the next prompt, since another hook may keep the agent going.
	ended status = "ended"
	// skipped is a prompt without the marker.
	skipped status = "skipped"
)

// state is what one event leaves for the next.
type state struct {
	Status   status `json:"status"`
	Snapshot string `json:"snapshot"`
	Phase    string `json:"phase"`
	// Correction is the one that the agent is working on.
	Correction string `json:"correction"`
	// Judged is the Replies of the last stop.
	Judged string `json:"judged"`
}

// session is one hook's view of one of an agent's sessions. The paths in its config are absolute.
type session struct {
	state
	config Config
	file   string
	trace  *trace.Writer
}

// topOf returns the folder at which a Config's relative paths start, for an agent in dir.
func topOf(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if at, ok := gitrepo.Find(dir); ok && err == nil {
		return at.Top, nil
	}
	return dir, err
}

// locate prefers the checkout that the agent is in, which may be a linked worktree. But Claude
// Code's cwd follows its shell, into a submodule or out of the project, which it names in a variable.
func locate(config Config, event Event) (*session, error) {
	here, err := sessionAt(event.Cwd, config, event)
	project := os.Getenv("CLAUDE_PROJECT_DIR")
	if project == "" || err == nil && here.fits(event) {
		return here, err
	}
	return sessionAt(project, config, event)
}

func sessionAt(dir string, config Config, event Event) (*session, error) {
	top, err := topOf(dir)
	if err != nil {
		return nil, err
	}
	config.Dir = cmp.Or(config.Dir, top)
	for _, path := range []*string{&config.Spec, &config.Dir, &config.Trace} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(top, *path)
		}
	}
	stateDir, err := gates.StateDir(config.Dir)
	if err != nil {
		return nil, err
	}
	if config.Trace == "" {
		config.Trace = filepath.Join(stateDir, "trace.jsonl")
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", config.ID, event.Session))
	return &session{config: config, file: filepath.Join(stateDir, "hooks", fmt.Sprintf("%x", key[:16]), "state.json")}, nil
}

// fits reports whether the event has what it needs here: a phase to judge, or a spec for a new one.
func (s *session) fits(event Event) bool {
	_, noState := os.Stat(s.file)
	_, noSpec := os.Stat(s.config.Spec)
	return noState == nil || event.isPrompt() && noSpec == nil
}

// open locks the session and reads its state.
func (s *session) open() (unlock func(), err error) {
	if s.trace, err = trace.Open(s.config.Trace); err != nil {
		return nil, err
	}
	folder := filepath.Dir(s.file)
	if _, err := os.Stat(folder); err != nil {
		sweep(filepath.Dir(folder))
	}
	// The state holds prompts, so it is its owner's alone.
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	if unlock, err = lockedfile.MutexAt(filepath.Join(folder, "lock")).Lock(); err != nil {
		return nil, err
	}
	// Without its state a stop is recorded as not checked, and a prompt begins afresh.
	if data, err := os.ReadFile(s.file); err != nil || json.Unmarshal(data, &s.state) != nil {
		s.state = state{}
	}
	return unlock, nil
}

func (s *session) save() error {
	data, err := json.Marshal(s.state)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.file, data, 0o600)
}

// forget drops the last phase and its snapshot, so that no later stop is judged against them.
func (s *session) forget() error {
	if worktree, err := gates.Resume(s.config.Dir, s.Snapshot, s.config.Snapshots); err == nil {
		_ = worktree.Release() // One that stays expires by itself.
	}
	s.state = state{}
	if err := os.Remove(s.file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// newText returns the reply to judge. Gemini CLI may put the replies that were rejected ahead of it,
// and an envelope in those is no longer the agent's claim. The same text again is a repeated claim.
func (s *session) newText(event Event) string {
	if event.Name != afterAgent {
		return event.Reply
	}
	added := strings.TrimPrefix(event.Replies, s.Judged)
	if s.Judged = event.Replies; strings.TrimSpace(added) == "" {
		return event.Replies
	}
	return added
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
