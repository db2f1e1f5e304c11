package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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

// Recorded returns the content that HEAD and the index have for a file, which need not exist. It
// leaves out what cannot be read. A nil backend is the git program.
func Recorded(ctx context.Context, backend Backend, name string) (contents [][]byte) {
	if backend == nil {
		backend = Program{}
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
		name = filepath.Join(folder, filepath.Base(name))
	}
	at, found := Find(filepath.Dir(name))
	path, err := filepath.Rel(at.Top, name)
	if !found || err != nil {
		return nil
	}
	repository, err := backend.Open(ctx, at)
	if err != nil {
		return nil
	}
	defer repository.Close()
	path = filepath.ToSlash(path)
	inHead, _ := repository.VersionAt(ctx, repository.Head(), path)
	index, _ := repository.Index(ctx)
	inIndex, _ := FindEntry(index, path)
	for _, version := range []Version{inHead, inIndex.Version} {
		var content bytes.Buffer
		if version.HasContent() && repository.Blob(ctx, version.ID, &content) == nil {
			contents = append(contents, content.Bytes())
		}
	}
	return contents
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
	id, err := git.object(ctx, revision, ErrNoRevision)
	if err == nil {
		id, err = git.object(ctx, id+"^{tree}", ErrNoRevision)
	}
	if err == nil {
		id, err = git.object(ctx, id+":"+path, fs.ErrNotExist)
	}
	if err != nil {
		return err
	}
	return git.Blob(ctx, id, w)
}
