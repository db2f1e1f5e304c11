package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/lines"
	snapshot "github.com/envgen/envgen/internal/worktree/scan"
)

// changeSet is the change.Set of one comparison with a snapshot.
type changeSet struct {
	*snapshot.Reader
	phase *Phase
	diff  *snapshot.Diff
}

func (s changeSet) Files() []change.File {
	files := make([]change.File, 0, len(s.diff.Changes))
	for _, changed := range s.diff.Changes {
		if !s.phase.snapshot.Excludes(changed.Path) {
			files = append(files, changed.File)
		}
	}
	return files
}

func (s changeSet) Find(path string) (change.File, bool) {
	changed := s.diff.Find(path)
	if changed == nil {
		return change.File{}, false
	}
	file := changed.File
	file.Incidental = file.Incidental || s.phase.snapshot.Excludes(path)
	return file, true
}

func (s changeSet) OthersOpen() []string { return nil }

func (s changeSet) Earlier() []change.Layer { return nil }

func (s changeSet) Ignored(path string) (change.How, bool) { return s.diff.Ignored(path) }

func (s changeSet) WrittenIgnored() []string { return s.diff.WrittenIgnored() }

func (s changeSet) Lines(ctx context.Context, path string) (added, removed []change.Line, err error) {
	before, err := readLines(ctx, path, s.Before)
	if err != nil {
		return nil, nil, err
	}
	after, err := readLines(ctx, path, s.After)
	if err != nil {
		return nil, nil, err
	}
	for _, edit := range lines.Diff(before, after) {
		for i := edit.Old.From; i < edit.Old.To; i++ {
			removed = append(removed, change.Line{Number: i + 1, Text: before[i]})
		}
		for i := edit.New.From; i < edit.New.To; i++ {
			added = append(added, change.Line{Number: i + 1, Text: after[i]})
		}
	}
	return added, removed, nil
}

// readLines reads one side of a change. A side that is missing, a link or not text has no lines.
func readLines(ctx context.Context, path string, open func(context.Context, string) (io.ReadCloser, fs.FileMode, error)) ([]string, error) {
	file, mode, err := open(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, lines.MaxBytes+1))
	switch {
	case err != nil || !mode.IsRegular() || !lines.IsText(content):
		return nil, err
	case len(content) > lines.MaxBytes:
		return nil, fmt.Errorf("%s is over %d MiB, which is the limit for comparing lines", path, lines.MaxBytes>>20)
	}
	return lines.Split(string(content)), nil
}
