package gogit

import (
	"context"
	"errors"
	"io"

	git "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/envgen/envgen/internal/gitrepo"
)

// Tags finds and tags commits.
type Tags struct {
	*reader
}

// OpenTags opens a repository for tagging.
func OpenTags(ctx context.Context, at gitrepo.Location) (*Tags, error) {
	repository, err := Backend{}.Open(ctx, at)
	if err != nil {
		return nil, err
	}
	return &Tags{repository.(*reader)}, nil
}

// Commit returns the id of the commit that a ref leads to, or "" if there is no such ref.
func (t *Tags) Commit(ref string) (string, error) {
	commit, err := t.namedCommit(ref)
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return commit.Hash.String(), nil
}

// LastChange returns the newest of HEAD's first parents that changed a path which HEAD has, or "".
func (t *Tags) LastChange(path string) (id string, err error) {
	var wanted plumbing.Hash
	commit, err := t.namedCommit("HEAD")
	// The walk also ends at the first commit, and where a shallow clone does.
	for ; err == nil; commit, err = commit.Parent(0) {
		found := entryID(commit, path)
		if found.IsZero() || id != "" && found != wanted {
			break
		}
		id, wanted = commit.Hash.String(), found
	}
	return id, nil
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
func (t *Tags) FileAt(commit, path string, w io.Writer) error {
	return FileAt(context.Background(), t.at, commit, path, w)
}

// Tag makes a lightweight tag, and fails if there is one of that name.
func (t *Tags) Tag(name, commit string) error {
	ref := plumbing.NewTagReferenceName(name)
	if _, err := t.storage.Reference(ref); err == nil {
		return git.ErrTagExists
	}
	return t.storage.SetReference(plumbing.NewHashReference(ref, plumbing.NewHash(commit)))
}
