package testcopy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/envgen/envgen/internal/system/scratch"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// add writes a file or a link that the copy lacks, and appends its mark.
func (m *mirror) add(original *node, target string, marked []uint64) ([]uint64, error) {
	err := m.write(original, target)
	failed, _ := errors.AsType[*fs.PathError](err)
	switch {
	case disk.IsGone(err) || errors.Is(err, fs.ErrExist):
		return marked, nil
	case failed != nil && failed.Path == original.source:
		name, _ := disk.Relative(m.copy.worktree, original.source)
		m.note(&m.unreadable, name)
		return marked, nil
	case err != nil || original.source != "" && !isSettled(original.stamp, m.began):
		return marked, err
	}
	copied, err := disk.Lstat(target)
	if err != nil {
		return marked, err
	}
	return append(marked, markOf(original, entry{filepath.Base(target), copied})), nil
}

func (m *mirror) write(original *node, target string) error {
	switch {
	case original.source == "" && original.isLink():
		return os.Symlink(original.text, target)
	case original.source == "":
		return create(target, strings.NewReader(original.text), original.mode, time.Now())
	case original.isLink():
		link, err := os.Readlink(original.source)
		if err != nil {
			return err
		}
		return os.Symlink(m.copy.redirect(original.source, link), target)
	}
	// This does not wait on a FIFO that has just taken the file's place.
	source, err := os.OpenFile(original.source, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	name, _ := disk.Relative(m.copy.worktree, original.source)
	isIgnored := original.ignored || !m.plan.lists(name)
	if isIgnored && original.stamp.Size <= maxTranslated {
		content := make([]byte, original.stamp.Size)
		size, _ := source.ReadAt(content, 0) // The copying below meets any error again.
		if m.namesWorktree(content[:size]) {
			return create(target, strings.NewReader(m.copy.translate(string(content[:size]))), original.mode, time.Now())
		}
	}
	// A file keeps its time, so that what was built from it stays fresh. That would be wrong where the
	// copy has builds of its own, or where a build has the worktree's path in it, as Cargo's may.
	modified := time.Unix(0, original.stamp.MTime)
	if !isIgnored && (len(m.copy.current) > 0 || strings.HasSuffix(name, ".rs")) {
		modified = time.Now()
	}
	if clone(original.source, target) {
		return os.Chtimes(target, time.Time{}, modified)
	}
	return create(target, source, original.mode, modified)
}

// maxTranslated is the size of the largest ignored file, such as a launcher, a .pth file or a .env, in
// which the worktree's path is replaced.
const maxTranslated = 256 << 10

func (m *mirror) namesWorktree(content []byte) bool {
	return bytes.Contains(content, []byte(m.copy.worktree)) && bytes.IndexByte(content, 0) < 0
}

func (m *mirror) restore(ctx context.Context, target string) error {
	name, _ := disk.Relative(m.copy.Root, target)
	content, mode, err := m.plan.Before(ctx, name)
	if err != nil {
		return err
	}
	defer content.Close()
	// On a file system that ignores case, the new name of a renamed file stands in the way.
	if err := scratch.RemoveAll(target); err != nil {
		return err
	}
	if mode&fs.ModeSymlink == 0 {
		return create(target, content, mode, time.Now())
	}
	link, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return os.Symlink(m.copy.redirect(m.copy.inWorktree(name), string(link)), target)
}

func create(name string, content io.Reader, mode fs.FileMode, modified time.Time) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Chtimes(name, time.Time{}, modified)
}
