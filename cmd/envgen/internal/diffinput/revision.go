package diffinput

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/git/gogit"
	"github.com/envgen/envgen/internal/system/textfile"
)

// AtRevision reads a file of the worktree as it was at a git revision.
func AtRevision(ctx context.Context, path, revision string) (*Version, error) {
	at, relative, err := gitrepo.Locate(path)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	err = gogit.FileAt(ctx, at, revision, relative, &content)
	// Even "not found" may be go-git's fault, as in a partial clone.
	askedGit := err != nil && gitrepo.OnPath()
	if askedGit {
		content.Reset()
		err = gitrepo.Program{}.FileAt(ctx, at, revision, relative, &content)
	}
	switch {
	case errors.Is(err, gitrepo.ErrNoRevision) && at.IsShallow():
		return nil, fmt.Errorf("this shallow clone does not have %s; get it with: %s", revision, fetchFor(revision))
	case errors.Is(err, gitrepo.ErrNoRevision):
		return nil, fmt.Errorf("%s names no commit in %s; check the name, or fetch it", revision, at.Top)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s has no file %s, so there is nothing to compare with; if it has moved, give diff the old and the new file", revision, relative)
	case err != nil && askedGit:
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("reading %s in %s needs git on PATH: %w", revision, at.Top, err)
	}
	source, err := textfile.Read(&content, maxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s:%s: %w", revision, relative, err)
	}
	return parse(revision+":"+relative, source)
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
