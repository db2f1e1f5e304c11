package gitrepo

import (
	"context"
	"io"
	"strings"
)

// Tags finds and tags the commits of a repository through the git program.
type Tags struct{ At Location }

func (t Tags) output(ctx context.Context, args ...string) (string, error) {
	out, err := (&program{dir: t.At.Top}).output(ctx, nil, args...)
	return strings.TrimSpace(out), err
}

// Commit returns the id of the commit that a ref leads to, or "" if there is no such ref.
func (t Tags) Commit(ctx context.Context, ref string) (string, error) {
	id, err := t.output(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if saidNo(err) {
		return "", nil
	}
	return id, err
}

// LastChange returns the newest of HEAD's first parents that changed a path, or "".
func (t Tags) LastChange(ctx context.Context, path string) (string, error) {
	if head, err := t.Commit(ctx, "HEAD"); head == "" {
		return "", err
	}
	return t.output(ctx, "rev-list", "--max-count=1", "--first-parent", "HEAD", "--", ":(literal)"+path)
}

// FileAt writes a file as a commit has it.
func (t Tags) FileAt(ctx context.Context, commit, path string, w io.Writer) error {
	return Program{}.FileAt(ctx, t.At, commit, path, w)
}

// Tag makes a lightweight tag, and fails if there is one of that name. It does not use git tag,
// which opens an editor where tags are set to be signed.
func (t Tags) Tag(ctx context.Context, name, commit string) error {
	_, err := (&program{dir: t.At.Top, runsHooks: true}).output(ctx, nil, "update-ref", "refs/tags/"+name, commit, "")
	return err
}
