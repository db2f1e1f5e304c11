package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// changeSet is the change.Set of one comparison with a snapshot.
type changeSet struct {
	scan.Reader
	compared   *comparison
	othersOpen []string
}

func filesOf(diff *scan.Diff) []change.File {
	files := []change.File{}
	for _, changed := range diff.Changes() {
		if !diff.Snapshot.Excludes(changed.Path) {
			files = append(files, changed.File)
		}
	}
	return files
}

func (s changeSet) Files() []change.File { return filesOf(s.compared.Diff) }

func (s changeSet) Find(path string) (change.File, bool) {
	changed := s.compared.Find(path)
	if changed == nil {
		return change.File{}, false
	}
	file := changed.File
	file.Incidental = file.Incidental || s.compared.Snapshot.Excludes(path)
	return file, true
}

func (s changeSet) Began() time.Time {
	switch {
	case s.compared.Then.InGit:
		return time.Time{}
	case !s.compared.open.IsEmpty():
		return s.compared.open.Began
	}
	return time.Unix(0, s.compared.Then.Began)
}

func (s changeSet) Heads(context.Context) (start, now change.Head, err error) {
	then := s.compared.Then.Repos[0]
	start = change.Head{Commit: then.Head, Branch: then.Branch}
	if open := s.compared.open; !open.IsEmpty() && s.compared.branch == "" {
		start = open.Start
	}
	own := s.compared.Now.Repos[0]
	return start, change.Head{Commit: own.Head, Branch: own.Branch}, nil
}

func (s changeSet) OthersOpen() []string { return s.othersOpen }

func (s changeSet) Earlier() []change.Layer { return s.compared.open.Earlier() }

func (s changeSet) Ignored(path string) (change.How, bool) { return s.compared.Ignored(path) }

func (s changeSet) WrittenIgnored() []string { return s.compared.WrittenIgnored() }

func (s changeSet) Digest(ctx context.Context, include, old func(path string) bool) (string, error) {
	return s.compared.Digest(ctx, include, old)
}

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

// opener opens one side of a change.
type opener func(context.Context, string) (io.ReadCloser, fs.FileMode, error)

// readLines reads one side of a change. A side that is missing, a link or not text has no lines.
func readLines(ctx context.Context, path string, open opener) ([]string, error) {
	file, mode, err := open(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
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
