package author

import (
	"context"
	"slices"
)

// A whole rebase gives the files that a merge would. This file covers a rebase that stood halfway at
// the snapshot, or that does now.

// followRebase brings what such a rebase has done, and returns the tips that remain to be merged.
func (f follower) followRebase(ctx context.Context, tips []string) (_ []string, err error) {
	then := f.then.Past.Operation
	now := f.repo.Unfinished()
	followed := then.Replaying
	switch {
	case then.Replaying != "" && now.Replaying == then.Replaying && len(now.Replayed) > 0:
		err = f.replay(ctx, now.Replayed[min(len(then.Replayed), len(now.Replayed)):], then.Replaying, then.Onto)
	case then.Replaying != "":
		err = f.finishRebase(ctx)
	case slices.Contains(tips, now.Onto):
		followed = now.Onto
		err = f.bring(ctx, f.then.Head, now.Onto)
		if err == nil {
			err = f.replay(ctx, now.Replayed, f.then.Head, now.Onto)
		}
	}
	return slices.DeleteFunc(tips, func(tip string) bool { return tip == followed }), err
}

// replay brings the commits one by one, as a rebase does. It passes over those that are not on the
// branch from onto to tip, since the agent made them.
func (f follower) replay(ctx context.Context, ids []string, tip, onto string) error {
	branch, err := f.repo.Git.Commits(ctx, []string{tip}, []string{onto})
	if err != nil {
		return err
	}
	parents := make(map[string][]string, len(branch))
	for _, commit := range branch {
		parents[commit.ID] = commit.Parents
	}
	for _, id := range ids {
		if len(parents[id]) != 1 {
			continue
		}
		if err := f.bring(ctx, parents[id][0], id); err != nil {
			return err
		}
	}
	return nil
}

// finishRebase brings the commits that the rebase still had to replay at the snapshot.
func (f follower) finishRebase(ctx context.Context) (err error) {
	stopped := f.then.Past.Operation
	base := stopped.StoppedAt
	if f.abortedRebase() {
		base = f.then.Head
	} else if base == "" {
		if base, err = f.repo.Git.MergeBase(ctx, f.then.Head, stopped.Replaying); err != nil {
			return err
		}
	}
	return f.bring(ctx, base, stopped.Replaying)
}
