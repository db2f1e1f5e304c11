package contract

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/envgen/envgen/cmd/envgen/internal/revisions"
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// BeginAtBase returns a phase that began at the base of a pull request, with the kind as the base had
// it. A spec that the base lacks is read as it is today.
func (c Choice) BeginAtBase(ctx context.Context, dir, ref string, options worktree.Options) (*worktree.Phase, *envelope.AnyKind, error) {
	path, err := filepath.Abs(c.Spec)
	if err != nil {
		return nil, nil, err
	}
	options.Watched = []string{path}
	tree, err := worktree.BeginAt(ctx, dir, ref, options)
	if err != nil {
		return nil, nil, err
	}
	s, err := spec.LoadFrom(newBaseFiles(ctx, tree, c.Spec), c.Spec)
	if errors.Is(err, fs.ErrNotExist) {
		if s, err = spec.Load(c.Spec); err != nil {
			return nil, nil, err
		}
		c.notify("the base has no %s, so the spec decides as it is now", c.Spec)
	} else if err != nil {
		return nil, nil, fmt.Errorf("the spec at the base: %w", err)
	}
	// Only the base's spec says which further files to watch.
	if len(s.Files) > 1 {
		if options.Spec, err = filesOf(s); err == nil {
			tree, err = worktree.BeginAt(ctx, dir, ref, options)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	kind, err := c.KindOf(s)
	return tree, kind, err
}

// baseFiles is a spec.FileSystem of the files at the base. What the spec imports from outside the
// repository is no part of the pull request, and is read as it is now.
type baseFiles struct {
	read      func(name string) ([]byte, error)
	list      func(dir string) ([]string, error)
	isOutside func(name string) bool
}

func newBaseFiles(ctx context.Context, tree *worktree.Phase, specPath string) baseFiles {
	// Each name is taken from the spec's folder as it is written, since a link further on may be the agent's.
	home, _ := filepath.Abs(filepath.Dir(specPath))
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	absolute := func(name string) string {
		relative, _ := filepath.Rel(filepath.Dir(specPath), name) // The loader has joined the two.
		return filepath.Join(home, relative)
	}
	at, _ := gitrepo.Find(tree.Dir())
	inRepository := func(name string) bool {
		relative, err := filepath.Rel(at.Top, name)
		return err == nil && filepath.IsLocal(relative)
	}
	return baseFiles{
		read:      func(name string) ([]byte, error) { return tree.FileBefore(ctx, absolute(name)) },
		list:      func(dir string) ([]string, error) { return tree.FilesInBase(ctx, absolute(dir)) },
		isOutside: func(name string) bool { return inRepository(home) && !inRepository(absolute(name)) },
	}
}

func (b baseFiles) ReadFile(name string) ([]byte, error) {
	if b.isOutside(name) {
		return spec.Disk{}.ReadFile(name)
	}
	return b.read(name)
}

func (b baseFiles) Glob(dir, pattern string) ([]string, error) {
	if b.isOutside(dir) {
		return spec.Disk{}.Glob(dir, pattern)
	}
	paths, err := b.list(dir)
	return revisions.Matching(paths, ".", pattern), err
}
