package restore

import (
	"context"
	"maps"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/scan"
)

const writtenRecord = "written"

// Writers returns the uncommitted files that hold only what agents and gates wrote, from the entry that a
// worktree's snapshots share. Without the record, all content may be a person's.
func Writers(shared state.Entry) (written map[string]scan.Written) {
	_ = shared.Read(writtenRecord, &written)
	return written
}

// noteWriters brings that record up to date. With movedWork, any new file may hold a person's work.
func noteWriters(ctx context.Context, diff *scan.Diff, movedWork bool) {
	written := map[string]scan.Written{}
	for path, c := range diff.Then.Copies {
		if c.Writer != "" {
			written[path] = scan.Written{ID: c.ID, Author: c.Writer}
		}
	}
	for _, changed := range diff.Changes() {
		c := diff.Then.Copies[changed.Path]
		ours := changed.Author == change.Agent || changed.Author == change.GateCommand
		mayBePersons := c.Uncommitted && c.Writer == "" || movedWork && changed.How == change.Added
		if changed.Open && changed.InTurn == nil || !ours || mayBePersons {
			continue
		}
		if !changed.Now.HasContent() || changed.Now.Size > lines.MaxBytes {
			continue
		}
		// What a gate makes of the agent's file is still the agent's work.
		writer := changed.Author
		if c.Writer == change.Agent {
			writer = change.Agent
		}
		written[changed.Path] = scan.Written{ID: diff.Now.ID(ctx, changed.Path, changed.Now), Author: writer}
	}
	shared := diff.Snapshot.Shared()
	if !maps.Equal(written, Writers(shared)) {
		_ = shared.Write(writtenRecord, written) // As in Writers.
	}
}
