package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
)

// unknownSize is the size of a file that was never looked at, and is known only by its version in git.
const unknownSize = -1

// AtMergeBase returns a snapshot in which the worktree is as the merge base of ref and HEAD has it.
// The snapshot lives in memory, and making it looks at no file.
func (st Store) AtMergeBase(ctx context.Context, header Header, backend gitrepo.Backend, ref string) (*Snapshot, error) {
	s := st.newSnapshot(header, backend)
	s.inMemory = new(sync.Map)
	own, err := s.openOwnRepo(ctx)
	if err != nil {
		return nil, err
	}
	defer own.Close()
	base, err := own.mergeBase(ctx, ref)
	if err != nil {
		return nil, err
	}
	s.manifest = &manifest{Base: base, complete: true}
	if err := s.addCommit(ctx, own, base); err != nil {
		return nil, err
	}
	var links []string
	for i := range s.manifest.files {
		if f := &s.manifest.files[i]; f.Index.Mode == gitrepo.ModeLink {
			links = append(links, f.Path)
		}
	}
	s.followLinks(links)
	return s, own.covers(ctx)
}

func (r *repo) mergeBase(ctx context.Context, ref string) (string, error) {
	const advice = "run git fetch --unshallow, or in GitHub Actions give actions/checkout fetch-depth: 0"
	commit, err := r.Resolve(ctx, ref)
	switch {
	case errors.Is(err, gitrepo.ErrNoRevision) && r.IsShallow():
		return "", fmt.Errorf("%w in this shallow clone: %q; fetch that branch with its history: "+
			"git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*', or in GitHub Actions give actions/checkout fetch-depth: 0", err, ref)
	case errors.Is(err, gitrepo.ErrNoRevision):
		return "", fmt.Errorf("%w: %q; if it is a remote's branch, git fetch it and name it as in origin/main", err, ref)
	case err != nil:
		return "", err
	}
	base, err := r.MergeBase(ctx, commit, r.repoInfo.Head)
	switch {
	case err != nil || base != "":
		return base, err
	case r.IsShallow():
		return "", fmt.Errorf("this shallow clone lacks the merge base of %q and HEAD; %s", ref, advice)
	}
	return "", fmt.Errorf("%q and HEAD have no commit in common", ref)
}

// addCommit adds a repository to the manifest as a commit has it, and then its submodules.
func (s *Snapshot) addCommit(ctx context.Context, r *repo, commit string) error {
	if r.repoInfo.Head != commit {
		r.repoInfo.Head, r.repoInfo.Branch = commit, ""
	}
	var group errgroup.Group
	group.Go(func() error { return r.readIndex(ctx) })
	group.Go(func() error { return r.readStaged(ctx) })
	if err := group.Wait(); err != nil {
		return err
	}
	m := s.manifest
	m.Repos, m.files = append(m.Repos, r.repoInfo), slices.Grow(m.files, len(r.index))
	submodules := map[string]string{}
	add := func(path string, version gitrepo.Version, leftOut bool) {
		if version.Mode == gitrepo.ModeSubmodule {
			submodules[path] = version.ID
		}
		then := fileInGit(path, version)
		if leftOut {
			then.Stamp = stamp{}
		}
		if version.Mode != 0 {
			m.files = append(m.files, then)
		}
	}
	for _, entry := range r.index {
		version, differs := r.inHead[entry.Path]
		if !differs {
			version = entry.Version
		}
		add(entry.Path, version, entry.SkipWorktree)
	}
	for path, version := range r.inHead {
		if !r.tracks(path) {
			add(path, version, false)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(submodules)) {
		if err := s.addSubmodule(ctx, path, submodules[path]); err != nil {
			return err
		}
	}
	return nil
}

// addSubmodule takes a submodule that lacks the recorded commit as its own HEAD has it. The change
// of the recorded commit is then all that shows.
func (s *Snapshot) addSubmodule(ctx context.Context, path, commit string) error {
	at, checkedOut := gitrepo.At(s.abs(path))
	if !checkedOut {
		return nil
	}
	nested, err := s.openRepo(ctx, repoInfo{Location: at, Mount: path + "/"})
	if err != nil {
		return err
	}
	defer nested.Close()
	if _, err := nested.Resolve(ctx, commit); err != nil {
		commit = nested.repoInfo.Head
	}
	marker, _ := lstat(s.abs(path + "/.git"))
	s.manifest.files = append(s.manifest.files, file{Path: path + "/.git", Stamp: marker})
	return s.addCommit(ctx, nested, commit)
}

// fileInGit describes a file that is what a checkout of the version gives.
func fileInGit(path string, version gitrepo.Version) file {
	f := file{Path: path, Index: version}
	if version.HasContent() {
		f.InGit, f.Stamp = true, stamp{Exists: true, Size: unknownSize, Mode: 0o644}
	}
	switch version.Mode {
	case gitrepo.ModeExecutable:
		f.Stamp.Mode = 0o755
	case gitrepo.ModeLink:
		f.Stamp.Mode = fs.ModeSymlink | 0o777
	}
	return f
}

// compareWithGit compares a file that exists with a version that only git knows, as git status would.
func (c *comparison) compareWithGit(ctx context.Context, then *file, now stamp) change.How {
	r := c.repos[c.m.owner(then.Path)]
	if r == nil || !now.hasContent() {
		return change.Modified
	}
	entry, _ := gitrepo.FindEntry(r.index, then.Path)
	if r.vouchesFor(&entry, now) && entry.ID != "" {
		if entry.ID != then.Index.ID {
			return change.Modified
		}
	} else if c.snapshot.contentID(ctx, then.Path, now) != then.Index.ID &&
		(!r.mayConvert(ctx, c.found) || !c.isCheckoutOf(ctx, then.Path, then.Index.ID, now)) {
		return change.Modified
	}
	if now.gitMode() == then.Index.Mode {
		return ""
	}
	// Some file systems have no links or no executable bit, and git's settings say so.
	settings, _ := r.Settings(ctx)
	how, setting := change.ModeChanged, "core.filemode"
	if now.Mode.Type() != then.Stamp.Mode.Type() {
		how, setting = change.Modified, "core.symlinks"
	}
	if !settings.Enabled(setting, true) && entry.Mode == then.Index.Mode {
		return ""
	}
	return how
}
