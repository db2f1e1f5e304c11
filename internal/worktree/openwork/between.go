package openwork

import (
	"context"
	"maps"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// CatchUp brings the work up to date with what the person has done since the last turn. It returns the
// files that a commit has closed. It looks only at the open files. byAgent says whether the agent made
// the last move of a repository's HEAD, as one of its background tasks may have.
func (w *Work) CatchUp(
	ctx context.Context, backend gitrepo.Backend, byAgent func(gitrepo.Location) bool,
) (committed []string, err error) {
	for i := range w.Repos {
		closed, err := w.followCommits(ctx, backend, i, byAgent)
		if err != nil {
			return nil, err
		}
		committed = append(committed, closed...)
	}
	for path, f := range w.Files {
		if now := w.stamp(path); now != f.Stamp {
			if err := w.takeInEdit(ctx, f, now); err != nil {
				return nil, err
			}
			f.How = howChanged(f.Before, f.Left)
		}
		if f.How == "" && !f.Staged && !f.Committed {
			w.close(path)
		}
	}
	slices.Sort(committed)
	return committed, nil
}

func (w *Work) stamp(path string) disk.Stamp {
	now, _ := disk.Lstat(w.abs(path))
	if !now.HasContent() {
		return disk.Stamp{}
	}
	return now
}

func howChanged(before, now content) change.How {
	switch {
	case before.equal(now) || before == now:
		return ""
	case !now.Exists:
		return change.Deleted
	case !before.Exists:
		return change.Added
	case before.ID == now.ID:
		return change.ModeChanged
	}
	return change.Modified
}

// followCommits looks at what has become of the open files in one repository's HEAD and index.
func (w *Work) followCommits(
	ctx context.Context, backend gitrepo.Backend, repo int, byAgent func(gitrepo.Location) bool,
) (closed []string, err error) {
	info := &w.Repos[repo]
	files := slices.DeleteFunc(slices.Collect(maps.Values(w.Files)), func(f *file) bool { return f.Repo != repo })
	if len(files) == 0 || !info.Exists() {
		return nil, nil
	}
	git, err := backend.Open(ctx, info.Location)
	if err != nil {
		return nil, err
	}
	defer git.Close()
	if err := noteUnstaged(ctx, git, *info, files); err != nil || git.Head() == info.Head {
		return nil, err
	}
	left := info.Head
	info.Head = git.Head()
	isAgents := byAgent(info.Location)
	if repo == 0 && !isAgents {
		w.Start.Commit = info.Head
		w.Start.Branch, _ = git.Branch(ctx) // It is only a name.
	}
	// If a gc has pruned the old commit, nothing can be told, and the files stay open.
	deltas, _ := git.Compare(ctx, left, info.Head)
	for _, f := range files {
		delta, moved := deltas[info.ToRepo(f.Path)]
		if !moved {
			continue
		}
		f.InHead = delta.To
		f.Committed = !f.isInnocent(delta.To)
		if f.Committed && !isAgents && w.takeInCommit(ctx, git, f, delta) {
			closed = append(closed, f.Path)
			w.close(f.Path)
		}
	}
	return closed, ctx.Err()
}

// noteUnstaged finds the files whose open work is no longer in the index.
func noteUnstaged(ctx context.Context, git gitrepo.Repository, info scan.RepoInfo, files []*file) error {
	if !slices.ContainsFunc(files, func(f *file) bool { return f.Staged }) {
		return nil
	}
	index, err := git.Index(ctx)
	for _, f := range files {
		entry, _ := gitrepo.FindEntry(index, info.ToRepo(f.Path))
		f.Staged = f.Staged && !f.isInnocent(entry.Version)
	}
	return err
}

// takeInCommit reports whether a person's commit holds a file's open work. If it has only a part of
// that, or something else, the file stays open and is judged from the commit.
func (w *Work) takeInCommit(ctx context.Context, git gitrepo.Repository, f *file, delta gitrepo.Delta) (holds bool) {
	blob, isRead := scan.ReadBlob(ctx, git, delta.To)
	inHead := string(blob)
	before, wasText := w.contents.text(f.Before)
	left, isText := w.contents.text(f.Left)
	if !isRead || !wasText || !isText || !lacksChange(inHead, before, left) {
		return true
	}
	now, _ := disk.ReadContent(w.abs(f.Path), w.stamp(f.Path), lines.MaxBytes)
	if withLF(string(now)) == withLF(inHead) {
		return true // The person has taken some of the work back, and committed the rest.
	}
	// What the person had left uncommitted before the open work is still theirs.
	old, _ := scan.ReadBlob(ctx, git, delta.From)
	text, ok := mergeText(string(old), inHead, before)
	if !ok {
		text = inHead
	}
	if rest, err := w.contents.addText(w.Repos[f.Repo].Hash, f.Before.Mode, text); err == nil {
		f.Before = rest
	}
	f.addInnocent(delta.To)
	f.Committed = false
	return false
}
