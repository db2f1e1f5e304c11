package hook

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/spec"
)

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
