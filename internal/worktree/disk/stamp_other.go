//go:build !unix

package disk

import (
	"os"
	"path/filepath"
)

// Lstat looks at a path, and follows no link.
func Lstat(name string) (Stamp, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return Stamp{}, err
	}
	return Stamp{Exists: true, Mode: info.Mode(), Size: info.Size(), MTime: info.ModTime().UnixNano()}, nil
}

// LstatIn is Lstat for a name in an open folder.
func LstatIn(folder *os.File, name string) (Stamp, error) {
	return Lstat(filepath.Join(folder.Name(), name))
}

// OpenFolder opens a folder for ReadFolder and LstatIn.
func OpenFolder(name string) (*os.File, error) { return os.Open(name) }
