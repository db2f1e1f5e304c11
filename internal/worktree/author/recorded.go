package author

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// compareRecorded finds work that the index or HEAD holds, whatever the file says now. HEAD is known
// by how it differs from the index, so this needs no commit that an amend and a gc could have pruned.
func (e *explanation) compareRecorded(ctx context.Context) {
	stillTracked := 0
	for _, r := range e.Now.Repos {
		if r != nil {
			stillTracked += e.compareIndex(ctx, r)
		}
	}
	// The agent may have taken an arrival out of the index or HEAD again.
	for path, a := range e.arrivals {
		if a.landed {
			e.compareVersions(ctx, path)
		}
	}
	wereTracked := 0
	for i := range e.Then.Files {
		if e.Then.Files[i].Index.Mode != 0 {
			wereTracked++
		}
	}
	if wereTracked == stillTracked {
		return
	}
	for _, then := range e.Then.Files {
		if r := e.Now.Repo(then.Path); r != nil && then.Index.Mode != 0 && !r.Tracks(then.Path) {
			e.compareVersions(ctx, then.Path)
		}
	}
}

// compareIndex compares the paths that a repository's index or HEAD has. It returns how many of
// those in the index were there at the snapshot too.
func (e *explanation) compareIndex(ctx context.Context, r *scan.Repo) (stillTracked int) {
	files := e.Then.Files
	for i := range r.Index {
		entry := &r.Index[i]
		// The files are in the order of the index as it was, which spares most lookups.
		var then *scan.File
		if len(files) > 0 && files[0].Path == entry.Path {
			then = &files[0]
			files = files[1:]
		} else {
			then = snapshotFile(e.Then, entry.Path)
			for len(files) > 0 && files[0].Path <= entry.Path {
				files = files[1:]
			}
		}
		if then.Index.Mode != 0 {
			stillTracked++
		}
		if then.Index != entry.Version {
			e.compareVersions(ctx, entry.Path)
		}
	}
	for path := range r.InHead {
		e.compareVersions(ctx, path)
	}
	return stillTracked
}

func (e *explanation) compareVersions(ctx context.Context, path string) {
	r := e.Now.Repo(path)
	if r == nil {
		return
	}
	inIndex, inHead := r.Versions(path)
	staged := !e.predates(ctx, path, inIndex)
	committed := staged
	if inHead != inIndex {
		committed = !e.predates(ctx, path, inHead)
	}
	if !staged && !committed {
		return
	}
	changed := e.Find(path)
	if changed == nil || changed.Author != change.Agent {
		hasContent := func(v gitrepo.Version) bool { return v.HasContent() || v.Mode == gitrepo.ModeUnmerged }
		how, ignored := e.Ignored(path)
		isWork := (staged && hasContent(inIndex) || committed && hasContent(inHead)) && (!ignored || how != "")
		changed = &scan.Change{File: change.File{Path: path, Author: change.Agent, Incidental: !isWork}}
		e.Put(changed)
	}
	changed.Staged = staged && inIndex != inHead
	changed.Committed = committed
}

// predates reports whether a version is not the agent's work: HEAD, the index or the worktree had it at
// the snapshot, or other people's commits or a gate wrote it. Committing a person's edit along with the
// rest changes no file.
func (e *explanation) predates(ctx context.Context, path string, version gitrepo.Version) bool {
	if a := e.arrivals[path]; a != nil && (a.landed || slices.Contains(a.versions, version)) {
		return slices.Contains(a.versions, version)
	}
	then := snapshotFile(e.Then, path)
	if inHead, staged := e.Then.InHead[path]; version == then.Index || staged && version == inHead {
		return true
	}
	var byGate []string
	if cover, _ := e.Guard.Protection(path); cover < pattern.Swept {
		byGate = e.ledger[path].IDs
	}
	switch version.Mode {
	case 0:
		_, wasFolder := e.Then.Folders[path]
		return !then.Stamp.Exists && !then.InGit && !wasFolder || slices.Contains(byGate, "")
	case gitrepo.ModeUnmerged:
		return false
	case gitrepo.ModeSubmodule:
		// The files of a nested repository that was there are watched themselves.
		return slices.ContainsFunc(e.Then.Repos, func(r scan.RepoInfo) bool {
			return r.Mount == path+"/" && r.Head == version.ID
		})
	}
	return slices.Contains(byGate, version.ID) || e.wasOnDisk(ctx, then, version)
}

// wasOnDisk reports whether git may have made a version from the file as it was at the snapshot.
func (e *explanation) wasOnDisk(ctx context.Context, then *scan.File, version gitrepo.Version) bool {
	// Where core.fileMode is off, git records a mode of its own choice.
	gitsChoice := cmp.Or(then.Index.Mode, gitrepo.ModeFile)
	if version.Mode != then.Stamp.GitMode() && version.Mode != gitsChoice {
		return false
	}
	copied, wasCopied := e.Then.Copies[then.Path]
	changed := e.Find(then.Path)
	switch {
	case version.ID == e.Then.IDOf(then):
		return true
	case !wasCopied && (then.InGit || !then.Stamp.HasContent()):
		return false
	case changed == nil || changed.How == "":
		// The file is as it was, so git may have made this blob from it through a filter.
		return e.Now.IsCheckoutOf(ctx, then.Path, version.ID, e.Now.File(then.Path))
	}
	return wasCopied && version.ID == copied.ID
}

// HoldsWork reports whether a commit does more than record files as the snapshot had them. To commit a
// file for which isOpen holds is work too.
func HoldsWork(ctx context.Context, m *scan.Manifest, r *scan.Repo, commit gitrepo.Commit, isOpen func(string) bool) bool {
	deltas, _ := r.Deltas(ctx, commit.Parents[0], commit.ID) // A commit that a gc has pruned holds nothing.
	for path, delta := range deltas {
		if isOpen(path) || !wasAtSnapshot(m, r, path, delta.To) {
			return true
		}
	}
	return false
}

func wasAtSnapshot(m *scan.Manifest, r *scan.Repo, path string, version gitrepo.Version) bool {
	then := snapshotFile(m, path)
	if version == then.Index || version.ID == m.IDOf(then) {
		return true
	}
	// Git may have converted its line endings.
	copied, wasCopied := m.Copies[path]
	var text bytes.Buffer
	if !wasCopied || copied.Stamp.Size > lines.MaxBytes || m.WriteCopy(path, copied, &text) != nil {
		return false
	}
	return version.ID == r.BlobID(bytes.ReplaceAll(text.Bytes(), []byte("\r\n"), []byte("\n")))
}
