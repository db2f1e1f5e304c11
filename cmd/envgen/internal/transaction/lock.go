package transaction

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockFile exists only while a run holds the lock. One that a killed run left is taken over by the next.
	lockFile  = ".envgen.lock"
	lockRetry = 20 * time.Millisecond
)

// Lock keeps other runs out of a folder until unlock is called or the process ends. If one is
// running there, Lock calls waiting once and waits for it.
func Lock(ctx context.Context, dir string, waiting func()) (unlock func(), err error) {
	name := filepath.Join(dir, lockFile)
	made := missingFolders(dir)
	removeFolders := func() {
		for _, folder := range made {
			_ = os.Remove(folder) // A folder that has gained files stays.
		}
	}
	for announced := false; ; {
		lock, err := tryLock(name)
		switch {
		case lock != nil:
			return func() {
				removeLock(lock)
				removeFolders()
			}, nil
		case err != nil:
			removeFolders()
			return nil, fmt.Errorf("lock %s: %w; nothing was changed", dir, err)
		case !announced:
			announced = true
			waiting()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockRetry):
		}
	}
}

// tryLock returns neither a lock nor an error if another run has the lock, or is just giving it up.
func tryLock(name string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(name, flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if !locked {
		return nil, err
	}
	held, errHeld := lock.Stat()
	current, errCurrent := os.Stat(name)
	if errHeld != nil || errCurrent != nil || !os.SameFile(held, current) {
		return nil, lock.Close()
	}
	return lock, nil
}

// removeLock removes the file before it lets go, so that a run which has opened it tries again.
// Windows removes a file only once it is closed.
func removeLock(lock *flock.Flock) {
	removed := os.Remove(lock.Path()) == nil
	_ = lock.Close() // The lock ends with the process in any case.
	if !removed {
		_ = os.Remove(lock.Path())
	}
}

// missingFolders returns dir and each folder above it that does not exist, innermost first.
func missingFolders(dir string) (missing []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}
