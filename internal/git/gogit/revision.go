package gogit

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// These are the revisions that are read here. go-git's own parser takes more, but misreads some, such
// as @{1}, and lets an abbreviated hash win over a branch of that name.
var (
	plainRevision = regexp.MustCompile(`^([^~^:{}\s]+)((?:[~^]\d{0,9})*)$`)
	ancestorStep  = regexp.MustCompile(`([~^])(\d*)`)
	abbreviation  = regexp.MustCompile(`^[0-9a-fA-F]{4,40}$`)
)

// FileAt writes a file as it was at a revision: a ref or a hash, perhaps followed by ~N and ^N. The
// error is gitrepo.ErrNoRevision or fs.ErrNotExist if the one or the other is missing.
func FileAt(ctx context.Context, at gitrepo.Location, revision, path string, w io.Writer) error {
	repository, err := Backend{}.Open(ctx, at)
	if err != nil {
		return err
	}
	defer repository.Close()
	return repository.(*reader).fileAt(ctx, revision, path, w)
}

// revision returns the commit that a revision names.
func (r *reader) revision(revision string) (*object.Commit, error) {
	parts := plainRevision.FindStringSubmatch(revision)
	if parts == nil {
		return nil, errors.New("only a ref or a hash, with ~N and ^N, can be read without git")
	}
	commit, err := r.namedCommit(parts[1])
	for _, step := range ancestorStep.FindAllStringSubmatch(parts[2], -1) {
		if err == nil {
			commit, err = ancestor(commit, step[1], step[2])
		}
	}
	if errors.Is(err, plumbing.ErrReferenceNotFound) || errors.Is(err, plumbing.ErrObjectNotFound) || errors.Is(err, object.ErrParentNotFound) {
		return nil, gitrepo.ErrNoRevision
	}
	return commit, err
}

func (r *reader) fileAt(ctx context.Context, revision, path string, w io.Writer) error {
	commit, err := r.revision(revision)
	if err != nil {
		return err
	}
	tree, err := commit.Tree()
	if err != nil {
		return err
	}
	entry, err := tree.FindEntry(path)
	if errors.Is(err, object.ErrEntryNotFound) || errors.Is(err, object.ErrDirectoryNotFound) {
		return fs.ErrNotExist
	} else if err != nil {
		return err
	}
	return r.Blob(ctx, entry.Hash.String(), w)
}

// namedCommit looks a name up in git's order, and follows tags to their commit.
func (r *reader) namedCommit(name string) (*object.Commit, error) {
	if name == "@" {
		name = "HEAD"
	}
	for _, rule := range plumbing.RefRevParseRules {
		ref, err := storer.ResolveReference(r.storage, plumbing.ReferenceName(fmt.Sprintf(rule, name)))
		if err == nil && !ref.Hash().IsZero() {
			return r.commit(ref.Hash())
		}
	}
	if !abbreviation.MatchString(name) {
		return nil, plumbing.ErrReferenceNotFound
	}
	if plumbing.IsHash(name) {
		return r.commit(plumbing.NewHash(name))
	}
	prefix, _ := hex.DecodeString(name[:len(name)&^1])
	ids, err := r.storage.HashesWithPrefix(prefix)
	ids = slices.DeleteFunc(ids, func(id plumbing.Hash) bool { return !strings.HasPrefix(id.String(), strings.ToLower(name)) })
	switch {
	case err != nil:
		return nil, err
	case len(ids) > 1:
		return nil, fmt.Errorf("%s is the start of several hashes", name)
	case len(ids) == 0:
		return nil, plumbing.ErrObjectNotFound
	}
	return r.commit(ids[0])
}

func (r *reader) commit(id plumbing.Hash) (*object.Commit, error) {
	for {
		tag, err := object.GetTag(r.storage, id)
		if err != nil {
			return object.GetCommit(r.storage, id)
		}
		id = tag.Target
	}
}

func ancestor(commit *object.Commit, op, digits string) (_ *object.Commit, err error) {
	n := 1
	if digits != "" {
		n, _ = strconv.Atoi(digits)
	}
	if op == "^" && n > 0 {
		return commit.Parent(n - 1)
	}
	for ; n > 0 && err == nil; n-- {
		commit, err = commit.Parent(0)
	}
	return commit, err
}
