package scan

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/pattern"
)

// coarsestTick is the largest step in which a file system counts time, FAT's.
const coarsestTick = 2 * time.Second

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
	changed.Ignored = changed.Ignored || c.m.Guarded[changed.Path] || c.ignoredThen.has(changed.Path)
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
		if slices.Equal(names, c.found.others[folder]) {
			delete(c.found.others, folder)
		} else {
			c.ignoredGone[folder] = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.found.others.has(join(folder, name)) })
		}
	}
	for folder := range c.found.others {
		c.found.others.removeIn(folder, func(name string) bool {
			_, wasIgnored := slices.BinarySearch(c.ignoredThen[folder], name)
			return wasIgnored || c.wasUnreadable(join(folder, name))
		})
	}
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
	return folder != "" && c.found.ignored[parent(path)] && !c.snapshot.namesFolder(c.guard, path, folder)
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
	paths := c.snapshot.inReach(c.guard, c.m.ignored).matching(c.protectsIgnored)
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
