package openwork

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// maxLayers bounds what a session that never passes can pile up.
const maxLayers = 32

// Ending is how a turn ended.
type Ending struct {
	// Diff has the earlier work laid over it.
	Diff *scan.Diff
	// Repos are open. Heads has, in their order, the commit at which the agent left each.
	Repos scan.Repos
	Heads []string
}

// With returns the work that is open after a turn that did not pass: the changes that are or may be the agent's.
func (w *Work) With(ctx context.Context, end Ending) (*Work, error) {
	m := end.Diff.Then
	next := &Work{record: w.record, contents: w.contents}
	next.Dir = m.Dir
	next.Files = map[string]*file{}
	next.Repos = make([]scan.RepoInfo, len(m.Repos))
	for i, r := range m.Repos {
		next.Repos[i] = scan.RepoInfo{Location: r.Location, Hash: r.Hash, Mount: r.Mount, Prefix: r.Prefix}
		next.Repos[i].Head = end.Heads[i]
	}
	if w.IsEmpty() {
		next.Began = time.Unix(0, m.Began)
		next.Start = change.Head{Commit: m.Repos[0].Head, Branch: m.Repos[0].Branch}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, changed := range end.Diff.Changes() {
		if !staysOpen(end.Diff, changed) {
			continue
		}
		f := new(file)
		if earlier := w.Files[changed.Path]; earlier != nil {
			*f = *earlier
		}
		next.Files[changed.Path] = f
		group.Go(func() error { return next.describe(ctx, end, changed, f) })
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("store the open work: %w", err)
	}
	next.addLayer()
	return next, nil
}

func staysOpen(diff *scan.Diff, changed *scan.Change) bool {
	mayBeAgents := changed.Author == change.Agent || changed.Author == change.Unknown
	isFile := !slash.IsGitMarker(changed.Path) && !changed.IsFolder() && !diff.IsSubmodule(changed)
	return mayBeAgents && isFile && !changed.IsUndone() && !diff.Snapshot.Excludes(changed.Path)
}

// describe fills in an open file. It has the earlier turns' values if it was open before.
func (w *Work) describe(ctx context.Context, end Ending, changed *scan.Change, f *file) (err error) {
	m := end.Diff.Then
	path := changed.Path
	f.File = changed.File
	f.Open = true
	f.Repo = m.Owner(path)
	f.Ignored = changed.Ignored
	f.Stamp = w.stamp(path)
	if f.Left, err = w.contents.addFile(ctx, m.HashFor(path), m.Abs(path), f.Stamp); err != nil {
		return err
	}
	if !changed.Open {
		if f.Before, err = w.storeBefore(ctx, end, changed, f.Left); err != nil {
			return err
		}
		f.Innocent = innocentVersions(end.Diff, changed)
	}
	r := end.Diff.Now.Repo(path)
	if r == nil {
		return nil
	}
	_, f.InHead = r.Versions(path)
	if head := end.Heads[f.Repo]; head != r.Head && end.Repos[f.Repo] != nil {
		f.InHead, _ = end.Repos[f.Repo].Git.VersionAt(ctx, head, r.ToRepo(path)) // A pruned commit holds nothing.
		f.Committed = !f.isInnocent(f.InHead)
	}
	return nil
}

func (w *Work) storeBefore(ctx context.Context, end Ending, changed *scan.Change, now content) (content, error) {
	then := changed.Then
	switch {
	case changed.How == "":
		return now, nil
	case then == nil || !then.Stamp.HasContent():
		return content{}, nil
	}
	m := end.Diff.Then
	lost := content{Exists: true, Mode: then.Stamp.Mode, Size: then.Stamp.Size}
	if then.Stamp.Size > scan.MaxCopy {
		return lost, nil
	}
	// A hard link to the snapshot's copy takes no room.
	if part := m.OwnPart(then); part != "" && os.Link(part, w.contents.name(m.IDOf(then))) == nil {
		return content{Exists: true, Mode: then.Stamp.Mode, Size: then.Stamp.Size, ID: m.IDOf(then), Stored: true}, nil
	}
	var unreadable error
	before, err := w.contents.add(m.HashFor(then.Path), then.Stamp.Mode, func(out io.Writer) error {
		_, unreadable = m.WriteOriginal(ctx, end.Repos, then, out)
		return unreadable
	})
	if unreadable != nil {
		return lost, ctx.Err()
	}
	return before, err
}

// innocentVersions returns what git had for a path at the snapshot, and what it has now unless that is the change.
func innocentVersions(diff *scan.Diff, changed *scan.Change) []gitrepo.Version {
	versions := []gitrepo.Version{{}}
	if then := diff.Then.Find(changed.Path); then != nil {
		versions[0] = then.Index
	}
	if inHead, wasStaged := diff.Then.InHead[changed.Path]; wasStaged {
		versions = append(versions, inHead)
	}
	if r := diff.Now.Repo(changed.Path); r != nil {
		inIndex, inHead := r.Versions(changed.Path)
		if !changed.Committed {
			versions = append(versions, inHead)
		}
		if !changed.Staged && inIndex != inHead {
			versions = append(versions, inIndex)
		}
	}
	return slices.Compact(versions)
}

// addLayer adds the files as they are now to the layers, and takes out those that are no longer open.
func (w *Work) addLayer() {
	var layers []map[string]content
	for _, earlier := range w.Layers {
		earlier = maps.Clone(earlier)
		maps.DeleteFunc(earlier, func(path string, _ content) bool { return w.Files[path] == nil })
		layers = append(layers, earlier)
	}
	newest := map[string]content{}
	for path, f := range w.Files {
		if f.Left.Stored || !f.Left.Exists {
			newest[path] = f.Left
		}
	}
	layers = slices.CompactFunc(append(layers, newest), maps.Equal)
	if len(layers) > maxLayers {
		layers = slices.Delete(layers, maxLayers/2, maxLayers/2+1)
	}
	w.Layers = layers
}
