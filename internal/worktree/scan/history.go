package scan

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
)

// History implements change.Set.
func (r Reader) History(context.Context) (change.History, error) {
	if r.then.snapshot.Untracked {
		return nil, errors.New("the snapshot reads no repository, so it has no commits")
	}
	return history{r.diff.Now, r.repos[0]}, nil
}

type history struct {
	now *Present
	own *Repo
}

func (h history) IsAncestor(ctx context.Context, older, newer string) (bool, error) {
	if older == newer || older == "" {
		return true, nil
	}
	// A commit that an amend and a gc have pruned is the ancestor of nothing.
	older, err := h.own.Git.Resolve(ctx, older)
	if errors.Is(err, gitrepo.ErrNoRevision) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	beyond, err := h.own.Git.Commits(ctx, []string{older}, []string{newer})
	return len(beyond) == 0 && err == nil, err
}

func (h history) Unfinished(context.Context) (string, error) { return h.own.Unfinished().Name, nil }

func (h history) RemoteBranches(ctx context.Context, branch string) (map[string]string, error) {
	refs, err := h.own.Git.Refs(ctx)
	if err != nil {
		return nil, err
	}
	settings, err := h.own.Git.Settings(ctx)
	if err != nil {
		return nil, err
	}
	merged := strings.TrimPrefix(settings["branch."+branch+".merge"], "refs/heads/")
	upstream := settings["branch."+branch+".remote"] + "/" + merged
	branches := map[string]string{}
	for ref, commit := range refs {
		name, isRemote := strings.CutPrefix(ref, "refs/remotes/")
		_, onRemote, _ := strings.Cut(name, "/")
		if isRemote && (onRemote == branch || name == upstream) {
			branches[name] = commit
		}
	}
	return branches, nil
}

func (h history) Uncommitted(ctx context.Context, paths []string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		r := h.now.Repo(path)
		if r == nil {
			return false
		}
		if _, staged := r.InHead[path]; staged {
			return false
		}
		inHead := FileInGit(path, r.Entry(path).Version)
		return h.now.Differs(ctx, &inHead, h.now.File(path)) == ""
	}), ctx.Err()
}
