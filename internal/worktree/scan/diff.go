package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/pattern"
)

// Change is one path that is not as it was at the snapshot.
type Change struct {
	change.File
	// Ignored marks a file that git ignores, and that counts because it is guarded.
	Ignored bool
	// OnlyWatched marks an ignored file that is not protected. Its change is no more than a warning.
	OnlyWatched bool
	// Disputed is for the caller to set. It says that nobody can tell which of two phases made the change.
	Disputed bool

	// then is what a revert puts back. It is nil for a file that is new.
	then *file
	now  stamp
}

func newChange(path string, how change.How, then *file, now stamp) Change {
	special := now.Exists && !now.hasContent() && !now.Mode.IsDir()
	return Change{File: change.File{Path: path, How: how, Author: change.Agent, Special: special}, then: then, now: now}
}

// Diff is the outcome of one comparison with the snapshot.
type Diff struct {
	// Changes are sorted by path.
	Changes []Change
	// Hidden are the new files that git ignores only because a .gitignore has changed. Caches are left out.
	Hidden []string

	snapshot *Snapshot
	found    *listing
	watched  *fileTable
	// head is the commit that is checked out.
	head string
	// ignoredThen were there at the snapshot, and ignoredNew were not. ignoredGone are no longer there.
	ignoredThen, ignoredNew, ignoredGone pathSet
	// unstaged are the files whose staged version was in no other place, and has been dropped from the index.
	unstaged []*file
	// movedWork is set by Rescue if a new file holds uncommitted work that may be a person's.
	movedWork bool
}

// Find returns the change of a path, or nil.
func (d *Diff) Find(path string) *Change {
	i, ok := slices.BinarySearchFunc(d.Changes, path, func(c Change, path string) int { return strings.Compare(c.Path, path) })
	if !ok {
		return nil
	}
	return &d.Changes[i]
}

// Ignored reports whether a file is out of sight, and if so what its times say became of it.
func (d *Diff) Ignored(path string) (how change.How, ignored bool) {
	if !d.ignoredNew.has(path) && !d.ignoredThen.has(path) {
		return "", false
	}
	now, err := lstat(d.snapshot.abs(path))
	_, inListedFolder := d.found.folders[parent(path)]
	switch {
	case d.ignoredThen.has(path) && isGone(err):
		return change.Deleted, true
	case !now.hasContent() || !inListedFolder || d.snapshot.manifest.Base != "":
		return "", true
	case d.ignoredNew.has(path):
		return change.Added, true
	case now.written() >= d.snapshot.manifest.Ended:
		return change.Modified, true
	}
	return "", true
}

// WrittenIgnored implements change.Set.
func (d *Diff) WrittenIgnored() []string {
	candidates := pathSet{}
	for folder, names := range d.ignoredNew {
		if !d.found.ignored[folder] {
			candidates[folder] = names
		}
	}
	// Git was not asked about the folders of the files that were there. One with watched files is not ignored.
	for folder, names := range d.ignoredThen {
		if len(d.watched.inFolder[folder]) > 0 {
			candidates[folder] = slices.Concat(candidates[folder], names)
		}
	}
	return candidates.matching(func(path string) bool {
		if pattern.CacheIn(path) != "" || d.snapshot.Excludes(path) {
			return false
		}
		how, _ := d.Ignored(path)
		return how == change.Added || how == change.Modified
	})
}

// IsFolder reports whether the path is a folder now: a nested .git, or one that cannot be read.
func (c *Change) IsFolder() bool { return c.now.Mode.IsDir() }

// LostRepositories returns the nested repositories whose git folder has been deleted, and not just moved.
func (d *Diff) LostRepositories() (gitFolders []string) {
	for _, changed := range d.Changes {
		switch {
		case !isGitMarker(changed.Path):
		case changed.How == change.Added && changed.IsFolder():
			return nil
		case changed.How == change.Deleted && changed.then != nil && changed.then.Stamp.Mode.IsDir():
			gitFolders = append(gitFolders, changed.Path)
		}
	}
	return gitFolders
}

// IsSubmodule reports whether the change is that of the commit which a submodule is recorded at.
func (d *Diff) IsSubmodule(c *Change) bool {
	_, isFolder := d.found.folders[c.Path]
	return c.How == "" && c.Incidental && isFolder
}

// Fingerprint sums up the changes that are not excluded, their content and HEAD.
func (d *Diff) Fingerprint(ctx context.Context) string {
	text := []byte(d.head)
	for _, changed := range d.Changes {
		if !d.snapshot.Excludes(changed.Path) {
			text = fmt.Appendf(text, "\x00%v %v %s", changed.File, changed.now.Mode, d.snapshot.contentID(ctx, changed.Path, changed.now))
		}
	}
	return shortHash(text)
}
