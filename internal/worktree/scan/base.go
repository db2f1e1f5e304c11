package scan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// AtMergeBase returns a snapshot in which the worktree is as the merge base of ref and HEAD has it.
// The snapshot lives in memory, and making it looks at no file.
func AtMergeBase(ctx context.Context, plan Plan, ref string) (*Snapshot, error) {
	s := newSnapshot(plan.Folder, plan.Header, plan.Backend)
	s.Records.memory = new(sync.Map)
	own, err := openOwnRepo(ctx, s)
	if err != nil {
		return nil, err
	}
	defer own.Git.Close()
	base, err := mergeBase(ctx, own, ref)
	if err != nil {
		return nil, err
	}
	m := s.newManifest()
	m.InGit = true
	if err := addCommit(ctx, m, own, base); err != nil {
		return nil, err
	}
	m.complete()
	var links []string
	for i := range m.Files {
		if m.Files[i].Index.Mode == gitrepo.ModeLink {
			links = append(links, m.Files[i].Path)
		}
	}
	s.manifest = m
	s.Links = followLinks(s.Dir, links)
	return s, own.covers(ctx)
}

func mergeBase(ctx context.Context, r *Repo, ref string) (string, error) {
	const inActions = "or in GitHub Actions give actions/checkout fetch-depth: 0"
	commit, err := r.Git.Resolve(ctx, ref)
	switch {
	case errors.Is(err, gitrepo.ErrNoRevision) && r.IsShallow():
		return "", fmt.Errorf("%w in this shallow clone: %q; fetch that branch with its history: "+
			"git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*', %s", err, ref, inActions)
	case errors.Is(err, gitrepo.ErrNoRevision):
		return "", fmt.Errorf("%w: %q; if it is a remote's branch, git fetch it and name it as in origin/main", err, ref)
	case err != nil:
		return "", err
	}
	base, err := r.Git.MergeBase(ctx, commit, r.Head)
	switch {
	case err != nil || base != "":
		return base, err
	case r.IsShallow():
		return "", fmt.Errorf("this shallow clone lacks the merge base of %q and HEAD; run git fetch --unshallow, %s",
			ref, inActions)
	}
	return "", fmt.Errorf("%q and HEAD have no commit in common", ref)
}

// addCommit adds a repository to the manifest as a commit has it, and then its submodules.
func addCommit(ctx context.Context, m *Manifest, r *Repo, commit string) error {
	if r.Head != commit {
		r.Head = commit
		r.Branch = ""
	}
	if err := r.read(ctx); err != nil {
		return err
	}
	m.Repos = append(m.Repos, r.RepoInfo)
	m.Files = slices.Grow(m.Files, len(r.Index))
	submodules := map[string]string{}
	add := func(path string, version gitrepo.Version, leftOut bool) {
		if version.Mode == gitrepo.ModeSubmodule {
			submodules[path] = version.ID
		}
		then := FileInGit(path, version)
		if leftOut {
			then.Stamp = disk.Stamp{}
		}
		if version.Mode != 0 {
			m.Files = append(m.Files, then)
		}
	}
	for _, entry := range r.Index {
		version, differs := r.InHead[entry.Path]
		if !differs {
			version = entry.Version
		}
		add(entry.Path, version, entry.SkipWorktree)
	}
	for path, version := range r.InHead {
		if !r.Tracks(path) {
			add(path, version, false)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(submodules)) {
		if err := addSubmodule(ctx, m, path, submodules[path]); err != nil {
			return err
		}
	}
	return nil
}

// addSubmodule takes a submodule that lacks the recorded commit as its own HEAD has it. The change
// of the recorded commit is then all that shows.
func addSubmodule(ctx context.Context, m *Manifest, path, commit string) error {
	at, checkedOut := gitrepo.At(m.Abs(path))
	if !checkedOut {
		return nil
	}
	nested, err := openRepo(ctx, m.snapshot.backend, RepoInfo{Location: at, Mount: path + "/"})
	if err != nil {
		return err
	}
	defer nested.Git.Close()
	if _, err := nested.Git.Resolve(ctx, commit); err != nil {
		commit = nested.Head
	}
	marker, _ := disk.Lstat(m.Abs(path + "/.git"))
	m.Files = append(m.Files, File{Path: path + "/.git", Stamp: marker})
	return addCommit(ctx, m, nested, commit)
}
