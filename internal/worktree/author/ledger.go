package author

import (
	"context"
	"slices"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// Ledger holds the states of files that envgen, not the agent, brought about.
type Ledger map[string]ledgerEntry

type ledgerEntry struct {
	Stamp disk.Stamp
	// ID is the content's, if it could be read. IDs has the earlier ones too, with "" for a deletion.
	ID  string
	IDs []string
	// Restored marks the work of a revert that a comparison would not recognise. Any other entry is a gate's.
	Restored bool
}

// NoteRestored notes that a revert has put a file back, in a form that a comparison would take for changed.
func (l Ledger) NoteRestored(ctx context.Context, m *scan.Manifest, path string) {
	now, _ := disk.Lstat(m.Abs(path))
	l.note(ctx, m, path, ledgerEntry{Stamp: now, Restored: true})
}

// CreditGates gives to the gates the agent's changes for which byGate holds, in this diff and in all
// later ones. It reports whether there were any.
func (l Ledger) CreditGates(ctx context.Context, diff *scan.Diff, byGate func(*scan.Change) bool) (credited bool) {
	for _, changed := range diff.Changes() {
		if changed.How != "" && changed.Author == change.Agent && byGate(changed) {
			l.note(ctx, diff.Then, changed.Path, ledgerEntry{Stamp: changed.Now})
			changed.Author = change.GateCommand
			credited = true
		}
	}
	return credited
}

func (l Ledger) note(ctx context.Context, m *scan.Manifest, path string, entry ledgerEntry) {
	entry.IDs = l[path].IDs
	if entry.Stamp.Size <= scan.MaxCopy {
		entry.ID = m.ContentID(ctx, path, entry.Stamp)
	}
	if (entry.ID != "" || !entry.Stamp.Exists) && !slices.Contains(entry.IDs, entry.ID) {
		entry.IDs = append(entry.IDs, entry.ID)
	}
	l[path] = entry
}

// apply finds the files that are still as a gate or a revert left them.
func (l Ledger) apply(ctx context.Context, diff *scan.Diff) {
	for path, entry := range l {
		changed := diff.Find(path)
		switch {
		case changed == nil || changed.Author != change.Agent || !entry.describes(ctx, diff, changed):
		case entry.Restored:
			diff.Drop(path)
		default:
			changed.Author = change.GateCommand
		}
	}
}

func (e ledgerEntry) describes(ctx context.Context, diff *scan.Diff, changed *scan.Change) bool {
	was := e.Stamp
	now := changed.Now
	switch {
	case !was.HasContent():
		return was.Exists == now.Exists && was.Mode.Type() == now.Mode.Type()
	case e.ID == "":
		return was == now
	}
	return was.Size == now.Size && was.GitMode() == now.GitMode() && diff.Now.ID(ctx, changed.Path, now) == e.ID
}
