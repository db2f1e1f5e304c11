package scan

import (
	"bytes"
	"context"
	"crypto"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/lines"
)

// RepoInfo is where a repository lies in the worktree, and what it has checked out.
type RepoInfo struct {
	gitrepo.Location
	Hash crypto.Hash
	// Head is the commit that is checked out, and Branch the name of its branch.
	Head, Branch string
	// Mount is a nested repository's place in the worktree, and Prefix the worktree's place in its
	// own repository. Each is empty or ends in a slash.
	Mount, Prefix string
	// Past and Outer are as they were at the snapshot.
	Past  Past
	Outer outerRules
}

// ToRepo turns a path of the worktree into one of the repository.
func (r RepoInfo) ToRepo(path string) string { return r.Prefix + strings.TrimPrefix(path, r.Mount) }

// FromRepo turns a path of the repository into one of the worktree, if it lies there.
func (r RepoInfo) FromRepo(path string) (string, bool) {
	rest, inside := strings.CutPrefix(path, r.Prefix)
	return r.Mount + rest, inside
}

// BlobID returns the id that content has as a blob.
func (r RepoInfo) BlobID(content []byte) string {
	id, _ := gitrepo.BlobID(r.Hash, int64(len(content)), bytes.NewReader(content)) // Reading memory cannot fail.
	return id
}

// Repo is an open repository and what it holds now, by the worktree's paths.
type Repo struct {
	RepoInfo
	Git gitrepo.Repository
	// Index lists the index, and InHead has HEAD's version of the paths for which the index has another.
	Index  []gitrepo.Entry
	InHead map[string]gitrepo.Version

	// indexStamp is that of the index's file, from before it was read.
	indexStamp disk.Stamp
	// filtered is read only for a snapshot. It takes the repository's paths.
	filtered func(string) bool
	// converts caches the answer of mayConvert.
	converts struct {
		sync.Once
		answer bool
	}
}

// Repos are in the order of Manifest.Repos. One that has been deleted since is nil.
type Repos []*Repo

// Close ends the use of the repositories.
func (all Repos) Close() {
	for _, r := range all {
		if r != nil {
			r.Git.Close()
		}
	}
}

func openRepo(ctx context.Context, backend gitrepo.Backend, info RepoInfo) (*Repo, error) {
	opened, err := backend.Open(ctx, info.Location)
	if err != nil {
		return nil, err
	}
	info.Hash = opened.Hash()
	info.Head = opened.Head()
	if info.Branch, err = opened.Branch(ctx); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return &Repo{RepoInfo: info, Git: opened}, nil
}

// openOwnRepo opens the repository that a snapshot's worktree is in.
func openOwnRepo(ctx context.Context, s *Snapshot) (*Repo, error) {
	if s.Untracked {
		return openRepo(ctx, s.backend, RepoInfo{})
	}
	at, ok := gitrepo.Find(s.Dir)
	if !ok {
		return nil, ErrNoRepository
	}
	info := RepoInfo{Location: at}
	if place, _ := disk.Relative(at.Top, s.Dir); place != "." {
		info.Prefix = place + "/"
	}
	return openRepo(ctx, s.backend, info)
}

// OpenRepos opens the manifest's repositories, and does not read their indexes.
func (m *Manifest) OpenRepos(ctx context.Context) (Repos, error) {
	return m.openRepos(ctx, func(int, *Repo) error { return nil })
}

// readRepos opens and reads the manifest's repositories. What an earlier scan has read is not read again
// if it still holds.
func (m *Manifest) readRepos(ctx context.Context, earlier Repos) (Repos, error) {
	return m.openRepos(ctx, func(i int, r *Repo) error {
		now, _ := disk.Lstat(r.IndexFile())
		// Git replaces the index with a new file whenever it writes it.
		if i >= len(earlier) || earlier[i] == nil || earlier[i].Head != r.Head || earlier[i].indexStamp != now {
			return r.read(ctx)
		}
		r.Index = earlier[i].Index
		r.InHead = earlier[i].InHead
		r.indexStamp = now
		return nil
	})
}

func (m *Manifest) openRepos(ctx context.Context, read func(int, *Repo) error) (Repos, error) {
	all := make(Repos, len(m.Repos))
	var group errgroup.Group
	group.SetLimit(4)
	for i, info := range m.Repos {
		if i > 0 && !info.Exists() {
			continue
		}
		group.Go(func() (err error) {
			all[i], err = openRepo(ctx, m.snapshot.backend, info)
			if err != nil {
				return err
			}
			return read(i, all[i])
		})
	}
	if err := group.Wait(); err != nil {
		all.Close()
		return nil, err
	}
	return all, nil
}

// read reads the index, and how HEAD differs from it.
func (r *Repo) read(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() error { return r.readIndex(ctx) })
	group.Go(func() error { return r.readStaged(ctx) })
	return group.Wait()
}

func (r *Repo) readIndex(ctx context.Context) error {
	r.indexStamp, _ = disk.Lstat(r.IndexFile())
	entries, err := r.Git.Index(ctx)
	if r.Mount == "" && r.Prefix == "" {
		r.Index = entries
		return err
	}
	for _, entry := range entries {
		if path, inside := r.FromRepo(entry.Path); inside {
			entry.Path = path
			r.Index = append(r.Index, entry)
		}
	}
	return err
}

func (r *Repo) readStaged(ctx context.Context) error {
	staged, err := r.Git.Staged(ctx, r.Head)
	r.InHead = map[string]gitrepo.Version{}
	for path, version := range staged {
		if path, inside := r.FromRepo(path); inside {
			r.InHead[path] = version
		}
	}
	return err
}

// Entry returns the index's entry for a path. It is zero if the path is not tracked.
func (r *Repo) Entry(path string) gitrepo.Entry {
	entry, _ := gitrepo.FindEntry(r.Index, path)
	return entry
}

// Tracks reports whether the index has a path.
func (r *Repo) Tracks(path string) bool { return r.trackedFrom(path) == path }

// Versions returns what the index and HEAD hold for a path.
func (r *Repo) Versions(path string) (inIndex, inHead gitrepo.Version) {
	inIndex = r.Entry(path).Version
	inHead, staged := r.InHead[path]
	if !staged {
		inHead = inIndex
	}
	return inIndex, inHead
}

// Deltas compares two commits, by the worktree's paths.
func (r *Repo) Deltas(ctx context.Context, from, to string) (map[string]gitrepo.Delta, error) {
	all, err := r.Git.Compare(ctx, from, to)
	deltas := make(map[string]gitrepo.Delta, len(all))
	for path, delta := range all {
		if path, inside := r.FromRepo(path); inside {
			deltas[path] = delta
		}
	}
	return deltas, err
}

// ReadBlob reads a version that is small enough to be compared by lines.
func ReadBlob(ctx context.Context, git gitrepo.Repository, version gitrepo.Version) ([]byte, bool) {
	read := &measurer{keep: true, limit: lines.MaxBytes}
	if !version.HasContent() || git.Blob(ctx, version.ID, read) != nil || read.size > lines.MaxBytes {
		return nil, false
	}
	return read.content.Bytes(), true
}

// vouchesFor reports whether the file is as git saw it when it made the entry.
func (r *Repo) vouchesFor(entry *gitrepo.Entry, stamp disk.Stamp) bool {
	sameInode := stamp.CTime == 0 || entry.CTime == stamp.CTime && entry.Inode == uint32(stamp.Inode)
	asIndexed := entry.Size == uint32(stamp.Size) && entry.MTime == stamp.MTime && sameInode
	// A file from the index's own second may have been written again after git read it.
	return asIndexed && stamp.MTime/1e9 < r.indexStamp.MTime/1e9 && stamp.Size > 0
}

// trackedFrom returns the first tracked path that does not sort before path.
func (r *Repo) trackedFrom(path string) string {
	i, _ := slices.BinarySearchFunc(r.Index, path, func(entry gitrepo.Entry, path string) int {
		return strings.Compare(entry.Path, path)
	})
	if i == len(r.Index) {
		return ""
	}
	return r.Index[i].Path
}

// covers fails for a worktree that lies in an ignored folder, where every change would be out of sight.
func (r *Repo) covers(ctx context.Context) error {
	if r.Prefix == "" || len(r.Index) > 0 {
		return nil
	}
	folder := strings.TrimSuffix(r.Prefix, "/")
	ignored, err := r.Git.Ignored(ctx, []string{folder})
	if err == nil && ignored[folder] {
		return ErrNoRepository
	}
	return err
}
