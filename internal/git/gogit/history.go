package gogit

import (
	"context"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

func (r *reader) Branch(context.Context) (string, error) {
	branch, _ := r.at.BranchInHeadFile()
	return branch, nil
}

func (r *reader) HeadLog(context.Context) ([]gitrepo.Move, error) { return r.at.HeadLog(), nil }
func (r *reader) Stashes(context.Context) ([]gitrepo.Move, error) { return r.at.Stashes(), nil }
func (r *reader) AllLogs(context.Context) ([]gitrepo.Move, error) { return r.at.AllLogs(), nil }

func (r *reader) Refs(context.Context) (map[string]string, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	all, err := r.storage.IterReferences()
	if err != nil {
		return nil, r.unreadable(err)
	}
	refs := map[string]string{}
	return refs, all.ForEach(func(ref *plumbing.Reference) error {
		if ref.Type() == plumbing.HashReference && ref.Name() != plumbing.HEAD {
			refs[ref.Name().String()] = ref.Hash().String()
		}
		return nil
	})
}

func (r *reader) Resolve(_ context.Context, revision string) (string, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	commit, err := r.revision(revision)
	if err != nil {
		return "", err
	}
	return commit.Hash.String(), nil
}

// Commits reads the whole history. It could stop early by the commits' dates, but dates can be wrong.
func (r *reader) Commits(ctx context.Context, from, not []string) ([]gitrepo.Commit, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	seen := map[string]bool{}
	if _, err := r.walk(ctx, not, seen); err != nil {
		return nil, err
	}
	return r.walk(ctx, from, seen)
}

// MergeBase does not use that of go-git, which fails where a shallow clone ends.
func (r *reader) MergeBase(ctx context.Context, a, b string) (string, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	belowA := map[string]bool{}
	if _, err := r.walk(ctx, []string{a}, belowA); err != nil {
		return "", err
	}
	belowB, err := r.walk(ctx, []string{b}, map[string]bool{})
	for _, commit := range belowB {
		if belowA[commit.ID] {
			return commit.ID, nil
		}
	}
	return "", err
}

// walk lists the commits at and below the tips, each before its parents. It passes over those in
// seen, and adds the others to it.
func (r *reader) walk(ctx context.Context, tips []string, seen map[string]bool) ([]gitrepo.Commit, error) {
	type step struct {
		id string
		// leaving is set once the commit's parents have been put on the stack.
		leaving bool
	}
	var stack []step
	for _, tip := range tips {
		if commit, err := r.commit(plumbing.NewHash(tip)); err == nil {
			stack = append(stack, step{id: commit.Hash.String()})
		}
	}
	var commits []gitrepo.Commit
	for len(stack) > 0 && ctx.Err() == nil {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if at.leaving {
			commits = append(commits, gitrepo.Commit{ID: at.id, Parents: r.parents[at.id]})
		}
		if seen[at.id] {
			continue
		}
		seen[at.id] = true
		parents, err := r.parentsOf(at.id)
		if err != nil {
			return nil, r.unreadable(err)
		}
		if parents != nil {
			stack = append(stack, step{at.id, true})
		}
		for _, parent := range parents {
			stack = append(stack, step{id: parent})
		}
	}
	slices.Reverse(commits)
	return commits, ctx.Err()
}

// parentsOf returns nil only for a commit that is missing, as those beyond a shallow clone are.
func (r *reader) parentsOf(id string) ([]string, error) {
	if parents, known := r.parents[id]; known {
		return parents, nil
	}
	commit, err := object.GetCommit(r.storage, plumbing.NewHash(id))
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		r.parents[id] = nil
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	parents := make([]string, len(commit.ParentHashes))
	for i, parent := range commit.ParentHashes {
		parents[i] = parent.String()
	}
	r.parents[id] = parents
	return parents, nil
}

func (r *reader) Compare(ctx context.Context, from, to string) (map[string]gitrepo.Delta, error) {
	before, err := r.readFiles(ctx, from)
	if err != nil {
		return nil, r.unreadable(err)
	}
	after, err := r.readFiles(ctx, to)
	if err != nil {
		return nil, r.unreadable(err)
	}
	deltas := map[string]gitrepo.Delta{}
	for _, files := range []map[string]gitrepo.Version{before, after} {
		for path := range files {
			if before[path] != after[path] {
				deltas[path] = gitrepo.Delta{From: before[path], To: after[path]}
			}
		}
	}
	return deltas, nil
}

func (r *reader) VersionAt(_ context.Context, commitID, path string) (gitrepo.Version, error) {
	if commitID == "" {
		return gitrepo.Version{}, nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	commit, err := r.commit(plumbing.NewHash(commitID))
	if err != nil {
		return gitrepo.Version{}, r.unreadable(err)
	}
	tree, err := commit.Tree()
	if err != nil {
		return gitrepo.Version{}, r.unreadable(err)
	}
	// FindEntry also fails where one of the path's folders is a file.
	if entry, err := tree.FindEntry(path); err == nil && entry.Mode != filemode.Dir {
		return gitrepo.Version{Mode: uint32(entry.Mode), ID: entry.Hash.String()}, nil
	}
	return gitrepo.Version{}, nil
}
