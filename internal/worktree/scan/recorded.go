package scan

import (
	"context"
	"maps"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/pattern"
)

// compareRecorded finds work that the index or HEAD holds, whatever the file says now. HEAD is known
// by how it differs from the index, so this needs no commit that an amend and a gc could have pruned.
func (c *comparison) compareRecorded(ctx context.Context) error {
	tracked, next := 0, 0
	for _, r := range c.repos {
		if r == nil {
			continue
		}
		for _, entry := range r.index {
			inHead, staged := r.inHead[entry.Path]
			if !staged {
				inHead = entry.Version
			}
			// The files are in the order of the index as it was.
			at := next
			if at == len(c.m.files) || c.m.files[at].Path != entry.Path {
				at = c.watched.find(entry.Path)
			}
			var then *file
			if at >= 0 {
				then, next = &c.m.files[at], at+1
			}
			if then != nil && then.Index.Mode != 0 {
				tracked++
			}
			if then == nil || then.Index != entry.Version || then.Index != inHead {
				c.compareVersions(ctx, entry.Path, entry.Version, inHead)
			}
		}
		for path, inHead := range r.inHead {
			if !r.tracks(path) {
				c.compareVersions(ctx, path, gitrepo.Version{}, inHead)
			}
		}
	}
	c.compareLanded(ctx)
	c.findUnstaged()
	for i := range c.m.files {
		if c.m.files[i].Index.Mode != 0 {
			tracked--
		}
	}
	if tracked == 0 {
		return nil
	}
	// Some paths have left the index. Those that HEAD still has were seen above.
	for _, then := range c.m.files {
		if r := c.repos[c.m.owner(then.Path)]; r != nil && then.Index.Mode != 0 && !r.tracks(then.Path) {
			c.compareVersions(ctx, then.Path, gitrepo.Version{}, r.inHead[then.Path])
		}
	}
	return nil
}

// compareLanded finds the arrivals that the agent has taken out of the index or HEAD again.
func (c *comparison) compareLanded(ctx context.Context) {
	for path, a := range c.arrivals {
		if r := c.repos[c.m.owner(path)]; a.landed {
			entry, _ := gitrepo.FindEntry(r.index, path)
			inHead, staged := r.inHead[path]
			if !staged {
				inHead = entry.Version
			}
			c.compareVersions(ctx, path, entry.Version, inHead)
		}
	}
}

// findUnstaged finds the versions that only the index had, and that a reset has dropped from it.
func (c *comparison) findUnstaged() {
	for _, path := range slices.Sorted(maps.Keys(c.m.InHead)) {
		at, r := c.watched.find(path), c.repos[c.m.owner(path)]
		if at < 0 || r == nil {
			continue
		}
		then := &c.m.files[at]
		if entry, _ := gitrepo.FindEntry(r.index, path); then.Index.HasContent() && then.Index.ID != c.m.idOf(then) && entry.Version == c.m.InHead[path] {
			c.unstaged = append(c.unstaged, then)
		}
	}
}

func (c *comparison) compareVersions(ctx context.Context, path string, inIndex, inHead gitrepo.Version) {
	staged := !c.predates(ctx, path, inIndex)
	committed := staged
	if inHead != inIndex {
		committed = !c.predates(ctx, path, inHead)
	}
	if !staged && !committed {
		return
	}
	changed := c.changes[path]
	if changed == nil || changed.Author != change.Agent {
		hasContent := func(v gitrepo.Version) bool { return v.HasContent() || v.Mode == gitrepo.ModeUnmerged }
		how, ignored := c.Ignored(path)
		work := (staged && hasContent(inIndex) || committed && hasContent(inHead)) && (!ignored || how != "")
		changed = &Change{File: change.File{Path: path, Author: change.Agent, Incidental: !work}}
		c.changes[path] = changed
	}
	changed.Staged, changed.Committed = staged && inIndex != inHead, committed
}

// predates reports whether a version is not the agent's work: HEAD, the index or the worktree had
// it at the snapshot, or other people's commits or a gate wrote it. Committing a person's edit along with the rest changes no file.
func (c *comparison) predates(ctx context.Context, path string, version gitrepo.Version) bool {
	if a := c.arrivals[path]; a != nil && (a.landed || slices.Contains(a.versions, version)) {
		return slices.Contains(a.versions, version)
	}
	then := &file{Path: path}
	if at := c.watched.find(path); at >= 0 {
		then = &c.m.files[at]
	}
	inHead, staged := c.m.InHead[path]
	if version == then.Index || staged && version == inHead {
		return true
	}
	var byGate []string
	if cover, _ := c.snapshot.Protection(c.guard, path); cover < pattern.Swept {
		byGate = c.ledger[path].IDs
	}
	switch version.Mode {
	case 0:
		_, wasFolder := c.m.folders[path]
		return !then.Stamp.Exists && !then.InGit && !wasFolder || slices.Contains(byGate, "")
	case gitrepo.ModeUnmerged:
		return false
	case gitrepo.ModeSubmodule:
		// The files of a nested repository that was there are watched themselves.
		return slices.ContainsFunc(c.m.Repos, func(r repoInfo) bool { return r.Mount == path+"/" && r.Head == version.ID })
	}
	if slices.Contains(byGate, version.ID) {
		return true
	}
	// Where core.fileMode is off, git records a mode of its own choice.
	if version.Mode != then.Stamp.gitMode() && version.Mode != then.Index.Mode && (then.Index.Mode != 0 || version.Mode != gitrepo.ModeFile) {
		return false
	}
	copied, wasCopied := c.m.Copies[path]
	switch changed := c.changes[path]; {
	case version.ID == c.m.idOf(then):
		return true
	case !wasCopied && (then.InGit || !then.Stamp.hasContent()):
		return false
	case changed == nil:
		// The file is as it was, so git may have made this blob from it through a filter.
		now, err := lstat(c.snapshot.abs(path))
		return err == nil && (!wasCopied && c.snapshot.contentID(ctx, path, now) == version.ID || c.isCheckoutOf(ctx, path, version.ID, now))
	}
	return wasCopied && version.ID == copied.ID
}
