package testcopy

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/system/scratch"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// Variable names the environment variable that moves the copies below another folder.
const Variable = "ENVGEN_CACHE_DIR"

const (
	// lasting has one copy for each worktree, which stays warm between the hook's turns.
	lasting state.Area = "kept"
	// passing has the copies that go when they are closed.
	passing state.Area = "once"
)

// lifetimes says how long a copy stays that no process holds. A passing one is then what a crash left
// behind, unless it is so new that its process has yet to lock it.
var lifetimes = map[state.Area]time.Duration{lasting: 7 * 24 * time.Hour, passing: time.Minute}

// cacheFolder returns the folder of all copies, which may not exist yet.
func cacheFolder() (state.Folder, error) {
	base := os.Getenv(Variable)
	if base == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		base = filepath.Join(cache, "envgen")
	}
	path, err := filepath.Abs(filepath.Join(base, "copies"))
	return state.Folder(path), err
}

// claim locks the folder for a copy. Its path has its links resolved, as runners will report it.
func claim(worktree string, keep bool) (state.Entry, *state.Lock, error) {
	folder, err := cacheFolder()
	if err == nil {
		err = folder.Create()
	}
	if err != nil {
		return state.Entry{}, nil, err
	}
	resolved, err := filepath.EvalSymlinks(string(folder))
	if err != nil {
		return state.Entry{}, nil, err
	}
	if keep {
		entry := state.Folder(resolved).Entry(lasting, shortKey(worktree))
		lock, err := entry.TryLock()
		if err == nil && !entry.Has(originRecord) {
			_ = entry.Write(originRecord, worktree) // Without the record, the copy only goes by its age.
		}
		if !errors.Is(err, state.ErrLocked) {
			return entry, lock, err
		}
	}
	entry := state.Folder(resolved).Entry(passing, shortKey(rand.Text()))
	lock, err := entry.Lock()
	return entry, lock, err
}

// shortKey leaves room in a path for the name of a socket, and for the first line of a script.
func shortKey(text string) string { return state.Key(text)[:12] }

// Sweep removes the copies that a crash left behind, and the lasting ones that are unused for a week
// or whose worktree is gone.
func Sweep() {
	folder, err := cacheFolder()
	if err != nil {
		return
	}
	for area, lifetime := range lifetimes {
		for _, entry := range folder.Entries(area) {
			var worktree string
			isOrphan := entry.Read(originRecord, &worktree) == nil && !disk.Exists(worktree)
			isAbandoned := isOrphan || area == passing && entry.Has(treeFolder)
			if !isAbandoned && time.Since(entry.Used()) < lifetime {
				continue
			}
			if lock, err := entry.TryLock(); err == nil {
				remove(entry, lock)
			}
		}
	}
}

// remove deletes a copy, and nothing that it links to. What stays is left to a later Sweep.
func remove(entry state.Entry, lock *state.Lock) {
	_ = scratch.RemoveAll(entry.Path(treeFolder))
	lock.Release() // Windows does not delete a file that is open.
	_ = scratch.RemoveAll(entry.Path(""))
}
