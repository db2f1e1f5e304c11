package scan

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// listing is what the worktree holds now, ignored files included. It follows no link.
type listing struct {
	dir      string
	expected *fileTable
	// stamps are those of the expected files, in their order.
	stamps []disk.Stamp
	// others are all else but the folders that were listed. They include a nested .git and an unreadable folder.
	others     slash.Set
	folders    map[string]Folder
	unreadable map[string]bool
	// special has the FIFOs, sockets and devices.
	special map[string]bool
	// attributeFiles are the paths of the files named .gitattributes.
	attributeFiles []string
	envFiles       []string
	links          []string
	// caches are the folders that a tool has marked as its cache, or as a Python environment.
	caches map[string]bool
	// ignored says of each folder in others whether the rules match it. It is filled by extractUnignored.
	ignored map[string]bool
	// settled has the contents of the folders that had not changed for a while when they were listed.
	settled map[string]*contents
}

type walker struct {
	*listing
	stateFolder string
	// earlier has the settled folders of an earlier listing of the same files.
	earlier map[string]*contents
	// settledBefore is the time before which a folder must have changed to count as settled.
	settledBefore int64
	group         errgroup.Group
	mutex         sync.Mutex
}

// list stamps the expected files, and reads only the names of the others: ignored files are many. The earlier
// listing may be nil.
func list(ctx context.Context, s *Snapshot, expected *fileTable, earlier *listing) (*listing, error) {
	w := &walker{stateFolder: string(s.Folder()), listing: &listing{
		dir:        s.Dir,
		expected:   expected,
		stamps:     make([]disk.Stamp, len(expected.files)),
		others:     slash.Set{},
		folders:    map[string]Folder{},
		unreadable: map[string]bool{},
		special:    map[string]bool{},
		caches:     map[string]bool{},
		settled:    map[string]*contents{},
	}}
	w.settledBefore = time.Now().Add(-coarsestTick).UnixNano()
	if earlier != nil && earlier.expected == expected {
		w.earlier = earlier.settled
	}
	w.group.SetLimit(runtime.GOMAXPROCS(0))
	w.group.Go(func() error { return w.visit(ctx, "") })
	if err := w.group.Wait(); err != nil {
		return nil, err
	}
	for folder := range w.unreadable {
		if expected.find(folder) < 0 {
			w.others.Add(folder)
		}
	}
	w.envFiles = slices.DeleteFunc(w.envFiles, func(path string) bool {
		return pattern.CacheIn(path) != "" || markedCache(w.caches, path) != ""
	})
	slices.Sort(w.envFiles)
	return w.listing, nil
}

func (w *walker) visit(ctx context.Context, folder string) error {
	name := w.abs(folder)
	if name == w.stateFolder || ctx.Err() != nil {
		return ctx.Err()
	}
	found, err := w.read(folder, name)
	switch {
	case err != nil && folder == "":
		return err
	case disk.IsGone(err):
		return nil
	case err != nil:
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.unreadable[folder] = true
		return nil
	case found.hasGitFile && w.isAnotherWorktree(folder):
		return nil
	}
	w.note(folder, found)
	for _, path := range found.below {
		if w.group.TryGo(func() error { return w.visit(ctx, path) }) {
			continue
		}
		if err := w.visit(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// isAnotherWorktree reports whether git worktree add has made a folder. Others work there, and it is no
// part of this worktree. A folder with watched files stays in sight whatever is put into it.
func (w *walker) isAnotherWorktree(folder string) bool {
	at, isCheckout := gitrepo.At(w.abs(folder))
	return isCheckout && at.CommonDir() != at.GitDir && !w.expected.hasBelow(folder)
}

// contents is what one folder holds. Only others has names, and the other lists have paths.
type contents struct {
	self                               disk.Stamp
	below, others                      []string
	special, links, envFiles           []string
	hasAttributes, isCache, hasGitFile bool
}

// read lists one folder, and stamps the expected files in it.
func (w *walker) read(folder, name string) (*contents, error) {
	expected := w.expected.inFolder[folder]
	// A folder has the same names for as long as it has the same ctime.
	known := w.earlier[folder]
	if known != nil && len(expected) == 0 {
		if now, _ := disk.Lstat(name); now == known.self {
			return known, nil
		}
	}
	opened, err := disk.OpenFolder(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	found := new(contents)
	// This also fails for a folder that can be listed but not entered.
	if found.self, err = disk.LstatIn(opened, "."); err != nil {
		return nil, err
	}
	for _, i := range expected {
		w.stamps[i], err = disk.LstatIn(opened, slash.Base(w.expected.files[i].Path))
		if err != nil && !disk.IsGone(err) {
			return nil, err
		}
	}
	if known != nil && found.self == known.self {
		return known, nil
	}
	err = disk.ReadFolder(opened, func(name string, kind fs.FileMode) {
		switch {
		case folder == "" && name == ".git":
			return
		case kind.IsDir() && name != ".git":
			found.below = append(found.below, slash.Join(folder, name))
			return
		case w.expected.findIn(folder, expected, name) < 0:
			found.others = append(found.others, name)
		}
		found.notice(folder, name, kind)
	})
	slices.Sort(found.others)
	return found, err
}

// notice notes a file whose name or type matters.
func (c *contents) notice(folder, name string, kind fs.FileMode) {
	switch {
	case name == ".git":
		c.hasGitFile = kind.IsRegular()
	case name == ".gitattributes":
		c.hasAttributes = true
	case name == "CACHEDIR.TAG" || name == "pyvenv.cfg":
		c.isCache = true
	case secret.IsEnvFile(name):
		c.envFiles = append(c.envFiles, slash.Join(folder, name))
	}
	switch {
	case kind == fs.ModeSymlink:
		c.links = append(c.links, slash.Join(folder, name))
	case !kind.IsRegular() && !kind.IsDir():
		c.special = append(c.special, slash.Join(folder, name))
	}
}

func (w *walker) note(folder string, found *contents) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.folders[folder] = Folder{found.self.Mode.Perm(), found.self.Inode}
	if found.others != nil {
		w.others[folder] = slices.Clone(found.others)
	}
	if found.self.CTime != 0 && found.self.CTime < w.settledBefore {
		w.settled[folder] = found
	}
	w.links = append(w.links, found.links...)
	w.envFiles = append(w.envFiles, found.envFiles...)
	if found.hasAttributes {
		w.attributeFiles = append(w.attributeFiles, slash.Join(folder, ".gitattributes"))
	}
	if found.isCache {
		w.caches[folder] = true
	}
	for _, path := range found.special {
		w.special[path] = true
	}
}

func (l *listing) abs(path string) string { return filepath.Join(l.dir, filepath.FromSlash(path)) }

// envFileNames returns the absolute names of the .env files.
func (l *listing) envFileNames() []string {
	names := make([]string, len(l.envFiles))
	for i, path := range l.envFiles {
		names[i] = l.abs(path)
	}
	return names
}

// isFolder reports whether a path is a listed folder, which is no file of its own.
func (l *listing) isFolder(path string, stamp disk.Stamp) bool {
	return stamp.Mode.IsDir() && !l.unreadable[path] && !slash.IsGitMarker(path)
}

// blocksGit reports whether git would wait for ever on a FIFO when it reads the rules for a path
// from the files of the given name.
func (l *listing) blocksGit(path, name string) bool {
	for len(l.special) > 0 && path != "" {
		path = slash.Parent(path)
		if l.special[slash.Join(path, name)] {
			return true
		}
	}
	return false
}

// stamp looks at a path. One outside the listed folders is not there, even if a link leads to it.
func (l *listing) stamp(path string) (disk.Stamp, error) {
	if _, listed := l.folders[slash.Parent(path)]; !listed {
		return disk.Stamp{}, nil
	}
	stamp, err := disk.Lstat(l.abs(path))
	if disk.IsGone(err) {
		err = nil
	}
	return stamp, err
}

// markedCache returns the one of the marked caches that a path lies in, or "".
func markedCache(caches map[string]bool, path string) string {
	folder := slash.Parent(path)
	for folder != "" && !caches[folder] {
		folder = slash.Parent(folder)
	}
	return folder
}

// inParallel calls work for each number below count, from several goroutines.
func inParallel(ctx context.Context, count int, work func(int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	const batch = 512
	for start := 0; start < count && ctx.Err() == nil; start += batch {
		group.Go(func() error {
			for i := start; i < min(start+batch, count); i++ {
				if err := work(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
