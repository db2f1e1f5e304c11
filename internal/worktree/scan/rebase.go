package scan

import (
	"context"
	"slices"
)

// A whole rebase gives the files that a merge would. This file covers a rebase that stood halfway at
// the snapshot, or that does now.

// followRebase brings what such a rebase has done, and returns the tips that remain to be merged.
func (m *merger) followRebase(ctx context.Context, tips []string) (_ []string, err error) {
	then, now := m.then.History.Operation, m.repo.Unfinished()
	followed := then.Replaying
	switch {
	case then.Replaying != "" && now.Replaying == then.Replaying && len(now.Replayed) > 0:
		err = m.replay(ctx, now.Replayed[min(len(then.Replayed), len(now.Replayed)):], then.Replaying, then.Onto)
	case then.Replaying != "":
		err = m.finishRebase(ctx)
	case slices.Contains(tips, now.Onto):
		followed = now.Onto
		if err = m.bring(ctx, m.then.Head, now.Onto); err == nil {
			err = m.replay(ctx, now.Replayed, m.then.Head, now.Onto)
		}
	}
	return slices.DeleteFunc(tips, func(tip string) bool { return tip == followed }), err
}

// replay brings the commits one by one, as a rebase does. It passes over those that are not on the
// branch from onto to tip, since the agent made them.
func (m *merger) replay(ctx context.Context, ids []string, tip, onto string) error {
	branch, err := m.repo.Commits(ctx, []string{tip}, []string{onto})
	parents := make(map[string][]string, len(branch))
	for _, commit := range branch {
		parents[commit.ID] = commit.Parents
	}
	for i := 0; i < len(ids) && err == nil; i++ {
		if only := parents[ids[i]]; len(only) == 1 {
			err = m.bring(ctx, only[0], ids[i])
		}
	}
	return err
}

func (m *merger) abortedRebase() bool {
	tip := m.then.History.Operation.Replaying
	return tip != "" && m.repo.repoInfo.Head == tip
}

// finishRebase brings the commits that the rebase still had to replay at the snapshot.
func (m *merger) finishRebase(ctx context.Context) (err error) {
	stopped := m.then.History.Operation
	base := stopped.StoppedAt
	if m.abortedRebase() {
		base = m.then.Head
	} else if base == "" {
		if base, err = m.repo.MergeBase(ctx, m.then.Head, stopped.Replaying); err != nil {
			return err
		}
	}
	return m.bring(ctx, base, stopped.Replaying)
}
