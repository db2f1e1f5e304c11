package scan

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// comparison is the work of one call of Compare.
type comparison struct {
	*Diff
	found *listing
	// mutex guards the changes while several goroutines add to them.
	mutex sync.Mutex
}

// Compare finds the files that differ from a manifest. Guarded paths count even if they are ignored.
// It does not read again what still holds of an earlier comparison, which may be nil. The caller closes the diff.
func Compare(ctx context.Context, m *Manifest, guard Guard, earlier *Present) (*Diff, error) {
	if earlier == nil {
		earlier = new(Present)
	}
	now := &Present{then: m}
	var group errgroup.Group
	group.Go(func() (err error) {
		now.Repos, err = m.readRepos(ctx, earlier.Repos)
		return err
	})
	group.Go(func() (err error) {
		now.found, err = list(ctx, m.snapshot, m.table(), earlier.found)
		return err
	})
	err := group.Wait()
	diff := &Diff{Snapshot: m.snapshot, Then: m, Now: now, Guard: guard, changes: map[string]*Change{}}
	c := &comparison{Diff: diff, found: now.found}
	for _, step := range []func(context.Context) error{c.compareWatched, c.findNew, c.findHidden, c.compareUncopied} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err != nil {
		diff.Close()
		return nil, err
	}
	return diff, nil
}

func (c *comparison) add(changed *Change) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.Add(changed)
}

func (c *comparison) compareWatched(ctx context.Context) error {
	return inParallel(ctx, len(c.Then.Files), func(i int) error {
		then := &c.Then.Files[i]
		now := c.found.stamps[i]
		if c.found.isFolder(then.Path, now) {
			if c.Then.Unreadable[then.Path] {
				return nil
			}
			now = disk.Stamp{}
		}
		if how := c.Now.Differs(ctx, then, now); how != "" {
			changed := NewChange(then.Path, how, then, now)
			changed.Incidental = !then.Stamp.HasContent() && !now.HasContent() && !now.Mode.IsDir()
			c.add(changed)
		}
		return nil
	})
}

func (c *comparison) findNew(ctx context.Context) error {
	c.setAsideKnown()
	fresh, err := c.Now.extractUnignored(ctx)
	if err != nil {
		return err
	}
	c.IgnoredNew = c.found.others
	fresh = append(fresh, c.IgnoredNew.Extract(c.Now.Tracks)...)
	if err := c.addNew(ctx, fresh, false); err != nil {
		return err
	}
	if c.Then.InGit {
		return nil // A commit says nothing of the ignored files, so none of them is new beside it.
	}
	guarded := c.IgnoredNew.Extract(func(path string) bool {
		return c.protectsIgnored(path) && !c.isBuildOutput(path) || c.Guard.Watches(path)
	})
	return c.addNew(ctx, guarded, true)
}

// setAsideKnown leaves only the new ones among the files that are not watched, and notes which ignored files are gone.
func (c *comparison) setAsideKnown() {
	others := c.found.others
	c.IgnoredGone = slash.Set{}
	for folder, names := range c.Then.Ignored {
		if slices.Equal(names, others[folder]) {
			delete(others, folder)
			continue
		}
		c.IgnoredGone[folder] = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return others.Has(slash.Join(folder, name))
		})
	}
	for folder := range others {
		others.RemoveIn(folder, func(name string) bool {
			_, wasIgnored := slices.BinarySearch(c.Then.Ignored[folder], name)
			return wasIgnored || wasUnreadable(c.Then, slash.Join(folder, name))
		})
	}
}

// isBuildOutput reports whether a new file lies in an ignored folder such as dist, which no protected
// entry names. A compiler writes dist/a.test.js there, which **/*.test.js is not meant to forbid.
func (c *comparison) isBuildOutput(path string) bool {
	folder := slash.Parent(path)
	output := pattern.OutputIn(folder)
	return output != "" && c.found.ignored[folder] && !c.Guard.namesFolder(path, output)
}

func (c *comparison) addNew(ctx context.Context, paths []string, ignored bool) error {
	return inParallel(ctx, len(paths), func(i int) error {
		now, err := c.found.stamp(paths[i])
		if now.Exists {
			changed := NewChange(paths[i], change.Added, nil, now)
			changed.Incidental = changed.Special
			changed.Ignored = ignored
			c.add(changed)
		}
		return err
	})
}

// compareUncopied judges by their times the ignored files that became protected only after the snapshot.
func (c *comparison) compareUncopied(ctx context.Context) error {
	paths := c.Guard.inReach(c.Then.Ignored).Matching(c.protectsIgnored)
	return inParallel(ctx, len(paths), func(i int) error {
		then := &File{Path: paths[i], Stamp: disk.Stamp{Exists: true}}
		now, err := c.found.stamp(then.Path)
		switch {
		case err != nil:
		case !now.Exists:
			c.add(NewChange(then.Path, change.Deleted, then, now))
		case now.Written() >= c.Then.Ended:
			c.add(NewChange(then.Path, change.Modified, then, now))
		}
		return err
	})
}
