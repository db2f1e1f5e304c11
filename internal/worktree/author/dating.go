package author

import (
	"os"
	"slices"
	"time"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// Written returns when a file was changed. For one that is gone, it is when its folder last changed,
// which may have been later.
func Written(diff *scan.Diff, changed *scan.Change) time.Time {
	stamp := changed.Now
	for path := changed.Path; !stamp.Exists && path != ""; {
		path = slash.Parent(path)
		stamp, _ = disk.Lstat(diff.Then.Abs(path))
	}
	return time.Unix(0, stamp.Written())
}

// A new file gets its time just before its folder does, and its content just after.
const (
	beforeItsFolder = int64(time.Millisecond)
	afterItsFolder  = int64(10 * time.Millisecond)
)

// dater tells when changes were made, by the times that the file system keeps and nobody can set.
type dater struct {
	then *scan.Manifest
	// newcomers has, for each folder that was looked at, the entries whose coming may be its last change.
	newcomers map[string][]disk.Stamp
}

func (d dater) since() time.Time { return time.Unix(0, d.then.Began) }

// event dates the change of a file that has the given stamp now.
func (d dater) event(path string, now disk.Stamp) change.Event {
	event := change.Event{Path: d.then.Abs(path), Since: d.since(), Gone: !now.Exists}
	if now.Exists && now.Written() >= d.then.Began {
		event.At = time.Unix(0, now.Written())
		return event
	}
	// The file is gone, or it has an old time because it came with a folder.
	entry := path
	for {
		folder := slash.Parent(entry)
		stamp, _ := disk.Lstat(d.then.Abs(folder))
		if folder == "" || stamp.Mode.IsDir() && stamp.Written() >= d.then.Began {
			event.At = time.Unix(0, max(stamp.Written(), d.then.Began))
			event.Vague = slices.ContainsFunc(d.newcomersIn(folder, stamp), func(newcomer disk.Stamp) bool {
				return !d.isRenamed(entry, newcomer)
			})
			return event
		}
		entry = folder
	}
}

// isRenamed reports whether a stamp is that of what the snapshot had at a path, now under another name.
func (d dater) isRenamed(path string, now disk.Stamp) bool {
	if folder, wasFolder := d.then.Folders[path]; wasFolder {
		return now.Mode.IsDir() && now.Inode == folder.Inode
	}
	was := snapshotFile(d.then, path).Stamp
	return was.Exists && now.Inode == was.Inode && now.MTime == was.MTime
}

func (d dater) newcomersIn(folder string, own disk.Stamp) []disk.Stamp {
	found, known := d.newcomers[folder]
	if known {
		return found
	}
	entries, _ := os.ReadDir(d.then.Abs(folder))
	for _, entry := range entries {
		path := slash.Join(folder, entry.Name())
		stamp, err := disk.Lstat(d.then.Abs(path))
		later := stamp.Written() - own.Written()
		if err != nil || path == ".git" || later < -beforeItsFolder || stamp.Written() < d.then.Began {
			continue
		}
		// Editors save by putting a new file in the old one's place, which may get the same inode again.
		if d.isNew(path, stamp) || !stamp.Mode.IsDir() && later <= afterItsFolder {
			found = append(found, stamp)
		}
	}
	d.newcomers[folder] = found
	return found
}

func (d dater) isNew(path string, now disk.Stamp) bool {
	if now.Mode.IsDir() {
		folder, was := d.then.Folders[path]
		return !was || folder.Inode != now.Inode
	}
	if then := d.then.Find(path); then != nil {
		return !then.Stamp.Exists || then.Stamp.Inode != now.Inode
	}
	return !d.then.Ignored.Has(path)
}

// gitEvent dates a change to one of git's own files. One that is missing is dated by the present.
func (d dater) gitEvent(name string) change.Event {
	event := change.Event{Path: name, Since: d.since(), At: time.Now(), Vague: true}
	if stamp, err := disk.Lstat(name); err == nil {
		event.At = time.Unix(0, stamp.Written())
		event.Vague = false
	}
	return event
}
