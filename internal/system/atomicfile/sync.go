package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// WriteSynced is Write for content that cannot be made again. Without the sync, a power cut soon
// after the rename can leave an empty file in place of both the old content and the new.
func WriteSynced(name string, data []byte, perm fs.FileMode) error {
	staged, err := Stage(name, data, perm)
	if err != nil {
		return err
	}
	return staged.CommitSynced()
}

// CommitSynced is Commit for content that cannot be made again.
func (s Staged) CommitSynced() error {
	if err := Rename(s.temp, s.name); err != nil {
		return s.fail(err)
	}
	return nil
}

// Rename is os.Rename that first puts a file, or a folder with all that it holds, on the disk.
func Rename(from, to string) error {
	if err := Sync(from); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	syncFolder(filepath.Dir(to))
	return nil
}

// Sync puts a file, or a folder with all that it holds, on the disk. It follows no link.
func Sync(name string) error {
	return filepath.WalkDir(name, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			syncFolder(path)
		case entry.Type().IsRegular():
			return flush(path)
		}
		return nil
	})
}

// syncFolder saves a folder's list of names. Windows and some network disks cannot, and need not.
func syncFolder(dir string) { _ = flush(dir) }

func flush(name string) error {
	access := os.O_RDONLY
	if runtime.GOOS == "windows" {
		access = os.O_WRONLY // Windows flushes only a file that is open for writing.
	}
	file, err := os.OpenFile(name, access, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
