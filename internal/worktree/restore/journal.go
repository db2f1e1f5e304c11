package restore

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// journalFile is in a snapshot's entry from a process's first revert until it has told of them all.
const journalFile = "journal"

// Journal lists the steps of reverts before they are taken. A process can be killed before it has told
// anyone what it set aside, and the worktree's next verdict must then do so.
type Journal struct {
	snapshot *scan.Snapshot
	file     *os.File
}

// NewJournal returns the journal of a snapshot.
func NewJournal(snapshot *scan.Snapshot) *Journal { return &Journal{snapshot: snapshot} }

func (j *Journal) name() string { return j.snapshot.Records.Entry.Path(journalFile) }

// note adds a step, which is a path in the worktree and the place where that file is set aside, each
// ended by NUL. A step without a place names a temporary file. A revert goes ahead even if the journal
// cannot be written.
func (j *Journal) note(path, kept string) {
	if j.file == nil && !j.snapshot.Records.InMemory() {
		j.file, _ = os.OpenFile(j.name(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if j.file != nil {
		_, _ = j.file.WriteString(path + "\x00" + kept + "\x00")
	}
}

// Told says that the caller has the outcomes of all reverts, and will tell the person.
func (j *Journal) Told() {
	if j.file != nil {
		_ = errors.Join(j.file.Close(), os.Remove(j.name())) // A journal that stays is told of twice.
		j.file = nil
	}
}

// Recover clears up after a revert whose process was killed.
func (j *Journal) Recover() error {
	text, err := os.ReadFile(j.name())
	if err != nil || j.file != nil {
		return nil //nolint:nilerr // There is no journal, or it is this process's own.
	}
	var losses []Loss
	for fields := strings.Split(string(text), "\x00"); len(fields) > 2; fields = fields[2:] {
		path := fields[0]
		kept := fields[1]
		if disk.Exists(kept) {
			losses = append(losses, Loss{Path: path, Kept: kept, What: SetAside})
		} else if kept == "" && strings.HasPrefix(slash.Base(path), tempPrefix) && filepath.IsLocal(path) {
			_ = os.Remove(filepath.Join(j.snapshot.Dir, path)) // Most have been renamed into place.
		}
	}
	if err := writeUntold(j.snapshot, losses); err != nil {
		return err
	}
	return os.Remove(j.name())
}
