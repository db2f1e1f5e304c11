package diffinput

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/revisions"
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/spec"
)

// ErrNew reports a contract that a revision does not have yet.
var ErrNew = errors.New("the contract is new")

// AtRevision reads a file of the worktree as it was at a git revision. For a pinned release, that is
// the release that the lock named then.
func AtRevision(ctx context.Context, path, revision string) (*Version, error) {
	dir, pinned := frozen.PinnedBy(path)
	if pinned {
		path = filepath.Join(dir, frozen.LockFile)
	}
	at, relative, err := gitrepo.Locate(path)
	if err != nil {
		return nil, err
	}
	files := revisions.At(ctx, at, revision)
	content, err := files.ReadFile(relative)
	isUsualName := strings.TrimSuffix(filepath.Base(relative), filepath.Ext(relative)) == "envgen"
	if pinned && err == nil || isUsualName && errors.Is(err, fs.ErrNotExist) {
		return usualSpec(files, filepath.Dir(relative), revision)
	}
	switch {
	case errors.Is(err, gitrepo.ErrNoRevision) && at.IsShallow():
		return nil, fmt.Errorf("this shallow clone does not have %s; get it with: %s", revision, fetchFor(revision))
	case errors.Is(err, gitrepo.ErrNoRevision):
		return nil, fmt.Errorf("%s names no commit in %s; check the name, or fetch it", revision, at.Top)
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrNew
	case err != nil && gitrepo.OnPath():
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("reading %s in %s needs git on PATH: %w", revision, at.Top, err)
	}
	source, err := textfile.Read(bytes.NewReader(content), maxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s:%s: %w", revision, relative, err)
	}
	label := revision + ":" + relative
	if isSchema(relative, source) {
		return parseSchema(label, source)
	}
	s, err := spec.LoadFrom(alreadyRead{files, relative, source}, relative)
	if err != nil {
		return nil, revisions.Label(err, revision)
	}
	s.Path = label
	return &Version{Spec: s}, nil
}

// usualSpec reads the spec that a folder had at a revision, under any of the usual names or from its lock.
func usualSpec(files *revisions.Files, dir, revision string) (*Version, error) {
	s, err := spec.LoadFrom(files, filepath.Join(dir, spec.DefaultName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNew
	} else if err != nil {
		return nil, revisions.Label(err, revision)
	}
	s.Path = revision + ":" + filepath.ToSlash(s.Path)
	return &Version{Spec: s}, nil
}

var (
	refName  = regexp.MustCompile(`^\w[\w./+-]*$`)
	fullHash = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)
	anyHash  = regexp.MustCompile(`^[0-9a-f]{7,}$`)
	tagName  = regexp.MustCompile(`^refs/tags/|(?:^|[/-])v?\d+\.\d+\.\d+`)
)

// fetchFor returns the command that brings a revision into a shallow clone.
func fetchFor(revision string) string {
	const fetch = "git fetch --depth=1 origin "
	branch, remote := strings.CutPrefix(strings.TrimPrefix(revision, "refs/remotes/"), "origin/")
	switch {
	case fullHash.MatchString(revision):
		return fetch + revision
	case !refName.MatchString(revision) || anyHash.MatchString(revision):
		return "git fetch --unshallow --tags origin '+refs/heads/*:refs/remotes/origin/*'"
	case remote:
		return fetch + branch + ":refs/remotes/origin/" + branch
	case tagName.MatchString(revision):
		return fetch + "tag " + strings.TrimPrefix(revision, "refs/tags/")
	}
	return fetch + revision + ":" + revision
}
