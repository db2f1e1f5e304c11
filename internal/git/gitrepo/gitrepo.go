// Package gitrepo says what envgen needs to know of a git repository, and asks the git program for
// it. It is the only package that runs git. Apart from [Tags.Tag], nothing here writes to a repository.
package gitrepo

import (
	"context"
	"crypto"
	_ "crypto/sha1" // for crypto.SHA1
	_ "crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"sort"
)

// Backend opens repositories.
type Backend interface {
	Open(ctx context.Context, at Location) (Repository, error)
}

// Repository reads one repository. Paths have slashes and start at its top folder. Its methods
// may be called at the same time.
type Repository interface {
	// Hash is the algorithm of the repository's object ids.
	Hash() crypto.Hash
	// Head is the commit that is checked out, or "" before the first one.
	Head() string
	// Index lists the index, with one entry for each path. The caller must not change the list.
	Index(ctx context.Context) ([]Entry, error)
	// Staged returns a commit's version of each path for which the index has another. An empty
	// commit id stands for a commit without files.
	Staged(ctx context.Context, commit string) (map[string]Version, error)
	// Ignored returns those of the files and folders that the ignore rules match, tracked or not.
	Ignored(ctx context.Context, paths []string) (map[string]bool, error)
	// Filtered returns a test for the tracked paths that may go through a clean filter other than Git
	// LFS. Git may call such a file clean, and yet be unable to give its bytes back.
	Filtered(ctx context.Context) (func(path string) bool, error)
	// Blob writes a blob as it is stored.
	Blob(ctx context.Context, id string, w io.Writer) error
	// Checkout writes a blob as git would check it out at path, through its filters.
	Checkout(ctx context.Context, id, path string, w io.Writer) error
	// Settings returns git's settings for the repository.
	Settings(ctx context.Context) (Settings, error)
	History
	Close() error
}

// The modes that git records.
const (
	ModeFile       = 0o100644
	ModeExecutable = 0o100755
	ModeLink       = 0o120000
	ModeSubmodule  = 0o160000
	// ModeUnmerged is not git's. It stands for all the stages of a conflict.
	ModeUnmerged = 1
)

// Version is what git holds for a path. Its zero value is nothing.
type Version struct {
	Mode uint32
	ID   string
}

// HasContent reports whether the version is that of a file or a link.
func (v Version) HasContent() bool { return v.ID != "" && v.Mode != ModeSubmodule }

// Entry is a tracked path. Its Version is zero if it was added with --intent-to-add.
type Entry struct {
	Path string
	Version
	// Size, Inode and the times, in nanoseconds, are the file's when git last read it.
	Size, Inode  uint32
	MTime, CTime int64
	SkipWorktree bool
}

// FindEntry looks a path up in an index. If the path is not there, the entry is zero.
func FindEntry(index []Entry, path string) (Entry, bool) {
	at := sort.Search(len(index), func(i int) bool { return index[i].Path >= path })
	if at == len(index) || index[at].Path != path {
		return Entry{}, false
	}
	return index[at], true
}

// None is the answer of Filtered for a repository without filters.
func None(string) bool { return false }

// BlobID returns the id that the first size bytes of content have as a blob.
func BlobID(algorithm crypto.Hash, size int64, content io.Reader) (string, error) {
	hash := algorithm.New()
	fmt.Fprintf(hash, "blob %d\x00", size)
	if _, err := io.CopyN(hash, content, size); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
