// Package revisions reads a spec, with the files that it includes and imports, as a commit has it.
package revisions

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/git/gogit"
	"github.com/envgen/envgen/spec"
)

// Files is a spec.FileSystem whose names start at the top of a checkout. A file outside the repository,
// as in a neighbouring checkout, has no version at the revision and is read as it is now.
type Files struct {
	top  string
	read func(path string) ([]byte, error)
	list func() ([]string, error)
}

// At returns the files of a revision.
func At(ctx context.Context, at gitrepo.Location, revision string) *Files {
	return &Files{
		top:  at.Top,
		read: func(path string) ([]byte, error) { return fileAt(ctx, at, revision, path) },
		list: sync.OnceValues(func() ([]string, error) {
			paths, err := pathsAt(ctx, gogit.Backend{}, at, revision)
			if err != nil && gitrepo.OnPath() {
				return pathsAt(ctx, gitrepo.Program{}, at, revision)
			}
			return paths, err
		}),
	}
}

func fileAt(ctx context.Context, at gitrepo.Location, revision, path string) ([]byte, error) {
	var content bytes.Buffer
	err := gogit.FileAt(ctx, at, revision, path, &content)
	// Even "not found" may be go-git's fault, as in a partial clone.
	if err != nil && gitrepo.OnPath() {
		content.Reset()
		err = gitrepo.Program{}.FileAt(ctx, at, revision, path, &content)
	}
	return content.Bytes(), err
}

func pathsAt(ctx context.Context, backend gitrepo.Backend, at gitrepo.Location, revision string) ([]string, error) {
	repository, err := backend.Open(ctx, at)
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	commit, err := repository.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	files, err := repository.Compare(ctx, "", commit)
	return slices.Collect(maps.Keys(files)), err
}

// ReadFile implements spec.FileSystem.
func (f *Files) ReadFile(name string) ([]byte, error) {
	path, inside := f.locate(name)
	if !inside {
		return spec.Disk{}.ReadFile(filepath.Join(f.top, name))
	}
	return f.read(path)
}

// Glob implements spec.FileSystem.
func (f *Files) Glob(dir, pattern string) ([]string, error) {
	folder, inside := f.locate(dir)
	if !inside {
		return spec.Disk{}.Glob(filepath.Join(f.top, dir), pattern)
	}
	paths, err := f.list()
	return Matching(paths, folder, pattern), err
}

// Matching does what a spec.FileSystem's Glob does, on a list of slash paths.
func Matching(paths []string, folder, pattern string) (matches []string) {
	prefix := strings.TrimPrefix(folder+"/", "./")
	for _, path := range paths {
		if name, below := strings.CutPrefix(path, prefix); below && doublestar.MatchUnvalidated(pattern, name) {
			matches = append(matches, name)
		}
	}
	return matches
}

// locate follows today's links, and returns a slash path from the top if the repository holds the name.
func (f *Files) locate(name string) (path string, inside bool) {
	if resolved, err := filepath.EvalSymlinks(filepath.Join(f.top, name)); err == nil {
		if at, found := gitrepo.Find(resolved); !found || at.Top != f.top {
			return "", false
		}
		name, _ = filepath.Rel(f.top, resolved) // Both are absolute.
	}
	return filepath.ToSlash(name), filepath.IsLocal(name)
}

// Label puts the revision before each file that the mistakes in an error name, as git spells it.
func Label(err error, revision string) error {
	mistakes, _ := errors.AsType[spec.Diagnostics](err)
	for i := range mistakes {
		for d := &mistakes[i]; d != nil; d = d.Related {
			d.Position.File = revision + ":" + filepath.ToSlash(d.Position.File)
		}
	}
	return err
}
