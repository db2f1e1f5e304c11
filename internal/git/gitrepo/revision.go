package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrNoRevision reports a revision that names no commit in the repository.
var ErrNoRevision = errors.New("no such revision")

// Locate returns the checkout that a file is in, and the file's slash path from its top.
func Locate(path string) (Location, string, error) {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return Location{}, "", err
	}
	at, found := Find(filepath.Dir(resolved))
	if !found {
		return at, "", fmt.Errorf("%s is not in a git repository", path)
	}
	relative, err := filepath.Rel(at.Top, resolved)
	return at, filepath.ToSlash(relative), err
}

// IsShallow reports whether the repository has only part of its history.
func (l Location) IsShallow() bool {
	info, err := os.Stat(filepath.Join(l.CommonDir(), "shallow"))
	return err == nil && info.Size() > 0
}

// FileAt has git write a file as it was at a revision. The error is ErrNoRevision or fs.ErrNotExist
// if the one or the other is missing.
func (p Program) FileAt(ctx context.Context, at Location, revision, path string, w io.Writer) error {
	repository, err := p.Open(ctx, at)
	if err != nil {
		return err
	}
	git := repository.(*program)
	resolve := func(name string, missing error) (string, error) {
		id, err := git.output(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
		if saidNo(err) || err == nil && strings.HasPrefix(id, "^") {
			return "", missing
		}
		return strings.TrimSpace(id), err
	}
	// A suffix cannot be put on every revision, such as :/text, so that takes a step of its own.
	id, err := resolve(revision, ErrNoRevision)
	if err == nil {
		id, err = resolve(id+"^{tree}", ErrNoRevision)
	}
	if err == nil {
		id, err = resolve(id+":"+path, fs.ErrNotExist)
	}
	if err != nil {
		return err
	}
	return git.Blob(ctx, id, w)
}
