package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/envgen/envgen/internal/judging/change"
)

// ledger holds the states of files that envgen, not the agent, brought about.
type ledger map[string]ledgerEntry

type ledgerEntry struct {
	Stamp stamp
	// ID is the content's, if it could be read. IDs has the earlier ones too, with "" for a deletion.
	ID  string
	IDs []string
	// Restored marks the work of a revert that could not be exact. Any other entry is a gate's.
	Restored bool
}

func (s *Snapshot) readLedger() (ledger, error) {
	entries := ledger{}
	if err := s.read(ledgerFile, &entries); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return entries, nil
}

func (l ledger) record(ctx context.Context, s *Snapshot, path string, now stamp, restored bool) {
	entry := ledgerEntry{Stamp: now, IDs: l[path].IDs, Restored: restored}
	if now.Size <= MaxCopy {
		entry.ID = s.contentID(ctx, path, now)
	}
	if (entry.ID != "" || !now.Exists) && !slices.Contains(entry.IDs, entry.ID) {
		entry.IDs = append(entry.IDs, entry.ID)
	}
	l[path] = entry
}

func (e ledgerEntry) describes(ctx context.Context, s *Snapshot, changed Change) bool {
	was, now := e.Stamp, changed.now
	switch {
	case !was.hasContent():
		return was.Exists == now.Exists && was.Mode.Type() == now.Mode.Type()
	case e.ID == "":
		return was == now
	}
	return was.Size == now.Size && was.gitMode() == now.gitMode() && s.contentID(ctx, changed.Path, now) == e.ID
}

// CreditGates marks what changed between two diffs as the work of the gates that ran between them,
// in after and for later diffs. A file that the agent had changed stays the agent's, so a formatter
// cannot take an unclaimed edit out of sight.
func (s *Snapshot) CreditGates(ctx context.Context, before, after *Diff, protected func(string) bool) error {
	entries, err := s.readLedger()
	if err != nil {
		return err
	}
	credited := false
	for i := range after.Changes {
		changed := &after.Changes[i]
		earlier := before.Find(changed.Path)
		if changed.How == "" || changed.Author == change.GateCommand || earlier != nil && earlier.Author != change.GateCommand || protected(changed.Path) {
			continue
		}
		// A gate that changes the ignore rules brings to light files that it did not write.
		if before.ignoredNew.has(changed.Path) {
			continue
		}
		entries.record(ctx, s, changed.Path, changed.now, false)
		changed.Author, credited = change.GateCommand, true
	}
	if !credited {
		return nil
	}
	return s.write(ledgerFile, entries)
}
