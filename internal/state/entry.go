package state

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Area is a part of the state folder whose entries are all of one sort.
type Area string

// The areas of a state folder.
const (
	// Snapshots has an entry for each snapshot, by its token.
	Snapshots Area = "snapshots"
	// Presences tell the phases in a repository of each other, by their snapshots' tokens.
	Presences Area = "presences"
	// Running has a locked entry for each phase that ends with its process. One that is not locked was killed.
	Running Area = "running"
	// Worktrees has what all the snapshots of one worktree share.
	Worktrees Area = "worktrees"
	// Phases has the record of each phase.
	Phases Area = "phases"
	// Sessions has what the hook knows of each of an agent's sessions, with the log of its tools.
	Sessions Area = "hooks"
	// OpenWork has, for each session, the changes that have not passed yet.
	OpenWork Area = "open"
	// Runs has the remembered runs of each test suite.
	Runs Area = "runs"
)

var areas = []Area{Snapshots, Presences, Running, Worktrees, Phases, Sessions, OpenWork, Runs}

// Entry is the folder of one thing in an area. It may not exist yet.
type Entry struct {
	Folder Folder
	Area   Area
	// Key is fit for a file's name. [Key] makes one from any text.
	Key string
}

// Key turns text from elsewhere, such as a session's id or a path, into the key of an entry.
func Key(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// Entry returns the entry that has a key in an area.
func (f Folder) Entry(area Area, key string) Entry { return Entry{Folder: f, Area: area, Key: key} }

// Entries lists the entries of an area. An area that cannot be read has none.
func (f Folder) Entries(area Area) []Entry {
	listed, _ := os.ReadDir(filepath.Join(string(f), string(area)))
	entries := make([]Entry, len(listed))
	for i, item := range listed {
		entries[i] = f.Entry(area, item.Name())
	}
	return entries
}

// Recent lists the entries of an area, the most recently used first.
func (f Folder) Recent(area Area) []Entry {
	entries := f.Entries(area)
	used := make(map[string]time.Time, len(entries))
	for _, entry := range entries {
		used[entry.Key] = entry.Used()
	}
	slices.SortFunc(entries, func(a, b Entry) int { return used[b.Key].Compare(used[a.Key]) })
	return entries
}

// Path returns the path of a file in the entry, for content that is no record. An empty name gives
// the entry's own folder.
func (e Entry) Path(name string) string {
	return filepath.Join(string(e.Folder), string(e.Area), e.Key, name)
}

// Create makes the entry's folder, if it is not there.
func (e Entry) Create() error {
	if err := e.Folder.Create(); err != nil {
		return err
	}
	return os.MkdirAll(e.Path(""), 0o700)
}

// Has reports whether the entry has a record or a file of this name.
func (e Entry) Has(name string) bool {
	_, err := os.Lstat(e.Path(name))
	return err == nil
}

// Names lists those of the entry's records and files whose names have a prefix.
func (e Entry) Names(prefix string) (names []string) {
	listed, _ := os.ReadDir(e.Path(""))
	for _, item := range listed {
		if strings.HasPrefix(item.Name(), prefix) {
			names = append(names, item.Name())
		}
	}
	return names
}

// Used returns when the entry was last written or touched. It is zero if there is no such entry.
func (e Entry) Used() time.Time {
	info, err := os.Stat(e.Path(""))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Touch puts off the entry's expiry. A state folder that is read-only can still be used, so a
// failure is of no account.
func (e Entry) Touch() { _ = os.Chtimes(e.Path(""), time.Time{}, time.Now()) }

// Remove deletes the entry with all that it holds.
func (e Entry) Remove() error { return os.RemoveAll(e.Path("")) }
