package snapshot

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/gates/internal/pattern"
	"github.com/envgen/envgen/internal/judging/change"
)

// coarsestTick is the largest step in which a file system counts time, FAT's.
const coarsestTick = 2 * time.Second

// Change is one path that is not as it was at the snapshot.
type Change struct {
	change.File
	// Ignored marks a new file that git ignores, and that counts because it is guarded.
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

// comparison is the work of one call of Diff.
type comparison struct {
	*Diff
	m        *manifest
	repos    repos
	ledger   ledger
	guard    Guard
	arrivals map[string]*arrival

	mutex   sync.Mutex
	changes map[string]*Change
}

// Diff compares the worktree with the snapshot. Guarded paths count even if they are ignored.
func (s *Snapshot) Diff(ctx context.Context, guard Guard) (*Diff, error) {
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	if err := s.recoverRevert(); err != nil {
		return nil, err
	}
	c := &comparison{Diff: &Diff{snapshot: s}, m: s.manifest, guard: guard, changes: map[string]*Change{}}
	defer func() { c.repos.close() }()
	var group errgroup.Group
	group.Go(func() (err error) { c.repos, err = s.reopen(ctx, true); return err })
	group.Go(func() (err error) { c.ledger, err = s.readLedger(); return err })
	group.Go(func() (err error) {
		c.watched, c.ignoredThen = newFileTable(c.m.files), c.m.ignored
		c.found, err = s.list(ctx, c.watched)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.head = c.repos[0].repoInfo.Head
	for _, step := range []func(context.Context) error{
		c.compareWatched, c.findNew, c.findHidden, c.compareUncopied, c.findArrivals, c.creditArrivals, c.compareRecorded, c.addInherited,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(c.changes)) {
		c.Changes = append(c.Changes, *c.changes[path])
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return c.Diff, c.creditKilledGates(ctx)
}

// add notes a file that differs from the snapshot, unless a revert left it so.
func (c *comparison) add(ctx context.Context, changed Change) {
	if entry, ok := c.ledger[changed.Path]; ok && entry.describes(ctx, c.snapshot, changed) {
		if entry.Restored {
			return
		}
		changed.Author = change.GateCommand
	}
	changed.OnlyWatched = (changed.Ignored || c.m.OnlyWatched[changed.Path]) && !c.protectsIgnored(changed.Path) && !c.tracks(changed.Path)
	changed.Incidental = changed.Incidental || changed.OnlyWatched || isGitMarker(changed.Path)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.changes[changed.Path] = &changed
}

func (c *comparison) protectsIgnored(path string) bool {
	return c.snapshot.protectsIgnored(c.guard, c.found, path)
}

func (c *comparison) tracks(path string) bool {
	r := c.repos[c.m.owner(path)]
	return r != nil && r.tracks(path)
}

func (c *comparison) compareWatched(ctx context.Context) error {
	return inParallel(ctx, len(c.m.files), func(i int) error {
		then, now := &c.m.files[i], c.found.stamps[i]
		if c.found.isFolder(then.Path, now) {
			if c.m.Unreadable[then.Path] {
				return nil
			}
			now = stamp{}
		}
		if how := c.compare(ctx, then, now); how != "" {
			changed := newChange(then.Path, how, then, now)
			changed.Incidental = !then.Stamp.hasContent() && !now.hasContent() && !now.Mode.IsDir()
			c.add(ctx, changed)
		}
		return nil
	})
}

func (c *comparison) compare(ctx context.Context, then *file, now stamp) change.How {
	was := then.Stamp
	switch {
	case was == now && (c.m.settled(was) || !was.hasContent() || c.m.idOf(then) == ""):
		return ""
	case !now.Exists:
		return change.Deleted
	case !was.Exists:
		if c.wasUnreadable(then.Path) || then.InGit && c.isCheckoutOf(ctx, then.Path, then.Index.ID, now) {
			return ""
		}
		return change.Added
	case was.Size == unknownSize:
		return c.compareWithGit(ctx, then, now)
	case was.Mode.Type() != now.Mode.Type():
		return change.Modified
	case !was.hasContent():
		return ""
	case was.Size != now.Size || !c.sameContent(ctx, then, now):
		return change.Modified
	case was.gitMode() != now.gitMode():
		return change.ModeChanged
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
	c.ignoredGone = pathSet{}
	for folder, names := range c.ignoredThen {
		if !slices.Equal(names, c.found.others[folder]) {
			c.ignoredGone[folder] = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.found.others.has(join(folder, name)) })
		}
	}
	c.found.others.remove(func(folder, name string) bool {
		_, wasIgnored := slices.BinarySearch(c.ignoredThen[folder], name)
		return wasIgnored || c.wasUnreadable(join(folder, name))
	})
	fresh, err := c.snapshot.extractUnignored(ctx, c.repos, c.found)
	if err != nil {
		return err
	}
	c.ignoredNew = c.found.others
	if err := c.addNew(ctx, append(fresh, c.ignoredNew.extract(c.tracks)...), false); err != nil || c.m.Base != "" {
		// A commit says nothing of the ignored files, so none of them is new beside it.
		return err
	}
	return c.addNew(ctx, c.ignoredNew.extract(func(path string) bool {
		return c.protectsIgnored(path) && !c.isBuildOutput(path) || c.snapshot.Watches(c.guard, path)
	}), true)
}

// isBuildOutput reports whether a new file lies in an ignored folder such as dist, which no protected
// entry names. A compiler writes dist/a.test.js there, which **/*.test.js is not meant to forbid.
func (c *comparison) isBuildOutput(path string) bool {
	folder := pattern.OutputIn(parent(path))
	return folder != "" && c.found.ignoredFolders[parent(path)] && !c.snapshot.namesFolder(c.guard, path, folder)
}

func (c *comparison) addNew(ctx context.Context, paths []string, ignored bool) error {
	return inParallel(ctx, len(paths), func(i int) error {
		now, err := c.snapshot.stamp(c.found, paths[i])
		if now.Exists {
			changed := newChange(paths[i], change.Added, nil, now)
			changed.Incidental, changed.Ignored = changed.Special, ignored
			c.add(ctx, changed)
		}
		return err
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
	paths := c.m.ignored.matching(c.protectsIgnored)
	return inParallel(ctx, len(paths), func(i int) error {
		now, err := c.snapshot.stamp(c.found, paths[i])
		changed := newChange(paths[i], change.Modified, &file{Path: paths[i], Stamp: stamp{Exists: true}}, now)
		if !now.Exists {
			changed.How = change.Deleted
		}
		if err == nil && (!now.Exists || now.written() >= c.m.Ended) {
			c.add(ctx, changed)
		}
		return err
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
		if !d.found.ignoredFolders[folder] {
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
