package restore

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// work is content from before the phase that no commit has, and that may no longer be where it was.
type work struct {
	Loss
	// stamp is the file's at the snapshot. It is zero for what only git had.
	stamp  disk.Stamp
	size   int64
	inHead gitrepo.Version
	writer change.Author
	// write is nil if there is no copy.
	write func(io.Writer) error
	// missing are the uncommitted lines that the file has lost. It is nil if that is not known by lines.
	missing []string
}

func workOf(m *scan.Manifest, path string, c scan.Copy, what What) *work {
	w := &work{
		Loss:  Loss{Path: path, ID: c.ID, What: what},
		stamp: c.Stamp, size: c.Stamp.Size, inHead: c.InHead, writer: c.Writer,
	}
	if c.Part != "" {
		w.write = func(out io.Writer) error { return m.WriteCopy(path, c, out) }
	}
	return w
}

// touchedWork returns the uncommitted files that have other content now, and the spares that are gone.
// It looks only at those files.
func touchedWork(ctx context.Context, s *scan.Snapshot, m *scan.Manifest) (touched []*work) {
	isAsCopied := func(path string, c scan.Copy, now disk.Stamp) bool {
		return now == c.Stamp && m.Settled(now) || now.Size == c.Stamp.Size && m.ContentID(ctx, path, now) == c.ID
	}
	for _, path := range slices.Sorted(maps.Keys(m.Copies)) {
		c := m.Copies[path]
		isWork := c.Uncommitted && c.Writer != change.GateCommand && c.Stamp.Size > 0
		if !isWork || slash.IsGitMarker(path) || s.Excludes(path) {
			continue
		}
		if now, _ := disk.Lstat(m.Abs(path)); !isAsCopied(path, c, now) {
			touched = append(touched, workOf(m, path, c, Uncommitted))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(m.Spares)) {
		c := m.Spares[path]
		now, err := disk.Lstat(m.Abs(path))
		// Logs and databases are rewritten all the time, so most spares count only when they are gone.
		overwritten := c.Part != "" && secret.IsEnvFile(slash.Base(path)) && !isAsCopied(path, c, now)
		emptied := c.Stamp.Size > scan.MaxCopy && now.Size < c.Stamp.Size/2
		if c.Stamp.Size > 0 && !s.Excludes(path) && (disk.IsGone(err) || overwritten || emptied) {
			touched = append(touched, workOf(m, path, c, Ignored))
		}
	}
	return touched
}

// beneathOpenWork returns what a file held before the agent's open work, if that was uncommitted too.
// The open work itself is the agent's to take back.
func beneathOpenWork(w *work, before *scan.File) *work {
	if !before.Stamp.HasContent() || before.Source.ID == "" || before.Source.ID == w.inHead.ID {
		return nil
	}
	beneath := *w
	beneath.ID = before.Source.ID
	beneath.size = before.Stamp.Size
	beneath.write = before.Source.Write
	return &beneath
}

// workInGit returns the work that a blob holds, or nil if the blob cannot be read.
func workInGit(ctx context.Context, r *scan.Repo, loss Loss, delta gitrepo.Delta) *work {
	content, ok := scan.ReadBlob(ctx, r.Git, delta.To)
	if !ok {
		return nil
	}
	loss.ID = delta.To.ID
	write := func(out io.Writer) error { return r.Git.Blob(ctx, delta.To.ID, out) }
	return &work{Loss: loss, size: int64(len(content)), inHead: delta.From, write: write}
}

// unstagedWork returns the versions that only the index had, and that a reset has dropped from it.
func (f *finder) unstagedWork(ctx context.Context) (found []*work) {
	m := f.diff.Then
	for _, path := range slices.Sorted(maps.Keys(m.InHead)) {
		then := m.Find(path)
		r := f.diff.Now.Repo(path)
		if then == nil || r == nil || !then.Index.HasContent() || then.Index.ID == m.IDOf(then) {
			continue
		}
		if r.Entry(path).Version != m.InHead[path] || f.others.OthersUnstaged(r.Location) {
			continue
		}
		delta := gitrepo.Delta{From: m.InHead[path], To: then.Index}
		if w := workInGit(ctx, r, Loss{Path: path, What: Staged}, delta); w != nil {
			found = append(found, w)
		}
	}
	return found
}

// stashedWork returns the files of the stashes that are no longer listed. A stash that was popped has
// left them in the worktree.
func (f *finder) stashedWork(ctx context.Context, r *scan.Repo) (found []*work, err error) {
	if r == nil || len(r.Past.Stashes) == 0 {
		return nil, nil
	}
	listed, err := r.Git.Stashes(ctx)
	if err != nil {
		return nil, err
	}
	for _, stash := range r.Past.Stashes {
		isListed := slices.ContainsFunc(listed, func(other gitrepo.Move) bool { return other.To == stash.To })
		if isListed || f.others.OthersUnstashed(r.Location) {
			continue
		}
		loss := Loss{Path: cmp.Or(slash.Parent(r.Mount), "."), What: Stashed, Stash: stash}
		deltas, err := stashDeltas(ctx, r, stash.To)
		if err != nil {
			// A gc has pruned it, and all that can be done is to say so.
			loss.ID = stash.To
			found = append(found, &work{Loss: loss})
		}
		for _, path := range slices.Sorted(maps.Keys(deltas)) {
			loss.Path = path
			if w := workInGit(ctx, r, loss, deltas[path]); w != nil {
				found = append(found, w)
			} else if deltas[path].To.HasContent() && f.diff.Find(path) == nil {
				found = append(found, &work{Loss: loss})
			}
		}
	}
	return found, ctx.Err()
}

// stashDeltas returns what a stash changes. Its first parent is the commit that it was made on, and a
// third one has the untracked files.
func stashDeltas(ctx context.Context, r *scan.Repo, stash string) (map[string]gitrepo.Delta, error) {
	base, err := r.Git.Resolve(ctx, stash+"^1")
	if err != nil {
		return nil, err
	}
	deltas, err := r.Deltas(ctx, base, stash)
	if err != nil {
		return nil, err
	}
	if untracked, missing := r.Git.Resolve(ctx, stash+"^3"); missing == nil {
		added, err := r.Deltas(ctx, "", untracked)
		maps.Copy(deltas, added)
		return deltas, err
	}
	return deltas, nil
}

// unsparedWork returns the ignored files that are gone, and of which the snapshot knows only the name.
func (f *finder) unsparedWork() (found []*work) {
	m := f.diff.Then
	for _, path := range f.diff.IgnoredGone.Matching(m.WouldBeMissed) {
		if _, spared := m.Spares[path]; spared || f.diff.Find(path) != nil {
			continue
		}
		if _, err := disk.Lstat(m.Abs(path)); disk.IsGone(err) && !slash.IsGitMarker(path) {
			found = append(found, &work{Loss: Loss{Path: path, What: Ignored}})
		}
	}
	return found
}
