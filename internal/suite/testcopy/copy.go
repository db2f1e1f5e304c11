// Package testcopy keeps the copy of a worktree in which old tests or old code run.
//
// The copy has all that the worktree has, with ignored files and a repository of its own. Before each
// run it is brought up to date, which also undoes what the last run wrote. The worktree is only read.
package testcopy

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/system/scratch"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Listing says which parts of a worktree git ignores.
type Listing struct {
	// Files are those that git tracks or would track, sorted.
	Files []string
	// IgnoredFolders are the topmost folders that it ignores.
	IgnoredFolders []string
}

// Plan says what the copy holds for one run.
type Plan struct {
	Listing
	Suite shape.Suite
	// Old lists the paths that are as Before gives them, or absent if it has none.
	Old    []string
	Before func(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error)
	// Rewritten, if set, is asked about every other file outside the ignored folders, from several
	// goroutines. It reports whether a test run has written the file, which then counts as Old too.
	Rewritten func(path string, modified time.Time) bool
}

// Copy is one process's hold on a copy. Its methods must not be called at the same time.
type Copy struct {
	// Root stands for the worktree.
	Root string
	// Unreadable has the paths that the last update had to leave out.
	Unreadable []string

	worktree string
	// repository is the checkout that the worktree lies in. Its GitDir is empty if there is none.
	repository gitrepo.Location
	entry      state.Entry
	lock       *state.Lock
	// marked has the marks of the files that were up to date after the last update. The next one looks
	// them up in current.
	marked  []uint64
	current marks
	// linked has the paths that lead into the worktree.
	linked []string
}

const (
	treeFolder   = "tree"
	marksRecord  = "marks"
	originRecord = "origin"
)

// Open returns a copy of a worktree, whose path is absolute and has its links resolved. With keep, it
// is the worktree's lasting copy, unless another process is using that. The caller closes it.
func Open(worktree string, keep bool) (*Copy, error) {
	entry, lock, err := claim(worktree, keep)
	if err != nil {
		return nil, fmt.Errorf("%w; %s moves the copies to another folder", err, Variable)
	}
	c := &Copy{worktree: worktree, entry: entry, lock: lock, repository: gitrepo.Location{Top: worktree}}
	if at, found := gitrepo.Find(worktree); found {
		c.repository = at
	}
	below, err := filepath.Rel(c.repository.Top, worktree)
	if err != nil {
		c.Close()
		return nil, err
	}
	// The copy keeps the checkout's name, which some tools take for the project's.
	c.Root = filepath.Join(entry.Path(treeFolder), filepath.Base(c.repository.Top), below)
	_ = entry.Read(marksRecord, &c.marked) // Without the marks, every file is copied anew.
	return c, nil
}

// Close ends the use of the copy, and removes it unless it is the lasting one.
func (c *Copy) Close() {
	if c.entry.Area == lasting {
		c.entry.Touch()
		c.lock.Release()
		return
	}
	remove(c.entry, c.lock)
}

// Update makes the copy hold what the plan says, and nothing else.
func (c *Copy) Update(ctx context.Context, plan Plan) error {
	err := c.update(ctx, plan)
	if err != nil && ctx.Err() == nil {
		// The usual cause is a full disk, which half a copy would keep full.
		c.marked = nil
		_ = scratch.RemoveAll(c.entry.Path(treeFolder))
		return fmt.Errorf("%w; %s moves the copies to another folder", err, Variable)
	}
	return err
}

func (c *Copy) update(ctx context.Context, plan Plan) error {
	began := time.Now()
	c.current = newMarks(c.marked)
	survey := newSurvey(c, plan)
	top, err := survey.run(ctx)
	if err != nil {
		return err
	}
	c.linked = survey.linked
	mirror := &mirror{copy: c, plan: plan, began: began, renewsRust: survey.seeds.Load(), unreadable: survey.unreadable}
	if err := mirror.run(ctx, c.inCheckout(top)); err != nil {
		return err
	}
	c.Unreadable = mirror.unreadable
	c.marked = mirror.marked
	if c.entry.Area != lasting {
		return nil
	}
	return c.entry.Write(marksRecord, mirror.marked)
}

// inCheckout returns the folder that holds the copy's checkout, given the node of the worktree.
func (c *Copy) inCheckout(top *node) *node {
	for dir := c.worktree; dir != c.repository.Top; dir = filepath.Dir(dir) {
		top = newFolder(map[string]*node{filepath.Base(dir): top})
	}
	if c.repository.GitDir != "" {
		top.children[".git"] = c.repositoryNode(c.repository)
	}
	return newFolder(map[string]*node{filepath.Base(c.repository.Top): top})
}

func (c *Copy) inCopy(name string) string     { return filepath.Join(c.Root, name) }
func (c *Copy) inWorktree(name string) string { return filepath.Join(c.worktree, name) }
