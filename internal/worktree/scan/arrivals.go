package scan

import (
	"context"
	"errors"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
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

// findArrivals fills c.arrivals. It asks git nothing while HEAD stays where it was.
func (c *comparison) findArrivals(ctx context.Context) error {
	c.arrivals = map[string]*arrival{}
	for i, r := range c.repos {
		if r == nil || c.m.Base != "" || c.snapshot.Untracked {
			continue
		}
		if err := (&merger{comparison: c, repo: r, then: c.m.Repos[i]}).run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) run(ctx context.Context) error {
	head, start, stopped := m.repo.repoInfo.Head, m.then.Head, m.then.History.Operation
	// A submodule follows the commit that a merge in the outer repository has recorded for it.
	if outer := m.arrivals[parent(m.then.Mount)]; outer != nil && m.then.Mount != "" && outer.inHead.ID == head {
		return m.bring(ctx, start, head)
	}
	found, err := m.snapshot.provenance(ctx, m.repo, m.then)
	if err != nil || len(found.tips) == 0 && (stopped.Replaying == "" || head == start) {
		return err
	}
	if _, err := m.repo.Resolve(ctx, start); start != "" && errors.Is(err, gitrepo.ErrNoRevision) {
		return nil // The agent has rewritten the history, and a gc has pruned the old one.
	}
	if len(found.results) > 0 && m.repo.Unfinished().Name == "" {
		m.finishedAt = found.results[len(found.results)-1]
	}
	tips, err := m.followRebase(ctx, found.tips)
	for i := 0; i < len(tips) && err == nil; i++ {
		err = m.bringTip(ctx, tips[i], tips[:i], found.theirs)
	}
	if err != nil {
		return err
	}
	return errors.Join(m.dropOwn(ctx, found.ownBelow), m.dropReturned(ctx, found.elsewhere), m.markLanded(ctx))
}

// bringTip merges one of other people's commits, with all that lies below it.
func (m *merger) bringTip(ctx context.Context, tip string, earlier []string, theirs map[string]bool) error {
	base, err := m.repo.MergeBase(ctx, m.then.Head, tip)
	if err != nil {
		return err
	}
	// Two tips can share commits, which the earlier one has brought already.
	for _, other := range earlier {
		if shared, _ := m.repo.MergeBase(ctx, other, tip); theirs[shared] {
			base = shared
		}
	}
	return m.bring(ctx, base, tip)
}

// dropOwn takes back the paths that the agent changed in commits on which other people have built.
func (m *merger) dropOwn(ctx context.Context, commits []gitrepo.Commit) error {
	for _, commit := range commits {
		parents := commit.Parents
		if len(parents) == 0 {
			parents = []string{""}
		}
		differs := map[string]int{}
		for _, parent := range parents {
			deltas, err := m.deltas(ctx, parent, commit.ID)
			if err != nil {
				return err
			}
			for path := range deltas {
				if differs[path]++; differs[path] == len(parents) {
					m.arrivalAt(ctx, path).conflict = true
				}
			}
		}
	}
	return nil
}

// dropReturned takes back the paths whose arrival holds a change from one of the agent's own commits.
func (m *merger) dropReturned(ctx context.Context, commits []gitrepo.Commit) error {
	for _, commit := range commits {
		// A commit that a gc has pruned shows nothing.
		deltas, _ := m.deltas(ctx, commit.Parents[0], commit.ID)
		for path, delta := range deltas {
			a := m.arrivals[path]
			if a == nil || a.conflict {
				continue
			}
			// To merge a change into a file that has it already changes nothing.
			holdsIt := func(file blob) bool {
				merged, ok := m.merge(ctx, path, blob{Version: delta.From}, file, blob{Version: delta.To})
				return ok && merged.Version == file.Version
			}
			// The agent may just have committed what was there at the snapshot.
			a.conflict = holdsIt(a.inHead) && !holdsIt(m.asSnapshot(ctx, path).onDisk)
		}
	}
	return ctx.Err()
}

// markLanded finds the arrivals that HEAD really had, so that undoing one is a change too.
func (m *merger) markLanded(ctx context.Context) error {
	last := m.finishedAt
	if last == "" {
		return nil
	}
	// An agent that has gone back to before the merge has undone nothing but the merge.
	if beyond, err := m.repo.Commits(ctx, []string{last}, []string{m.repo.repoInfo.Head}); err != nil || len(beyond) > 0 {
		return err
	}
	deltas, err := m.deltas(ctx, m.then.Head, last)
	for path, delta := range deltas {
		if a := m.arrivals[path]; a != nil && slices.Contains(a.versions, delta.To) {
			a.landed = true
		}
	}
	return err
}

// creditArrivals compares the files with their arrivals in place of the snapshot.
func (c *comparison) creditArrivals(ctx context.Context) error {
	for path, a := range c.arrivals {
		if a.conflict {
			delete(c.arrivals, path)
			continue
		}
		then, now := a.onDisk.asFile(path), c.fileNow(path)
		entry, _ := gitrepo.FindEntry(c.repos[c.m.owner(path)].index, path)
		if entry.ID == then.Index.ID {
			then.merged = nil // Git has the blob, and can put it through its filters.
		}
		changed := c.changes[path]
		switch how := c.compare(ctx, &then, now); {
		case how == "" || entry.SkipWorktree && !now.Exists:
			if changed != nil {
				changed.Author = change.OthersCommits
			}
		case changed != nil:
			changed.How, changed.then = how, &then
		case a.landed && !c.ignoredThen.has(path):
			c.add(ctx, newChange(path, how, &then, now))
		}
	}
	return ctx.Err()
}
