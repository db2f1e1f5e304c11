package gates

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxPath is the length of the longest claimed path that is looked up.
const maxPath = 4096

var errOutside = errors.New("leads outside the worktree")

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

// within reports whether a slash path is folder, or is below it.
func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/')
}

// absolute joins a claimed path to the worktree. It does not clean it, since link/.. is not the same as nothing.
func (w *Worktree) absolute(claim string) (string, error) {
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
		return "", errOutside
	}
	return w.Dir + string(filepath.Separator) + claim, nil
}

// entry returns the worktree's own spelling of a claimed path, which need not exist. If it is a
// link, it means the link.
func (w *Worktree) entry(claim string) (string, error) {
	name, err := w.absolute(claim)
	if err != nil {
		return "", err
	}
	if path, inside := relativeTo(w.Dir, name); inside {
		return path, nil
	}
	// The worktree may be known by another name, as /tmp is on macOS.
	name = filepath.Clean(name)
	for folder := name; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil && resolved == w.Dir {
			path, _ := relativeTo(folder, name)
			return path, nil
		}
	}
	return "", errOutside
}

// open opens the file or folder that a claimed path leads to. Its error is fit for a note.
func (w *Worktree) open(claim string) (*os.File, fs.FileInfo, error) {
	name, err := w.absolute(claim)
	if err != nil {
		return nil, nil, err
	}
	// os.Root would refuse an absolute link that stays inside.
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		if _, outside := w.entry(claim); outside != nil {
			return nil, nil, outside
		}
		if info, notThere := os.Lstat(name); notThere == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, nil, errors.New("missing: a broken link")
		}
		return nil, nil, describe(err)
	}
	path, inside := relativeTo(w.Dir, resolved)
	if !inside {
		return nil, nil, errOutside
	}
	info, err := w.Root.Stat(path)
	if err != nil {
		return nil, nil, describe(err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, nil, errors.New(noteSpecial)
	}
	file, err := w.Root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, describe(err)
	}
	return file, info, nil
}

const noteSpecial = "not a regular file, but a FIFO, a socket or a device"

// describe drops the path from an error, since the check's item has it.
func describe(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return errors.New("missing")
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return errors.New("unreadable: " + err.Error())
}
