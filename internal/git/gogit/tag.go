package gogit

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// Tags finds and tags commits.
type Tags struct{ reader *reader }

// OpenTags opens a repository for tagging. The caller closes it.
func OpenTags(ctx context.Context, at gitrepo.Location) (*Tags, error) {
	repository, err := Backend{}.Open(ctx, at)
	if err != nil {
		return nil, err
	}
	return &Tags{repository.(*reader)}, nil
}

// Close releases the files that were read.
func (t *Tags) Close() error { return t.reader.Close() }

// Commit returns the id of the commit that a ref leads to, or "" if there is no such ref.
func (t *Tags) Commit(_ context.Context, ref string) (string, error) {
	commit, err := t.reader.namedCommit(ref)
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return commit.Hash.String(), nil
}

// LastChange returns the newest of HEAD's first parents that changed a path which HEAD has, or "".
func (t *Tags) LastChange(ctx context.Context, path string) (id string, err error) {
	var wanted plumbing.Hash
	commit, err := t.reader.namedCommit("HEAD")
	// The walk also ends at the first commit, and where a shallow clone does.
	for ; err == nil && ctx.Err() == nil; commit, err = commit.Parent(0) {
		found := entryID(commit, path)
		if found.IsZero() || id != "" && found != wanted {
			break
		}
		id = commit.Hash.String()
		wanted = found
	}
	return id, ctx.Err()
}

func entryID(commit *object.Commit, path string) plumbing.Hash {
	if tree, err := commit.Tree(); err == nil {
		if entry, err := tree.FindEntry(path); err == nil {
			return entry.Hash
		}
	}
	return plumbing.ZeroHash
}

// FileAt writes a file as a commit has it.
func (t *Tags) FileAt(ctx context.Context, commit, path string, w io.Writer) error {
	return t.reader.fileAt(ctx, commit, path, w)
}

// Tag makes a lightweight tag, and fails if there is one of that name.
func (t *Tags) Tag(_ context.Context, name, commit string) error {
	ref := plumbing.NewTagReferenceName(name)
	if err := ref.Validate(); err != nil {
		return err
	}
	if _, err := t.reader.storage.Reference(ref); err == nil {
		return fmt.Errorf("the tag %s exists", name)
	}
	return t.reader.storage.SetReference(plumbing.NewHashReference(ref, plumbing.NewHash(commit)))
}
