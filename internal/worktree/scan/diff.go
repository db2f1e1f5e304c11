package scan

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// Change is one path that is not as it was. A comparison gives every change to the agent, and package
// author then finds those that are somebody else's.
type Change struct {
	change.File
	// Then is what the file is judged from, and what a revert puts back. It may be nil for a file that is new.
	Then *File
	Now  disk.Stamp
	// Ignored marks a file that git ignores, and that counts because it is guarded.
	Ignored bool
	// OnlyWatched marks an ignored file that is not protected. Its change is no more than a warning.
	OnlyWatched bool
	// Disputed says that nobody can tell which of two phases made the change.
	Disputed bool
	// OpenAuthor is the author of the open work in the file, if it has any.
	OpenAuthor change.Author
	// InTurn is the change of such a file since the snapshot, or nil if it has none.
	InTurn *Change
}

// NewChange returns a change of the agent's.
func NewChange(path string, how change.How, then *File, now disk.Stamp) *Change {
	special := now.Exists && !now.HasContent() && !now.Mode.IsDir()
	file := change.File{Path: path, How: how, Author: change.Agent, Special: special}
	return &Change{File: file, Then: then, Now: now}
}

// IsFolder reports whether the path is a folder now: a nested .git, or one that cannot be read.
func (c *Change) IsFolder() bool { return c.Now.Mode.IsDir() }

// IsUndone reports whether nothing is left of the change. Only open work is listed in that state.
func (c *Change) IsUndone() bool { return c.Open && c.How == "" && !c.Staged && !c.Committed }

// Diff is the outcome of one comparison with a snapshot.
type Diff struct {
	Snapshot *Snapshot
	Then     *Manifest
	Now      *Present
	Guard    Guard
	// Hidden are the new files that git ignores only because a .gitignore has changed. Caches are left out.
	Hidden []string
	// IgnoredNew are the ignored files that were not there, and IgnoredGone those that no longer are.
	IgnoredNew, IgnoredGone slash.Set

	changes map[string]*Change
}

// Close ends the use of the repositories.
func (d *Diff) Close() { d.Now.Repos.Close() }

// Paths returns the changed paths, in no order.
func (d *Diff) Paths() iter.Seq[string] { return maps.Keys(d.changes) }

// Changes returns the changes, sorted by path.
func (d *Diff) Changes() []*Change {
	return slices.SortedFunc(maps.Values(d.changes), func(a, b *Change) int { return strings.Compare(a.Path, b.Path) })
}

// Find returns the change of a path, or nil.
func (d *Diff) Find(path string) *Change { return d.changes[path] }

// Put adds a change as it is, in place of any other of the same path.
func (d *Diff) Put(changed *Change) { d.changes[changed.Path] = changed }

// Drop removes the change of a path.
func (d *Diff) Drop(path string) { delete(d.changes, path) }

// Add is Put for a file that differs. It notes whether git ignores the file, and so whether it needs a claim.
func (d *Diff) Add(changed *Change) {
	path := changed.Path
	if changed.Ignored || d.Then.OnlyWatched[path] {
		changed.OnlyWatched = !d.protectsIgnored(path) && !d.Now.Tracks(path)
	}
	changed.Ignored = changed.Ignored || d.Then.Guarded[path] || d.Then.Ignored.Has(path)
	changed.Incidental = changed.Incidental || changed.OnlyWatched || slash.IsGitMarker(path)
	d.Put(changed)
}

func (d *Diff) protectsIgnored(path string) bool { return d.Guard.protectsIgnored(d.Now.found, path) }

// LostRepositories returns the nested repositories whose git folder has been deleted, and not just moved.
func (d *Diff) LostRepositories() (gitFolders []string) {
	for _, changed := range d.Changes() {
		switch {
		case !slash.IsGitMarker(changed.Path) || changed.Author == change.Other:
		case changed.How == change.Added && changed.IsFolder():
			return nil
		case changed.How == change.Deleted && changed.Then != nil && changed.Then.Stamp.Mode.IsDir():
			gitFolders = append(gitFolders, changed.Path)
		}
	}
	return gitFolders
}

// IsSubmodule reports whether the change is that of the commit which a submodule is recorded at.
func (d *Diff) IsSubmodule(c *Change) bool {
	return c.How == "" && c.Incidental && d.Now.HasFolder(c.Path)
}

// Fingerprint sums up the changes that are not excluded, their content and HEAD. Authors are no part of it.
func (d *Diff) Fingerprint(ctx context.Context) string {
	text := []byte(d.Now.Repos[0].Head)
	for _, c := range d.Changes() {
		if !d.Snapshot.Excludes(c.Path) {
			content := d.Now.Identity(ctx, c.Path, c.Now)
			text = fmt.Appendf(text, "\x00%s %s %v %s", c.Path, c.Describe(), c.Now.Mode, content)
		}
	}
	return shortHash(text)
}
