package testcopy

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/system/scratch"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// mirror makes the copy's files those of a tree of nodes. It enters only folders that it has seen to be
// folders, and replaces a file by removing it, so nothing is written through a link.
type mirror struct {
	copy *Copy
	plan Plan
	// began is before the survey looked at any file.
	began time.Time
	// renewsRust makes Cargo build the project's own crates again, by writing their sources anew.
	renewsRust bool
	group      errgroup.Group

	mutex      sync.Mutex
	marked     []uint64
	unreadable []string
	// old has the absolute paths of the files that come from the plan's Before.
	old []string
}

func (m *mirror) run(ctx context.Context, top *node) error {
	dir := m.copy.entry.Path(treeFolder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	m.group.SetLimit(2 * runtime.GOMAXPROCS(0))
	m.group.Go(func() error { return m.visit(ctx, top, dir) })
	if err := m.group.Wait(); err != nil {
		return err
	}
	// The old files come last, so that they are newer than all that was built from the new ones.
	for _, target := range m.old {
		if err := m.restore(ctx, target); err != nil {
			return err
		}
	}
	slices.Sort(m.unreadable)
	return nil
}

func (m *mirror) visit(ctx context.Context, folder *node, dir string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	present, marked, err := m.prune(folder, dir)
	if err != nil {
		return err
	}
	for name, child := range folder.children {
		target := dir + string(filepath.Separator) + name
		switch {
		case child.mode.IsDir():
			if child.care == seeded || child.care == own {
				marked = append(marked, seedMark(target))
			}
			err = m.enter(ctx, child, target, present[name])
		case child.old:
			m.note(&m.old, target)
		case !present[name]:
			marked, err = m.add(child, target, marked)
		}
		if err != nil {
			return err
		}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.marked = append(m.marked, marked...)
	return nil
}

func (m *mirror) enter(ctx context.Context, folder *node, dir string, isPresent bool) error {
	if !isPresent {
		// On a file system that ignores case, an old name and a new one may be the same.
		if err := os.Mkdir(dir, folder.mode.Perm()|0o700); err != nil && !isFolder(dir) {
			return err
		}
	}
	if folder.care == own {
		return nil
	}
	visit := func() error { return m.visit(ctx, folder, dir) }
	if m.group.TryGo(visit) {
		return nil
	}
	return visit()
}

func isFolder(name string) bool {
	stamp, _ := disk.Lstat(name) // What is gone is no folder.
	return stamp.Mode.IsDir()
}

// prune removes what a folder of the copy should not have, and what is out of date. It returns the
// names that stay, and the marks of the files among them.
func (m *mirror) prune(folder *node, dir string) (present map[string]bool, marked []uint64, err error) {
	listed, err := readFolder(dir)
	if err != nil {
		return nil, nil, err
	}
	present = make(map[string]bool, len(listed))
	hasBytecode := false
	removedPython := false
	for _, info := range listed {
		name := info.name
		wanted := folder.children[name]
		switch {
		case wanted == nil && name == bytecodeFolder && !folder.ignored:
			hasBytecode = true
			continue
		case wanted == nil && folder.care == cache:
			continue
		case wanted == nil || wanted.old || wanted.mode.IsDir() != info.Mode.IsDir():
		case m.renewsRust && !info.Mode.IsDir() && strings.HasSuffix(name, ".rs"):
		case info.Mode.IsDir():
			present[name] = info.Mode.Perm()&0o700 == 0o700
		default:
			mark := markOf(wanted, info)
			present[name] = m.copy.current.has(mark)
			if present[name] {
				marked = append(marked, mark)
			}
		}
		if present[name] {
			continue
		}
		removedPython = removedPython || strings.HasSuffix(name, ".py")
		if err := scratch.RemoveAll(filepath.Join(dir, name)); err != nil {
			return nil, nil, err
		}
	}
	// Python goes by a source's size and its time in whole seconds, which two versions may share.
	if hasBytecode && removedPython {
		err = scratch.RemoveAll(filepath.Join(dir, bytecodeFolder))
	}
	return present, marked, err
}

func (m *mirror) note(list *[]string, path string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	*list = append(*list, path)
}
