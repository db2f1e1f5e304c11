package phase

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/runtime/trace"
)

var (
	// ErrUnknown reports an id that names no phase of the worktree.
	ErrUnknown = errors.New("unknown phase")
	// ErrOwned reports a phase that another process, or another call in this one, is working on.
	ErrOwned = errors.New("the phase has another owner")
	// ErrExists reports a new phase with the id of an earlier one.
	ErrExists = errors.New("the phase has begun already")
	// ErrEnded reports a step on a phase that has its verdict.
	ErrEnded = errors.New("the phase has ended")
)

// stateFormat is raised when a saved state can no longer be read as it was meant.
const stateFormat = 1

// retention is how long the state of an idle phase is kept. Its snapshot lasts no longer.
const retention = 30 * 24 * time.Hour

// State is all that a phase carries from one step to the next.
type State struct {
	Format   int      `json:"format"`
	ID       string   `json:"id"`
	Kind     string   `json:"kind"`
	Snapshot string   `json:"snapshot"`
	Settings Settings `json:"settings"`
	// Terms are the phase's own. Those of its snapshot may be an earlier phase's.
	Terms json.RawMessage `json:"terms"`
	// Trace is the path of the phase's trace, if it has one.
	Trace string    `json:"trace,omitempty"`
	Began time.Time `json:"began"`

	// Turns counts those that have ended.
	Turns         int         `json:"turns"`
	EnvelopeSpent int         `json:"envelope_spent"`
	GatesSpent    int         `json:"gates_spent"`
	Usage         trace.Usage `json:"usage"`
	Session       string      `json:"session"`
	// Sent has what the agent was told, so that an echo of it is not taken for an answer. The last is
	// what the agent is to answer now.
	Sent []string `json:"sent"`
	// Warnings are those of the turns so far.
	Warnings []gates.Warning `json:"warnings,omitempty"`

	// InFlight is the usage so far of a turn that was sent and has not come back.
	InFlight *trace.Usage `json:"in_flight,omitempty"`
	// Pending is a reply that has been paid for and not yet judged.
	Pending *answer `json:"pending,omitempty"`
	// Last is the result of the newest step.
	Last *Result `json:"last,omitempty"`
	// Outbox has the rows of the newest step until the trace is known to have them.
	Outbox []trace.Row `json:"outbox,omitempty"`
}

// Done reports whether the phase has its verdict.
func (s *State) Done() bool { return s.Last != nil && s.Last.Done }

// NewID makes up a phase's id.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// store is the folder of a worktree's phases. A phase's state is filed by its id. The lock and the
// ledger of processes are filed by the snapshot, which all the tries at one piece of work share.
type store string

func storeIn(stateDir string) store { return store(filepath.Join(stateDir, "phases")) }

func locate(dir string, snapshots gates.Options) (store, error) {
	if snapshots.StateDir != "" {
		return storeIn(snapshots.StateDir), nil
	}
	stateDir, err := gates.StateDir(dir)
	return storeIn(stateDir), err
}

// file hashes the name, since an id is the caller's own text.
func (s store) file(name, extension string) string {
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(string(s), fmt.Sprintf("%x.%s", sum[:12], extension))
}

func (s store) ledger(snapshot string) string { return s.file(snapshot, "processes") }

// lock makes the caller the one owner of a snapshot's phase, until it closes the lock or dies.
func (s store) lock(snapshot string) (*flock.Flock, error) {
	// The state holds prompts and replies, so it is its owner's alone.
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.file(snapshot, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the phase: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("%w: another process is working on it", ErrOwned)
	}
	return lock, nil
}

// reserve keeps an id for a new phase until the caller closes the lock.
func (s store) reserve(id string) (*flock.Flock, error) {
	lock, err := s.lock("id " + id)
	if err == nil && exists(s.file(id, "json")) {
		return nil, errors.Join(fmt.Errorf("%w: %s", ErrExists, id), lock.Close())
	}
	return lock, err
}

func (s store) save(state *State) error {
	data, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.file(state.ID, "json"), data, 0o600)
}

func (s store) load(id string) (*State, error) {
	data, err := os.ReadFile(s.file(id, "json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %q: it did not begin in this worktree, or it has expired", ErrUnknown, id)
	}
	state := new(State)
	if err == nil {
		err = json.Unmarshal(data, state)
	}
	if err == nil && (state.Format != stateFormat || state.ID != id) {
		err = errors.New("another version of envgen began it; begin a new one")
	}
	if err != nil {
		return nil, fmt.Errorf("read the state of the phase %q: %w", id, err)
	}
	return state, nil
}

// sweep removes the files of phases that have long been idle. It looks once a day, so that the cost
// of beginning a phase does not grow with their number.
func (s store) sweep() {
	marker := filepath.Join(string(s), "swept")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()) < 24*time.Hour {
		return
	}
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > retention {
			_ = os.Remove(filepath.Join(string(s), entry.Name())) // A later sweep tries again.
		}
	}
	_ = os.WriteFile(marker, []byte(time.Now().Format(time.RFC3339)), 0o600)
}

// Peek reads a phase's state without becoming its owner.
func Peek(dir string, snapshots gates.Options, id string) (*State, error) {
	folder, err := locate(dir, snapshots)
	if err != nil {
		return nil, err
	}
	return folder.load(id)
}

// phaseRecord names the snapshot's record of the id of its newest phase.
const phaseRecord = "phase"

// Newest returns the state of the newest phase on a snapshot, or nil if there is none.
func Newest(worktree *gates.Phase) *State {
	id, err := worktree.Pinned(phaseRecord)
	if err != nil {
		return nil
	}
	state, _ := storeIn(worktree.StateDir()).load(string(id))
	return state
}
