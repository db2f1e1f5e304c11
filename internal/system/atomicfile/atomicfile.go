// Package atomicfile replaces files so that a reader sees the old content or the new, never a part.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the named file, making its folder if need be.
func Write(name string, data []byte, perm fs.FileMode) error {
	staged, err := Stage(name, data, perm)
	if err != nil {
		return err
	}
	return staged.Commit()
}

// Staged is new content that waits beside the file it is to replace. Staging every file before
// committing any keeps a full disk from leaving a set of files half old and half new.
type Staged struct{ temp, name string }

// Stage writes data beside the named file. A file that exists keeps its permissions.
func Stage(name string, data []byte, perm fs.FileMode) (Staged, error) {
	if info, err := os.Stat(name); err == nil {
		perm = info.Mode().Perm()
	}
	return stage(name, data, perm)
}

func stage(name string, data []byte, perm fs.FileMode) (Staged, error) {
	// A rename would put a plain file in the place of a device, a socket or a pipe.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return Staged{}, fmt.Errorf("write %s: it is not a file", name)
	}
	dir := filepath.Dir(name)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Staged{}, err
	}
	staged := Staged{temp: filepath.Join(dir, ".envgen-"+rand.Text()+".tmp"), name: name}
	if err := os.WriteFile(staged.temp, data, perm); err != nil {
		return Staged{}, staged.fail(err)
	}
	return staged, nil
}

// Commit puts the new content in place.
func (s Staged) Commit() error {
	if err := os.Rename(s.temp, s.name); err != nil {
		return s.fail(err)
	}
	return nil
}

// Discard drops content that was not committed. On the zero value it does nothing.
func (s Staged) Discard() { _ = os.Remove(s.temp) }

// fail names the user's file in place of the temporary one.
func (s Staged) fail(err error) error {
	s.Discard()
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("write %s: %w", s.name, err)
}
