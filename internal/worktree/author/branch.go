package author

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// FollowSwitch returns the manifest to judge a turn from, if a switch to a branch that existed is no
// work. After such a switch it also names that branch. The commits in own are the agent's, so what they
// changed there is still its work.
func FollowSwitch(ctx context.Context, m *scan.Manifest, own map[string]bool) (*scan.Manifest, string, error) {
	then := m.Repos[0]
	// Finishing a rebase leads from a detached HEAD to a branch, and is no switch.
	if branch, ok := then.BranchInHeadFile(); ok && branch == then.Branch || then.Past.Operation.Name != "" {
		return m, "", nil
	}
	all, err := m.OpenRepos(ctx)
	if err != nil {
		return nil, "", err
	}
	defer all.Close()
	s := &branchSwitch{manifest: m, repo: all[0], then: then}
	if s.repo.Branch == then.Branch {
		return m, "", nil
	}
	if s.log, err = s.repo.Git.HeadLog(ctx); err != nil {
		return nil, "", err
	}
	base, err := s.findBase(ctx)
	if err != nil || base == "" {
		return m, "", err
	}
	there, err := s.manifestAt(ctx, base, own)
	return there, cmp.Or(s.repo.Branch, base[:12]), err
}

type branchSwitch struct {
	manifest *scan.Manifest
	repo     *scan.Repo
	then     scan.RepoInfo
	log      []gitrepo.Move
}

// findBase returns the commit that the new branch was at before the agent came to it. It is empty
// for a branch that the agent has made from where it was.
func (s *branchSwitch) findBase(ctx context.Context) (string, error) {
	refs, err := s.manifest.Refs(s.then.Past)
	if tip := refs["refs/heads/"+s.repo.Branch]; err != nil || tip != "" {
		return tip, err
	}
	// The branch is new here. It may have been made from another one, or from one of a remote.
	came, err := readOrigins(ctx, s.repo)
	if err != nil {
		return "", err
	}
	existed := came.fetched
	for name, tip := range refs {
		if !strings.HasPrefix(name, "refs/tags/") && name != gitrepo.StashRef {
			existed[tip] = true
		}
	}
	for _, move := range slices.Backward(s.then.Past.Mark.After(s.log)) {
		if !isCheckout(move) || !existed[move.To] {
			continue
		}
		if move.To == s.then.Head {
			break
		}
		if leadsHere, err := isAncestor(ctx, s.repo, move.To, s.repo.Head); err != nil || leadsHere {
			return move.To, err
		}
	}
	return "", nil
}

func (s *branchSwitch) manifestAt(ctx context.Context, base string, own map[string]bool) (*scan.Manifest, error) {
	info := s.then
	info.Head = base
	info.Branch = s.repo.Branch
	left := s.then.Head
	first := len(s.log) - len(s.then.Past.Mark.After(s.log))
	for i := first; i < len(s.log); i++ {
		if isCheckout(s.log[i]) && s.log[i].To == base {
			info.Past.Mark = scan.MarkOf(s.log[:i+1])
			break
		}
		left = s.log[i].To
	}
	// What was committed before the switch has stayed behind with the first branch.
	stayed, err := s.repo.Deltas(ctx, s.then.Head, left)
	if err != nil {
		return nil, err
	}
	switched, err := s.repo.Deltas(ctx, s.then.Head, base)
	if err != nil {
		return nil, err
	}
	versions := map[string]gitrepo.Version{}
	for path, delta := range stayed {
		versions[path] = delta.From
	}
	for path, delta := range switched {
		versions[path] = delta.To
	}
	if err := s.undoOwn(ctx, base, own, versions); err != nil {
		return nil, err
	}
	there := s.manifest.OnBranch(info, versions)
	maps.DeleteFunc(there.Copies, func(path string, c scan.Copy) bool { return stayed[path].To.ID == c.ID })
	return there, nil
}

// undoOwn takes the agent's own commits out of the versions that a branch has. A file that somebody
// else has committed since stays as it is.
func (s *branchSwitch) undoOwn(
	ctx context.Context, tip string, own map[string]bool, versions map[string]gitrepo.Version,
) error {
	if len(own) == 0 {
		return nil
	}
	commits, err := s.repo.Git.Commits(ctx, []string{tip}, []string{s.then.Head})
	if err != nil {
		return err
	}
	for _, commit := range commits {
		if !own[commit.ID] || len(commit.Parents) != 1 {
			continue
		}
		deltas, err := s.repo.Deltas(ctx, commit.Parents[0], commit.ID)
		if err != nil {
			return err
		}
		for path, delta := range deltas {
			if version, differs := versions[path]; differs && version == delta.To {
				versions[path] = delta.From
			}
		}
	}
	return nil
}
