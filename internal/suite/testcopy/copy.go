// Package testcopy makes the throwaway copy of a worktree in which old tests or old code run. It only
// ever reads the worktree.
package testcopy

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/system/scratch"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Plan says what a copy holds.
type Plan struct {
	// Worktree is absolute, with its links resolved.
	Worktree string
	Change   change.Set
	Suite    shape.Suite
	// Old lists the paths that are as they were when the phase began, or absent if they were.
	Old []string
	// Changed lists the files that the copy has even if git ignores them, so that a new ignore rule
	// cannot make a test fail there which passes in the worktree.
	Changed []string
	// Rewritten, if set, is asked about every other file. It reports whether a test run has written to
	// the file since the agent's turn ended, in which case the copy has the old version of that too.
	Rewritten func(path string, modified time.Time) bool
}

// Copy is a folder with the files that git tracks or would track, and links to the ignored dependencies.
type Copy struct {
	// Root stands for the worktree.
	Root string

	plan    Plan
	scratch *scratch.Folder
	// ignored has the folders that git ignores, and linked those of them that the copy has.
	ignored, linked []string
}

// Make makes a copy, which the caller must remove.
func Make(ctx context.Context, plan Plan) (*Copy, error) {
	files, ignored, err := plan.Change.Listing(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := scratch.New()
	if err != nil {
		return nil, err
	}
	// The copy keeps the worktree's name, which some tools take for the project's.
	c := &Copy{Root: filepath.Join(folder.Dir, "copy", filepath.Base(plan.Worktree)), plan: plan, scratch: folder}
	c.ignored = c.wholeFolders(ignored, files)
	c.linked = c.dependencies()
	// What changed inside a dependency folder comes with the link to it.
	unlinked := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return inAny(c.linked, name) })
	}
	c.plan.Old = unlinked(plan.Old)
	if err = c.fill(ctx, slices.Concat(files, unlinked(plan.Changed))); err == nil {
		err = c.linkDependencies()
	}
	if err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

// Remove deletes the copy, and nothing that it links to.
func (c *Copy) Remove() { c.scratch.Remove() }

// fill makes every folder before any file, and never replaces an entry. So nothing is written through a
// link, even where the old tree has a folder and the new one a link.
func (c *Copy) fill(ctx context.Context, files []string) error {
	old, byFolder := map[string]bool{}, map[string][]string{".": nil}
	for _, name := range c.plan.Old {
		content, _, err := c.plan.Change.Before(ctx, name)
		if err == nil && !old[name] {
			byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if old[name] = true; err == nil {
			content.Close()
		}
	}
	for _, name := range files {
		if !old[name] {
			byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
		}
	}
	folders := slices.Sorted(maps.Keys(byFolder))
	for _, folder := range folders {
		if err := os.MkdirAll(c.inCopy(folder), 0o777); err != nil {
			return err
		}
	}

	// The change's content is read from one goroutine, so the old files wait until the others are done.
	rewritten := make([][]string, len(folders))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, folder := range folders {
		group.Go(func() error {
			for _, name := range byFolder[folder] {
				err := groupCtx.Err()
				if err == nil && !old[name] {
					err = c.copyEntry(name)
				}
				if old[name] || errors.Is(err, errRewritten) {
					rewritten[i] = append(rewritten[i], name)
				} else if !harmless(err) {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, name := range slices.Concat(rewritten...) {
		if err := c.restore(ctx, name); !harmless(err) {
			return err
		}
	}
	return nil
}

// harmless reports whether an error only means that the worktree lacks a listed file, or that the
// other side of the change has a folder in its place.
func harmless(err error) bool {
	return err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR)
}

var errRewritten = errors.New("a test run has written to the file")

func (c *Copy) inCopy(name string) string     { return filepath.Join(c.Root, name) }
func (c *Copy) inWorktree(name string) string { return filepath.Join(c.plan.Worktree, name) }

func (c *Copy) copyEntry(name string) error {
	info, err := os.Lstat(c.inWorktree(name))
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		return c.copyLink(name)
	case info.IsDir():
		return c.copyRepository(name)
	case !info.Mode().IsRegular():
		return nil
	case c.plan.Rewritten != nil && c.plan.Rewritten(name, info.ModTime()):
		return errRewritten
	}
	// Without O_NONBLOCK, Go spends four system calls on finding that a plain file cannot be polled.
	source, err := os.OpenFile(c.inWorktree(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	return c.write(name, source, info.Mode())
}

// copyRepository copies a submodule or a nested repository, which a listing has as one entry.
func (c *Copy) copyRepository(name string) error {
	if _, err := os.Lstat(c.inWorktree(path.Join(name, ".git"))); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(c.plan.Worktree), name, func(inner string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			err = os.MkdirAll(c.inCopy(inner), 0o777)
		case entry.Name() != ".git" && !slices.Contains(c.plan.Old, inner):
			err = c.copyEntry(inner)
		}
		if harmless(err) || errors.Is(err, errRewritten) {
			return nil
		}
		return err
	})
}

func (c *Copy) restore(ctx context.Context, name string) error {
	content, mode, err := c.plan.Change.Before(ctx, name)
	if err != nil {
		return err
	}
	defer content.Close()
	if mode&fs.ModeSymlink == 0 {
		return c.write(name, content, mode)
	}
	target, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return c.link(name, string(target))
}

func (c *Copy) write(name string, content io.Reader, mode fs.FileMode) error {
	file, err := os.OpenFile(c.inCopy(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (c *Copy) copyLink(name string) error {
	target, err := os.Readlink(c.inWorktree(name))
	if err != nil {
		return err
	}
	return c.link(name, target)
}

// link makes a link that leads to the copy's own file if it led into the worktree, and otherwise where it did.
func (c *Copy) link(name, target string) error {
	if filepath.IsAbs(target) {
		target = c.translate(target)
	} else if fromTop := filepath.Join(path.Dir(name), target); !filepath.IsLocal(fromTop) {
		target = c.translate(c.inWorktree(fromTop))
	}
	return os.Symlink(target, c.inCopy(name))
}
