package worktree

import (
	"path/filepath"
)

// resolve makes a path absolute, and follows the links in as much of it as exists.
func resolve(name string) (string, error) {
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
	folder, err = resolve(folder)
	return filepath.Join(folder, filepath.Base(name)), err
}

// relativeTo returns the slash path from dir to name, if name is dir or below it.
func relativeTo(dir, name string) (string, bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}
