package hook

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/cmd/envgen/internal/contract"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/spec"
)

// openWork returns the session's open work, and notes its files in s.open. It records what a commit
// has just closed.
func (s *session) openWork(ctx context.Context, phase *loop.Phase) (*worktree.OpenWork, error) {
	open, err := worktree.OpenWorkOf(ctx, phase.Dir, phase.Snapshots)
	if err != nil || len(open.Files())+len(open.Committed()) == 0 {
		return open, err
	}
	s.open = s.masked(pathsOf(open.Files()))
	closed := s.masked(open.Committed())
	if closed == nil {
		return open, nil
	}
	s.Committed = append(s.Committed, closed...)
	return open, s.recordAcceptance(phase, "commit", closed, s.open)
}

// loadKind reads the spec as it was before the session's open work, so that an agent that has
// weakened it is not judged by its own edit.
func (s *session) loadKind(ctx context.Context, phase *loop.Phase) (*envelope.AnyKind, error) {
	open, err := s.openWork(ctx, phase)
	if err != nil {
		return nil, err
	}
	files := beforeOpenWork{open: open, dir: s.here.Dir}
	loaded, err := contract.Choice{Spec: s.here.Spec}.LoadFrom(files, &phase.Snapshots)
	if err != nil {
		return nil, err
	}
	return s.config.Kind(loaded)
}

// beforeOpenWork is the disk as it was before a session's open work, with what the person has
// changed since. The spec is read from it.
type beforeOpenWork struct {
	open *worktree.OpenWork
	// dir is the worktree.
	dir string
}

func (b beforeOpenWork) ReadFile(name string) ([]byte, error) {
	content, isOpen, err := b.open.Before(name)
	switch {
	case err != nil:
		return nil, err
	case !isOpen:
		return spec.Disk{}.ReadFile(name)
	case content == nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return content, nil
}

func (b beforeOpenWork) Glob(dir, pattern string) ([]string, error) {
	names, err := spec.Disk{}.Glob(dir, pattern)
	if err != nil {
		return nil, err
	}
	for _, file := range b.open.Files() {
		path := filepath.Join(b.dir, filepath.FromSlash(file.Path))
		below, err := filepath.Rel(dir, path)
		name := filepath.ToSlash(below)
		if err != nil || !filepath.IsLocal(below) || !doublestar.MatchUnvalidated(pattern, name) {
			continue
		}
		content, _, err := b.open.Before(path)
		if err != nil {
			return nil, err
		}
		names = slices.DeleteFunc(names, func(other string) bool { return other == name })
		if content != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}
