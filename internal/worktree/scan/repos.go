package scan

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// repo is an open repository and what it holds now, by the worktree's paths.
type repo struct {
	repoInfo
	gitrepo.Repository
	index  []gitrepo.Entry
	inHead map[string]gitrepo.Version
	// indexWritten is when the index was written, in seconds.
	indexWritten int64
	// filtered is read only for a snapshot. It takes the repository's paths.
	filtered func(string) bool
	// converts caches the answer of mayConvert.
	converts struct {
		sync.Once
		answer bool
	}
}

// repos are in the order of manifest.Repos. One that has been deleted since is nil.
type repos []*repo

func (all repos) close() {
	for _, r := range all {
		if r != nil {
			r.Close()
		}
	}
}

func (s *Snapshot) openRepo(ctx context.Context, info repoInfo) (*repo, error) {
	opened, err := s.backend.Open(ctx, info.Location)
	if err != nil {
		return nil, err
	}
	info.Hash, info.Head = opened.Hash(), opened.Head()
	if info.Branch, err = opened.Branch(ctx); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return &repo{repoInfo: info, Repository: opened}, nil
}

// reopen opens the snapshot's repositories, and reads them if asked to.
func (s *Snapshot) reopen(ctx context.Context, read bool) (repos, error) {
	all := make(repos, len(s.manifest.Repos))
	var group errgroup.Group
	group.SetLimit(4)
	for i, info := range s.manifest.Repos {
		if i > 0 && !info.Exists() {
			continue
		}
		group.Go(func() (err error) {
			if all[i], err = s.openRepo(ctx, info); err != nil || !read {
				return err
			}
			return all[i].read(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		all.close()
		return nil, err
	}
	return all, nil
}

// read reads the index, and how HEAD differs from it.
func (r *repo) read(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() error { return r.readIndex(ctx) })
	group.Go(func() error { return r.readStaged(ctx) })
	return group.Wait()
}

func (r *repo) readIndex(ctx context.Context) error {
	if st, err := lstat(filepath.Join(r.GitDir, "index")); err == nil {
		r.indexWritten = st.MTime / 1e9
	}
	entries, err := r.Index(ctx)
	if r.Mount == "" && r.Prefix == "" {
		r.index = entries
		return err
	}
	for _, entry := range entries {
		var inside bool
		if entry.Path, inside = r.fromRepo(entry.Path); inside {
			r.index = append(r.index, entry)
		}
	}
	return err
}

func (r *repo) readStaged(ctx context.Context) error {
	staged, err := r.Staged(ctx, r.repoInfo.Head)
	r.inHead = map[string]gitrepo.Version{}
	for path, version := range staged {
		if path, inside := r.fromRepo(path); inside {
			r.inHead[path] = version
		}
	}
	return err
}

// vouchesFor reports whether the file is as git saw it when it made the entry.
func (r *repo) vouchesFor(entry *gitrepo.Entry, st stamp) bool {
	asIndexed := entry.Size == uint32(st.Size) && entry.MTime == st.MTime &&
		(st.CTime == 0 || entry.CTime == st.CTime && entry.Inode == uint32(st.Inode))
	// A file from the index's own second may have been written again after git read it.
	return asIndexed && st.MTime/1e9 < r.indexWritten && st.Size > 0
}

// trackedFrom returns the first tracked path that does not sort before path.
func (r *repo) trackedFrom(path string) string {
	i, _ := slices.BinarySearchFunc(r.index, path, func(e gitrepo.Entry, path string) int { return strings.Compare(e.Path, path) })
	if i == len(r.index) {
		return ""
	}
	return r.index[i].Path
}

func (r *repo) tracks(path string) bool { return r.trackedFrom(path) == path }

// extractUnignored leaves in found.others what today's rules ignore, and returns the rest. It asks
// about folders first, which settles all the files of a node_modules at once. A folder with watched
// files is seldom ignored, so its other files go into the first question too.
func (s *Snapshot) extractUnignored(ctx context.Context, all repos, found *listing) ([]string, error) {
	hasWatched := func(folder string) bool { return len(found.expected.inFolder[folder]) > 0 }
	ignored, err := s.askIgnored(ctx, all, found, slices.AppendSeq(found.others.in(hasWatched), maps.Keys(found.others)))
	if err != nil {
		return nil, err
	}
	ignoredBelow, err := s.askIgnored(ctx, all, found, found.others.in(func(folder string) bool { return !hasWatched(folder) && !ignored[folder] }))
	if err != nil {
		return nil, err
	}
	maps.Copy(ignored, ignoredBelow)
	found.ignored = ignored
	unignored := slices.DeleteFunc(found.others.in(func(folder string) bool { return !ignored[folder] }), func(path string) bool { return ignored[path] })
	found.others.drop(unignored)
	return unignored, nil
}

// askIgnored sorts the paths, and returns those that the rules match.
func (s *Snapshot) askIgnored(ctx context.Context, all repos, found *listing, paths []string) (map[string]bool, error) {
	slices.Sort(paths) // Git reads a folder's rules again whenever it comes back to it.
	questions := make([][]string, len(all))
	for _, path := range paths {
		if path == "" || found.blocksGit(path, ".gitignore") {
			continue
		}
		// No rule of an outer repository reaches into a nested one, not even to its top folder.
		owner := s.manifest.owner(path + "/")
		if r := all[owner]; r != nil && path+"/" != r.Mount && (r.Mount == "" || r.inPlace()) {
			questions[owner] = append(questions[owner], r.toRepo(path))
		}
	}
	ignored := map[string]bool{}
	for owner, question := range questions {
		if len(question) == 0 {
			continue
		}
		answer, err := all[owner].Ignored(ctx, question)
		if err != nil {
			return nil, err
		}
		for _, path := range question {
			if answer[path] {
				path, _ = all[owner].fromRepo(path)
				ignored[path] = true
			}
		}
	}
	return ignored, nil
}

// inPlace reports whether the checkout still points at the git folder.
func (r *repo) inPlace() bool {
	at, ok := gitrepo.At(r.Top)
	return ok && at == r.Location
}
