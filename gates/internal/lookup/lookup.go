// Package lookup finds the paths that an agent claims in the worktree, and never leaves it.
package lookup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Tree is the worktree, in which the paths that an agent claims are looked up.
type Tree struct {
	// Dir is absolute, with its links resolved.
	Dir string
	// Root opens paths without leaving Dir.
	Root *os.Root
}

// maxPath is the length of the longest claimed path that is looked up.
const maxPath = 4096

// The errors of a claimed path that callers tell apart. Like the others, they are worded as notes.
var (
	ErrOutside = errors.New("leads outside the worktree")
	ErrMissing = errors.New("missing")
	ErrSpecial = errors.New("not a regular file, but a FIFO, a socket or a device")
)

// relativeTo returns the slash path from dir to name, if name is dir or below it.
func relativeTo(dir, name string) (string, bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// absolute joins a claimed path to the worktree. It does not clean it, since link/.. is not the same as nothing.
func (t Tree) absolute(claim string) (string, error) {
	switch {
	case claim == "":
		return "", errors.New("an empty path")
	case len(claim) > maxPath:
		return "", errors.New("too long for a path")
	case strings.ContainsRune(claim, 0):
		return "", errors.New("not a path: it has a NUL in it")
	case filepath.IsAbs(claim):
		return claim, nil
	case !filepath.IsLocal(claim):
		return "", ErrOutside
	}
	return t.Dir + string(filepath.Separator) + claim, nil
}

// Entry returns the worktree's own spelling of a claimed path, which need not exist. If it is a
// link, it means the link.
func (t Tree) Entry(claim string) (string, error) {
	name, err := t.absolute(claim)
	if err != nil {
		return "", err
	}
	if path, inside := relativeTo(t.Dir, name); inside {
		return path, nil
	}
	// The worktree may be known by another name, as /tmp is on macOS.
	name = filepath.Clean(name)
	for folder := name; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil && resolved == t.Dir {
			path, _ := relativeTo(folder, name)
			return path, nil
		}
	}
	return "", ErrOutside
}

// Entries is Entry for each claim, without those that name no place in the worktree.
func (t Tree) Entries(claims []string) []string {
	var paths []string
	for _, claim := range claims {
		if path, err := t.Entry(claim); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// Open opens the file or folder that a claimed path leads to. Its error is fit for a note.
func (t Tree) Open(claim string) (*os.File, fs.FileInfo, error) {
	name, err := t.absolute(claim)
	if err != nil {
		return nil, nil, err
	}
	// os.Root would refuse an absolute link that stays inside.
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		if _, outside := t.Entry(claim); outside != nil {
			return nil, nil, outside
		}
		if info, notThere := os.Lstat(name); notThere == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, nil, errors.New("missing: a broken link")
		}
		return nil, nil, DescribeError(err)
	}
	path, inside := relativeTo(t.Dir, resolved)
	if !inside {
		return nil, nil, ErrOutside
	}
	info, err := t.Root.Stat(path)
	if err != nil {
		return nil, nil, DescribeError(err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, nil, ErrSpecial
	}
	file, err := t.Root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, DescribeError(err)
	}
	return file, info, nil
}

// DescribeError drops the path from a file's error, since the check's item has it.
func DescribeError(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return ErrMissing
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return errors.New("unreadable: " + err.Error())
}
