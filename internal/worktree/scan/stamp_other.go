//go:build !unix

package scan

import (
	"os"
	"path/filepath"
)

func lstat(name string) (stamp, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return stamp{}, err
	}
	return stamp{Exists: true, Mode: info.Mode(), Size: info.Size(), MTime: info.ModTime().UnixNano()}, nil
}

func lstatIn(folder *os.File, name string) (stamp, error) {
	return lstat(filepath.Join(folder.Name(), name))
}

func openFolder(name string) (*os.File, error) { return os.Open(name) }
