package author

import (
	"context"
	"errors"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// An arrival is what other people's commits made of a file. It is found by merging those commits
// into the snapshot, in memory. A file that equals its arrival is theirs. A file that differs from
// it, or has none because of a conflict, was edited or resolved by the agent.
type arrival struct {
	// inHead, inIndex and onDisk are the results of merging into each of the snapshot's three versions.
	inHead, inIndex, onDisk blob
	// versions has every version that git may hold for the path without the agent's doing.
	versions []gitrepo.Version
	// conflict is set once a merge has failed. The path then has no arrival.
	conflict bool
	// landed is set if a finished merge or rebase has put the arrival into HEAD.
	landed bool
}

// findArrivals fills e.arrivals. It asks git nothing while HEAD stays where it was.
func (e *explanation) findArrivals(ctx context.Context) error {
	if e.Then.InGit || e.Snapshot.Untracked {
		return nil
	}
	for i, r := range e.Now.Repos {
		if r == nil {
			continue
		}
		m := &merger{diff: e.Diff, arrivals: e.arrivals, repo: r, then: e.Then.Repos[i]}
		if err := (follower{m}).run(ctx, e.own); err != nil {
			return err
		}
	}
	return nil
}

// follower retraces what happened to one repository's HEAD, and has the merger repeat it.
type follower struct{ *merger }

func (f follower) run(ctx context.Context, own map[string]bool) error {
	head := f.repo.Head
	start := f.then.Head
	// A submodule follows the commit that a merge in the outer repository has recorded for it.
	if outer := f.arrivals[slash.Parent(f.then.Mount)]; outer != nil && f.then.Mount != "" && outer.inHead.ID == head {
		return f.bring(ctx, start, head)
	}
	found, err := findProvenance(ctx, f.diff.Then, f.repo, own)
	rebaseWentOn := f.then.Past.Operation.Replaying != "" && head != start
	if err != nil || len(found.tips) == 0 && !rebaseWentOn {
		return err
	}
	if _, err := f.repo.Git.Resolve(ctx, start); start != "" && errors.Is(err, gitrepo.ErrNoRevision) {
		return nil // The agent has rewritten the history, and a gc has pruned the old one.
	}
	if len(found.results) > 0 && f.repo.Unfinished().Name == "" {
		f.finishedAt = found.results[len(found.results)-1]
	}
	tips, err := f.followRebase(ctx, found.tips)
	if err != nil {
		return err
	}
	for i, tip := range tips {
		if err := f.bringTip(ctx, tip, tips[:i], found.theirs); err != nil {
			return err
		}
	}
	return errors.Join(f.dropOwn(ctx, found.ownBelow), f.dropReturned(ctx, found.elsewhere), f.markLanded(ctx))
}

// bringTip merges one of other people's commits, with all that lies below it.
func (f follower) bringTip(ctx context.Context, tip string, earlier []string, theirs map[string]bool) error {
	base, err := f.repo.Git.MergeBase(ctx, f.then.Head, tip)
	if err != nil {
		return err
	}
	// Two tips can share commits, which the earlier one has brought already.
	for _, other := range earlier {
		if shared, _ := f.repo.Git.MergeBase(ctx, other, tip); theirs[shared] {
			base = shared
		}
	}
	return f.bring(ctx, base, tip)
}

// dropOwn takes back the paths that the agent changed in commits on which other people have built.
func (f follower) dropOwn(ctx context.Context, commits []gitrepo.Commit) error {
	for _, commit := range commits {
		parents := commit.Parents
		if len(parents) == 0 {
			parents = []string{""}
		}
		differs := map[string]int{}
		for _, parent := range parents {
			deltas, err := f.repo.Deltas(ctx, parent, commit.ID)
			if err != nil {
				return err
			}
			for path := range deltas {
				differs[path]++
				if differs[path] == len(parents) {
					f.arrivalAt(ctx, path).conflict = true
				}
			}
		}
	}
	return nil
}

// dropReturned takes back the paths whose arrival holds a change from one of the agent's own commits.
func (f follower) dropReturned(ctx context.Context, commits []gitrepo.Commit) error {
	for _, commit := range commits {
		// A commit that a gc has pruned shows nothing.
		deltas, _ := f.repo.Deltas(ctx, commit.Parents[0], commit.ID)
		for path, delta := range deltas {
			a := f.arrivals[path]
			if a == nil || a.conflict {
				continue
			}
			// To merge a change into a file that has it already changes nothing.
			holdsIt := func(file blob) bool {
				merged, ok := f.merge(ctx, path, blob{Version: delta.From}, file, blob{Version: delta.To})
				return ok && merged.Version == file.Version
			}
			// The agent may just have committed what was there at the snapshot.
			a.conflict = holdsIt(a.inHead) && !holdsIt(f.asSnapshot(ctx, path).onDisk)
		}
	}
	return ctx.Err()
}

// markLanded finds the arrivals that HEAD really had, so that undoing one is a change too.
func (f follower) markLanded(ctx context.Context) error {
	if f.finishedAt == "" {
		return nil
	}
	// An agent that has gone back to before the merge has undone nothing but the merge.
	if stands, err := isAncestor(ctx, f.repo, f.finishedAt, f.repo.Head); !stands {
		return err
	}
	deltas, err := f.repo.Deltas(ctx, f.then.Head, f.finishedAt)
	for path, delta := range deltas {
		if a := f.arrivals[path]; a != nil && slices.Contains(a.versions, delta.To) {
			a.landed = true
		}
	}
	return err
}

func isAncestor(ctx context.Context, r *scan.Repo, older, newer string) (bool, error) {
	beyond, err := r.Git.Commits(ctx, []string{older}, []string{newer})
	return err == nil && len(beyond) == 0, err
}

// creditArrivals compares the files with their arrivals in place of the snapshot.
func (e *explanation) creditArrivals(ctx context.Context) {
	for path, a := range e.arrivals {
		if a.conflict {
			delete(e.arrivals, path)
			continue
		}
		then := a.onDisk.asFile(path)
		now := e.Now.File(path)
		if e.Now.Repo(path).Entry(path).ID == then.Index.ID {
			then.Source = nil // Git has the blob, and can put it through its filters.
		}
		changed := e.Find(path)
		how := e.Now.Differs(ctx, &then, now)
		switch {
		case how == "" && changed != nil:
			changed.Author = change.OthersCommits
		case how == "":
		case changed != nil:
			changed.How = how
			changed.Then = &then
		case a.landed && !e.Then.Ignored.Has(path):
			e.Add(scan.NewChange(path, how, &then, now))
		}
	}
}
