// Package gogit reads repositories without the git program. It is the only package that imports
// go-git, which adds megabytes to whatever links it.
package gogit

import (
	"context"
	"crypto"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// ErrUnreadable marks every failure to read a repository for a snapshot.
var ErrUnreadable = errors.New("go-git cannot read this repository; put git on PATH")

// Backend reads repositories for snapshots. It does not use go-git's Worktree.Status, which is slow
// and often disagrees with git.
type Backend struct{}

type reader struct {
	at   gitrepo.Location
	head string
	// index is read once, for both Index and Staged.
	index func() ([]gitrepo.Entry, error)

	// mutex guards the storage, which is not safe for concurrent use.
	mutex   sync.Mutex
	storage *filesystem.Storage
	// parents remembers the commits that have been read. A commit that is missing has a nil entry.
	parents map[string][]string
}

// Open implements gitrepo.Backend.
func (Backend) Open(_ context.Context, at gitrepo.Location) (gitrepo.Repository, error) {
	folders := dotgit.NewRepositoryFilesystem(osfs.New(at.GitDir), osfs.New(at.CommonDir()))
	r := &reader{at: at, parents: map[string][]string{}, storage: filesystem.NewStorageWithOptions(folders, cache.NewObjectLRUDefault(), filesystem.Options{
		KeepDescriptors:      true,
		LargeObjectThreshold: 1 << 20,
		AlternatesFS:         osfs.New(filepath.VolumeName(at.GitDir) + string(filepath.Separator)),
	})}
	r.index = sync.OnceValues(r.readIndex)
	if err := r.checkExtensions(); err != nil {
		return nil, r.unreadable(err)
	}
	switch head, err := storer.ResolveReference(r.storage, plumbing.HEAD); {
	case err == nil:
		r.head = head.Hash().String()
	case !errors.Is(err, plumbing.ErrReferenceNotFound):
		return nil, r.unreadable(err)
	}
	return r, nil
}

// checkExtensions lets through only the extensions that leave the index, the refs and the objects as go-git knows them.
func (r *reader) checkExtensions() error {
	config, err := r.storage.Config()
	if err != nil {
		return err
	}
	for _, option := range config.Raw.Section("extensions").Options {
		switch key := strings.ToLower(option.Key); {
		case key == "worktreeconfig", key == "partialclone", key == "preciousobjects", key == "relativeworktrees":
		case key == "objectformat" && option.Value == "sha1", key == "refstorage" && option.Value == "files":
		default:
			return fmt.Errorf("it has extensions.%s = %s", option.Key, option.Value)
		}
	}
	return nil
}

func (r *reader) unreadable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %s: %w", ErrUnreadable, r.at.GitDir, cause)
}

func (r *reader) Hash() crypto.Hash { return crypto.SHA1 }
func (r *reader) Head() string      { return r.head }
func (r *reader) Close() error      { return r.storage.Close() }

func (r *reader) Blob(_ context.Context, id string, w io.Writer) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	blob, err := r.storage.EncodedObject(plumbing.BlobObject, plumbing.NewHash(id))
	if err != nil {
		return r.unreadable(err)
	}
	content, err := blob.Reader()
	if err != nil {
		return r.unreadable(err)
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}

func (r *reader) Checkout(context.Context, string, string, io.Writer) error {
	return r.unreadable(fmt.Errorf("the file goes through a filter: %w", errors.ErrUnsupported))
}
