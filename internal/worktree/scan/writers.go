package scan

import (
	"context"
	"maps"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/lines"
)

// writtenContent is uncommitted content that holds nothing of a person's, as far as a phase could tell.
type writtenContent struct {
	ID     string
	Author change.Author
}

func (s *Snapshot) readWritten() (written map[string]writtenContent) {
	_ = readGob(s.worktreeFile(writtenFile), &written) // Without the record, all content may be a person's.
	return written
}

// NoteWriters tells later snapshots which uncommitted files hold only what agents and gates wrote.
// Call it after Rescue.
func (d *Diff) NoteWriters(ctx context.Context) {
	s := d.snapshot
	written := map[string]writtenContent{}
	for path, c := range s.manifest.Copies {
		if c.Writer != "" {
			written[path] = writtenContent{c.ID, c.Writer}
		}
	}
	for _, changed := range d.Changes {
		c := s.manifest.Copies[changed.Path]
		ours := changed.Author == change.Agent || changed.Author == change.GateCommand
		mayBePersons := c.Uncommitted && c.Writer == "" || d.movedWork && changed.How == change.Added
		if !ours || mayBePersons || !changed.now.hasContent() || changed.now.Size > lines.MaxBytes {
			continue
		}
		// What a gate makes of the agent's file is still the agent's work.
		author := changed.Author
		if c.Writer == change.Agent {
			author = change.Agent
		}
		written[changed.Path] = writtenContent{s.contentID(ctx, changed.Path, changed.now), author}
	}
	if s.inMemory == nil && !maps.Equal(written, s.readWritten()) {
		_ = writeGob(s.worktreeFile(writtenFile), written) // As in readWritten.
	}
}
