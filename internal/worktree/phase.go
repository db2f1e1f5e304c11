package worktree

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/presence"
	"github.com/envgen/envgen/internal/worktree/restore"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// Phase is a worktree and its snapshot from before the agent's work. It is safe for concurrent use.
type Phase struct {
	mutex    sync.Mutex
	snapshot *scan.Snapshot
	options  Options
	presence *presence.Phase
	journal  *restore.Journal
	rescuer  *restore.Rescuer
	// judged is the comparison with which this process's latest inspection ended, if it has made one.
	judged *comparison
}

func newPhase(snapshot *scan.Snapshot, options Options) *Phase {
	return &Phase{
		snapshot: snapshot,
		options:  options,
		presence: presence.Of(snapshot.Folder(), snapshot.Token()),
		journal:  restore.NewJournal(snapshot),
		rescuer:  restore.NewRescuer(snapshot),
	}
}

// Token names the snapshot for Resume.
func (p *Phase) Token() string { return p.snapshot.Token() }

// Dir returns the worktree's absolute path, with links resolved.
func (p *Phase) Dir() string { return p.snapshot.Dir }

// StateDir returns the state folder that the snapshot is in.
func (p *Phase) StateDir() string { return string(p.snapshot.Folder()) }

// Spec returns the spec that Begin pinned, if any.
func (p *Phase) Spec() (spec PinnedSpec, pinned bool) {
	return PinnedSpec{Path: p.snapshot.SpecName, Source: slices.Clone(p.snapshot.SpecSource)}, len(p.snapshot.SpecSource) > 0
}

// SeesChanges is false for a plain folder, where diff_matches_claims and any boundary fail.
func (p *Phase) SeesChanges() bool { return !p.snapshot.Blind }

// EnvFiles returns the absolute paths of the .env files that the snapshot saw, apart from those of dependencies.
func (p *Phase) EnvFiles() []string { return slices.Clone(p.snapshot.EnvFiles) }

// Pin keeps a small record with the snapshot, until Release. A gate may call it.
func (p *Phase) Pin(name string, data []byte) error {
	return p.snapshot.Records.Write(pinRecord(name), data)
}

// Pinned returns the record that Pin kept under a name. The error is fs.ErrNotExist if there is none.
func (p *Phase) Pinned(name string) (data []byte, err error) {
	err = p.snapshot.Records.Read(pinRecord(name), &data)
	return data, err
}

func pinRecord(name string) string { return "pin-" + state.Key(name) }

// endedRecord marks the snapshot of a phase that has ended.
const endedRecord = "ended"

// End tells other phases in the worktree that this one no longer runs. The snapshot stays. If
// uncommitted work is gone and no warning has said so, End keeps a copy, and the worktree's next
// verdict has the warning. What a person changes after the end is no concern of the phase.
func (p *Phase) End() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.end()
}

func (p *Phase) end() (err error) {
	if p.snapshot.IsStored() && !hasEnded(p.snapshot.Records.Entry) {
		err = rescueUntold(context.Background(), p)
		if err == nil {
			err = p.snapshot.Records.Write(endedRecord, true)
		}
	}
	return errors.Join(err, p.presence.Withdraw())
}

func hasEnded(snapshot state.Entry) bool { return snapshot.Has(endedRecord) }

// Reopen undoes End, or takes over a phase whose process was killed.
func (p *Phase) Reopen() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.judged = nil
	if err := p.snapshot.Records.Delete(endedRecord); err != nil {
		return err
	}
	return p.presence.Reopen(p.options.Lifetime)
}

// Release ends the phase and removes the snapshot. The copies that were kept stay for good, and if
// one cannot be made, the snapshot stays too. One that is never released expires 30 days after its last use.
func (p *Phase) Release() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.snapshot.Records.InMemory() {
		return nil
	}
	if err := p.end(); err != nil {
		return err
	}
	return p.snapshot.Remove()
}
