// Package transaction changes several files and folders together or not at all, and keeps two runs
// of envgen from changing one folder at once.
package transaction

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/atomicfile"
)

// Write is new content for a file, or with Files for a whole folder.
type Write struct {
	Path    string
	Content []byte
	Files   frozen.Files
	// Fresh demands that nothing be there yet.
	Fresh bool
	// Remove takes the folder at Path away, in place of writing it.
	Remove bool
}

// transaction makes several writes, or none. All content is first written beside its place, and
// only renames follow, each of which can be undone.
type transaction struct {
	undo, cleanup []func() error
	rename        func(from, to string) error
}

// Commit makes the writes in their order, and syncs each to the disk. After an error, all is as it was.
func Commit(ctx context.Context, writes []Write) error {
	return CommitWith(ctx, writes, atomicfile.Rename)
}

// CommitWith is Commit with another way to rename, such as one that a test makes fail.
func CommitWith(ctx context.Context, writes []Write, rename func(from, to string) error) (err error) {
	t := &transaction{rename: rename}
	defer func() {
		steps := t.cleanup
		if err != nil {
			steps = t.undo
		}
		for _, step := range slices.Backward(steps) {
			err = errors.Join(err, step())
		}
	}()
	staged := make([]string, len(writes))
	for i, w := range writes {
		if staged[i], err = t.stage(ctx, w); err != nil {
			return failure(w, err)
		}
	}
	// From here on an interrupt is let pass: finishing takes no longer than going back.
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, w := range writes {
		if err := t.place(w, staged[i]); err != nil {
			return failure(w, err)
		}
	}
	return nil
}

// failure names the user's file in place of the temporary one.
func failure(w Write, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("write %s: %w; nothing was changed", w.Path, err)
}

func beside(path string) string {
	return filepath.Join(filepath.Dir(path), ".envgen-"+rand.Text()+".tmp")
}

func (t *transaction) stage(ctx context.Context, w Write) (string, error) {
	if w.Remove {
		return "", nil
	}
	if err := t.makeDir(filepath.Dir(w.Path)); err != nil {
		return "", err
	}
	temp := beside(w.Path)
	t.undo = append(t.undo, func() error { return os.RemoveAll(temp) })
	if w.Files == nil {
		if err := os.WriteFile(temp, w.Content, 0o666); err != nil {
			return "", err
		}
		if info, err := os.Stat(w.Path); err == nil {
			return temp, os.Chmod(temp, info.Mode().Perm())
		}
	}
	for name, content := range w.Files {
		name = filepath.Join(temp, filepath.FromSlash(name))
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return "", err
		}
		if err := os.WriteFile(name, content, 0o666); err != nil {
			return "", err
		}
	}
	return temp, nil
}

func (t *transaction) makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := t.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.Remove(dir) })
	return nil
}

func (t *transaction) place(w Write, temp string) error {
	_, err := os.Lstat(w.Path)
	switch {
	case err != nil:
	case w.Fresh:
		return fs.ErrExist
	case w.Files == nil && !w.Remove:
		// A file is replaced in one step, so that not even a kill leaves the spec missing.
		old, err := os.ReadFile(w.Path)
		if err == nil {
			err = t.rename(temp, w.Path)
		}
		if err == nil {
			t.undo = append(t.undo, func() error { return atomicfile.WriteSynced(w.Path, old, 0o666) })
		}
		return err
	default:
		aside := beside(w.Path)
		if err := t.move(w.Path, aside); err != nil {
			return err
		}
		t.cleanup = append(t.cleanup, func() error { return os.RemoveAll(aside) })
	}
	if w.Remove {
		return nil
	}
	return t.move(temp, w.Path)
}

func (t *transaction) move(from, to string) error {
	err := t.rename(from, to)
	if err == nil {
		t.undo = append(t.undo, func() error { return os.Rename(to, from) })
	}
	return err
}
