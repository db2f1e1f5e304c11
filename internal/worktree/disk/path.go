package disk

import (
	"path/filepath"

	"github.com/envgen/envgen/internal/worktree/slash"
)

// Resolve makes a path absolute, and follows the links in as much of it as exists.
func Resolve(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved, nil
	}
	folder := filepath.Dir(name)
	if folder == name {
		return name, nil
	}
	folder, err = Resolve(folder)
	return filepath.Join(folder, filepath.Base(name)), err
}

// Relative returns the slash path from dir to name, if name is dir or below it.
func Relative(dir, name string) (string, bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// NearestFolder returns the longest part of a folder's slash path that leads from dir through real
// folders only, and through no link.
func NearestFolder(dir, folder string) string {
	if folder == "" {
		return ""
	}
	parent := slash.Parent(folder)
	if above := NearestFolder(dir, parent); above != parent {
		return above
	}
	if stamp, _ := Lstat(filepath.Join(dir, filepath.FromSlash(folder))); !stamp.Mode.IsDir() {
		return parent
	}
	return folder
}
