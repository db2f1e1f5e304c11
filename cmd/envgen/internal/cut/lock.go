package cut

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
	// lockFile exists only while a release runs. One that a killed run left is taken over by the next.
	lockFile  = ".envgen.lock"
	lockRetry = 20 * time.Millisecond
)

// Lock keeps other releases out of a folder until unlock is called or the process ends. If one is
// running there, Lock calls waiting once and waits for it.
func Lock(ctx context.Context, dir string, waiting func()) (unlock func(), err error) {
	name := filepath.Join(dir, lockFile)
	made := missingFolders(dir)
	removeFolders := func() {
		for _, folder := range made {
			_ = os.Remove(folder) // A folder that holds a release stays.
		}
	}
	for announced := false; ; {
		lock, err := tryLock(name)
		_, notCreated := errors.AsType[*fs.PathError](err)
		switch {
		case lock != nil:
			return func() {
				// Removing the file first makes a waiter that has it open try again. Windows removes it only once it is closed.
				stillThere := os.Remove(name) != nil
				if _ = lock.Close(); stillThere {
					_ = os.Remove(name)
				}
				removeFolders()
			}, nil
		case notCreated:
			// A folder that takes no file takes no release either, and the release will say why.
			return removeFolders, nil
		case err != nil:
			removeFolders()
			return nil, fmt.Errorf("lock %s: %w", name, err)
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
