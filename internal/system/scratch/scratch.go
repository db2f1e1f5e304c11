// Package scratch makes temporary folders that do not outlive a crash for long. Each is locked while
// its process lives, and any later process removes those whose lock is free.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	prefix = "envgen-scratch-"
	// content is made only once the lock is held, so a folder without it may still be in the making.
	content = "in"
	lock    = "lock"
)

// Folder is an empty folder in the system's temporary directory.
type Folder struct {
	// Dir is absolute, with its links resolved.
	Dir  string
	lock *flock.Flock
}

// New makes a folder, which the caller must remove.
func New() (*Folder, error) {
	outer, err := os.MkdirTemp("", prefix)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.Abs(outer)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(outer))
	}
	folder := &Folder{Dir: filepath.Join(resolved, content), lock: flock.New(filepath.Join(resolved, lock))}
	if err = folder.lock.Lock(); err == nil {
		err = os.Mkdir(folder.Dir, 0o700)
	}
	if err != nil {
		folder.Remove()
		return nil, err
	}
	return folder, nil
}

// Remove deletes the folder, and follows no link in it. What it cannot delete is left to a later Sweep.
func (f *Folder) Remove() {
	_ = RemoveAll(f.Dir)
	_ = f.lock.Close() // Windows does not delete a file that is open.
	_ = os.RemoveAll(filepath.Dir(f.Dir))
}

// RemoveAll is os.RemoveAll for a tree with read-only folders, which tests and Go's module cache leave behind.
func RemoveAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	_ = filepath.WalkDir(name, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(name)
}

// Sweep removes the folders of processes that have died.
func Sweep() {
	temp, err := os.Open(os.TempDir())
	if err != nil {
		return
	}
	defer temp.Close()
	names, _ := temp.Readdirnames(0) // The names that were read before an error are swept all the same.
	for _, name := range names {
		if strings.HasPrefix(name, prefix) {
			sweep(filepath.Join(temp.Name(), name))
		}
	}
}

func sweep(outer string) {
	info, err := os.Lstat(outer)
	if err != nil || !info.IsDir() {
		return
	}
	folder := &Folder{Dir: filepath.Join(outer, content), lock: flock.New(filepath.Join(outer, lock), flock.SetFlag(os.O_RDWR))}
	if _, err := os.Lstat(folder.Dir); err != nil {
		if time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(folder.lock.Path())
			_ = os.Remove(outer)
		}
		return
	}
	if free, err := folder.lock.TryLock(); free || errors.Is(err, fs.ErrNotExist) {
		folder.Remove()
	}
}
