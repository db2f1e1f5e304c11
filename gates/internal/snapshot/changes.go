package snapshot

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// coarsestTick is the largest step in which a file system counts time, FAT's.
const coarsestTick = 2 * time.Second

// How says what became of a file.
type How string

// What can become of a file.
const (
	Added       How = "added"
	Modified    How = "modified"
	Deleted     How = "deleted"
	ModeChanged How = "mode changed"
)

// Change is one path that is not as it was at the snapshot.
type Change struct {
	Path string
	// How is empty if the file itself is as it was, and only the index or HEAD differs.
	How How
	// Staged and Committed say that the index or HEAD has a version from after the snapshot.
	Staged, Committed bool
	// Incidental marks git's bookkeeping, such as a submodule's commit or a file that was merely
	// untracked, and things that git cannot hold, such as a FIFO.
	Incidental bool
	// ByGate says that the file is still as a gate's command left it.
	ByGate bool

	then *file
	now  stamp
}

// Diff is the outcome of one comparison with the snapshot.
type Diff struct {
	// Changes are sorted by path.
	Changes []Change

	snapshot *Snapshot
	found    *listing
	// ignoredThen were there at the snapshot, and ignoredNew were not.
	ignoredThen, ignoredNew map[string]bool
}

// comparison is the work of one call of Diff.
type comparison struct {
	*Diff
	m         *manifest
	repos     repos
	ledger    ledger
	protected func(string) bool
	watched   map[string]*file

	mutex   sync.Mutex
	changes map[string]*Change
}

// Diff compares the worktree with the snapshot. Protected paths count even if they are ignored, or
// if a gate wrote them.
func (s *Snapshot) Diff(ctx context.Context, protected func(string) bool) (*Diff, error) {
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	c := &comparison{Diff: &Diff{snapshot: s}, m: s.manifest, protected: protected, changes: map[string]*Change{}}
	defer func() { c.repos.close() }()
	var group errgroup.Group
	group.Go(func() (err error) { c.found, err = s.list(ctx); return err })
	group.Go(func() (err error) { c.repos, err = s.reopen(ctx, true); return err })
	group.Go(func() (err error) {
		c.watched = make(map[string]*file, len(c.m.Files))
		for i := range c.m.Files {
			c.watched[c.m.Files[i].Path] = &c.m.Files[i]
		}
		c.ignoredThen = make(map[string]bool, len(c.m.Ignored))
		for _, path := range c.m.Ignored {
			c.ignoredThen[path] = true
		}
		c.ledger, err = s.readLedger()
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{c.compareWatched, c.findNew, c.compareUncopied, c.compareRecorded} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(c.changes)) {
		c.Changes = append(c.Changes, *c.changes[path])
	}
	return c.Diff, ctx.Err()
}

// add notes a file that differs from the snapshot, unless a revert left it so.
func (c *comparison) add(ctx context.Context, change Change) {
	if entry, ok := c.ledger[change.Path]; ok && entry.describes(ctx, c.snapshot, change) {
		if entry.Restored {
			return
		}
		change.ByGate = !c.protected(change.Path)
	}
	change.Incidental = change.Incidental || isGitMarker(change.Path)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.changes[change.Path] = &change
}

func (c *comparison) compareWatched(ctx context.Context) error {
	files := c.m.Files
	return c.snapshot.stampAll(ctx, c.found, len(files), func(i int) string { return files[i].Path }, func(i int, now stamp) {
		then := &files[i]
		if c.found.isFolder(then.Path, now) {
			if c.m.Unreadable[then.Path] {
				return
			}
			now = stamp{}
		}
		if how := c.compare(ctx, then, now); how != "" {
			special := !then.Stamp.hasContent() && !now.hasContent()
			c.add(ctx, Change{Path: then.Path, How: how, Incidental: special && !now.Mode.IsDir(), then: then, now: now})
		}
	})
}

func (c *comparison) compare(ctx context.Context, then *file, now stamp) How {
	was := then.Stamp
	// A file written just before the snapshot can be written again within the same tick of the clock.
	settled := was.written() < c.m.Began-int64(coarsestTick)
	switch {
	case was == now && (settled || !was.hasContent() || c.m.idOf(then) == ""):
		return ""
	case !now.Exists:
		return Deleted
	case !was.Exists:
		if c.wasUnreadable(then.Path) || then.InGit && c.isCheckoutOf(ctx, then.Path, then.Index.ID, now) {
			return ""
		}
		return Added
	case was.Mode.Type() != now.Mode.Type():
		return Modified
	case !was.hasContent():
		return ""
	case was.Size != now.Size || !c.sameContent(ctx, then, now):
		return Modified
	case was.gitMode() != now.gitMode():
		return ModeChanged
	}
	return ""
}

// idOf returns the blob id of the file's content at the snapshot, or "" if it is not known.
func (m *manifest) idOf(f *file) string {
	if f.InGit {
		return f.Index.ID
	}
	return m.Copies[f.Path].ID
}

// sameContent compares files of equal size.
func (c *comparison) sameContent(ctx context.Context, then *file, now stamp) bool {
	want := c.m.idOf(then)
	if want == "" {
		return false
	}
	return c.snapshot.contentID(ctx, then.Path, now) == want ||
		then.InGit && c.isCheckoutOf(ctx, then.Path, want, now)
}

func (c *comparison) findNew(ctx context.Context) error {
	var fresh []string
	for _, leaf := range c.found.leaves {
		if c.watched[leaf.path] == nil && !c.ignoredThen[leaf.path] && !c.wasUnreadable(leaf.path) {
			fresh = append(fresh, leaf.path)
		}
	}
	var err error
	if c.ignoredNew, err = c.snapshot.ignored(ctx, c.repos, fresh); err != nil {
		return err
	}
	for path := range c.ignoredNew {
		if r := c.repos[c.m.owner(path)]; c.protected(path) || r.trackedFrom(path) == path {
			delete(c.ignoredNew, path)
		}
	}
	fresh = slices.DeleteFunc(fresh, func(path string) bool { return c.ignoredNew[path] })
	return c.snapshot.stampAll(ctx, c.found, len(fresh), func(i int) string { return fresh[i] }, func(i int, now stamp) {
		if now.Exists {
			c.add(ctx, Change{Path: fresh[i], How: Added, Incidental: !now.hasContent() && !now.Mode.IsDir(), now: now})
		}
	})
}

// wasUnreadable reports whether path is in a folder that could not be listed, where nothing can be called new.
func (c *comparison) wasUnreadable(path string) bool {
	for folder := parent(path); folder != "" && len(c.m.Unreadable) > 0; folder = parent(folder) {
		if c.m.Unreadable[folder] {
			return true
		}
	}
	return false
}

// compareUncopied judges by their times the ignored files that became protected only after the snapshot.
func (c *comparison) compareUncopied(ctx context.Context) error {
	var paths []string
	for _, path := range c.m.Ignored {
		if c.protected(path) {
			paths = append(paths, path)
		}
	}
	return c.snapshot.stampAll(ctx, c.found, len(paths), func(i int) string { return paths[i] }, func(i int, now stamp) {
		change := Change{Path: paths[i], How: Modified, then: &file{Path: paths[i], Stamp: stamp{Exists: true}}, now: now}
		if !now.Exists {
			change.How = Deleted
		} else if now.written() < c.m.Ended {
			return
		}
		c.add(ctx, change)
	})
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
func (d *Diff) Ignored(path string) (how How, ignored bool) {
	if !d.ignoredNew[path] && !d.ignoredThen[path] {
		return "", false
	}
	now, err := lstat(d.snapshot.abs(path))
	_, inListedFolder := d.found.folders[parent(path)]
	switch {
	case d.ignoredThen[path] && isGone(err):
		return Deleted, true
	case !now.hasContent() || !inListedFolder:
		return "", true
	case d.ignoredNew[path]:
		return Added, true
	case now.written() >= d.snapshot.manifest.Ended:
		return Modified, true
	}
	return "", true
}

// IsSpecial reports whether the path is now a FIFO, a socket or a device.
func (c *Change) IsSpecial() bool { return c.now.Mode&fs.ModeIrregular != 0 }

// IsFolder reports whether the path is a folder now: a nested .git, or one that cannot be read.
func (c *Change) IsFolder() bool { return c.now.Mode.IsDir() }

// IsSubmodule reports whether the change is that of the commit which a submodule is recorded at.
func (d *Diff) IsSubmodule(c *Change) bool {
	_, isFolder := d.found.folders[c.Path]
	return c.How == "" && c.Incidental && isFolder
}
