package scan

import (
	"context"
	"errors"
	"io/fs"

	"github.com/envgen/envgen/internal/worktree/change"
)

// Inherit notes the changes of an interrupted phase, which this snapshot already holds. A person
// may have made any of them, so they are of unknown authorship until the agent touches them again.
func (s *Snapshot) Inherit(interrupted *Diff) error {
	var files []change.File
	for _, changed := range interrupted.Changes {
		if changed.Author != change.GateCommand && !interrupted.snapshot.Excludes(changed.Path) {
			changed.Author = change.Unknown
			files = append(files, changed.File)
		}
	}
	return s.write(inheritedFile, files)
}

func (c *comparison) addInherited(context.Context) error {
	var files []change.File
	if err := c.snapshot.read(inheritedFile, &files); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, inherited := range files {
		if c.changes[inherited.Path] == nil {
			c.changes[inherited.Path] = &Change{File: inherited, OnlyWatched: c.m.OnlyWatched[inherited.Path]}
		}
	}
	return nil
}
