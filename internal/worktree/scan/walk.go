package scan

import (
	"cmp"
	"context"
	"io/fs"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// listing is what the worktree holds now, ignored files included. It follows no link.
type listing struct {
	expected *fileTable
	// stamps are those of the expected files, in their order.
	stamps []stamp
	// others are all else but the folders that were listed. They include a nested .git and an unreadable folder.
	others     pathSet
	folders    map[string]folderInfo
	unreadable map[string]bool
	// special has the FIFOs, sockets and devices.
	special map[string]bool
	// attributeFiles are the paths of the files named .gitattributes.
	attributeFiles []string
	links          []string
	// caches are the folders that a tool has marked as its cache, or as a Python environment.
	caches map[string]bool
	// ignored says of each folder in others whether the rules match it. It is filled by extractUnignored.
	ignored map[string]bool
}

type folderInfo struct {
	Perm  fs.FileMode
	Inode uint64
}

type walker struct {
	*listing
	snapshot *Snapshot
	group    errgroup.Group
	mutex    sync.Mutex
}

// list stamps the expected files, and reads only the names of the others: ignored files are many.
func (s *Snapshot) list(ctx context.Context, expected *fileTable) (*listing, error) {
	w := &walker{snapshot: s, listing: &listing{
		expected: expected, stamps: make([]stamp, len(expected.files)), others: pathSet{},
		folders: map[string]folderInfo{}, unreadable: map[string]bool{}, special: map[string]bool{}, caches: map[string]bool{},
	}}
	w.group.SetLimit(runtime.GOMAXPROCS(0))
	w.group.Go(func() error { return w.visit(ctx, "") })
	if err := w.group.Wait(); err != nil {
		return nil, err
	}
	for folder := range w.unreadable {
		if expected.find(folder) < 0 {
			w.others.add(folder)
		}
	}
	return w.listing, nil
}

func (w *walker) visit(ctx context.Context, folder string) error {
	if w.snapshot.abs(folder) == string(w.snapshot.store) || ctx.Err() != nil {
		return ctx.Err()
	}
	below, err := w.read(folder)
	if err != nil && folder == "" {
		return err
	} else if err != nil && !isGone(err) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.unreadable[folder] = true
	}
	for _, path := range below {
		if !w.group.TryGo(func() error { return w.visit(ctx, path) }) {
			if err := w.visit(ctx, path); err != nil {
				return err
			}
		}
	}
	return nil
}

// read lists one folder, and returns the folders in it.
func (w *walker) read(folder string) (below []string, err error) {
	opened, err := openFolder(w.snapshot.abs(folder))
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	// This also fails for a folder that can be listed but not entered.
	self, err := lstatIn(opened, ".")
	if err != nil {
		return nil, err
	}
	expected := w.expected.inFolder[folder]
	for _, i := range expected {
		if w.stamps[i], err = lstatIn(opened, base(w.expected.files[i].Path)); err != nil && !isGone(err) {
			return nil, err
		}
	}
	var others, special, links []string
	hasAttributes, isCache := false, false
	err = readFolder(opened, func(name string, kind fs.FileMode) {
		switch {
		case folder == "" && name == ".git":
		case kind.IsDir() && name != ".git":
			below = append(below, join(folder, name))
		case w.expected.findIn(folder, expected, name) < 0:
			others = append(others, name)
		}
		hasAttributes = hasAttributes || name == ".gitattributes"
		isCache = isCache || name == "CACHEDIR.TAG" || name == "pyvenv.cfg"
		if kind == fs.ModeSymlink {
			links = append(links, join(folder, name))
		}
		if !kind.IsDir() && !hasContent(kind) {
			special = append(special, name)
		}
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(others)

	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.folders[folder] = folderInfo{self.Mode.Perm(), self.Inode}
	if others != nil {
		w.others[folder] = others
	}
	w.links = append(w.links, links...)
	if hasAttributes {
		w.attributeFiles = append(w.attributeFiles, join(folder, ".gitattributes"))
	}
	if isCache {
		w.caches[folder] = true
	}
	for _, name := range special {
		w.special[join(folder, name)] = true
	}
	return below, nil
}

// isFolder reports whether a path is a listed folder, which is no file of its own.
func (l *listing) isFolder(path string, st stamp) bool {
	return st.Mode.IsDir() && !l.unreadable[path] && !isGitMarker(path)
}

// markedCache returns the marked cache that a path lies in, or "".
func (l *listing) markedCache(path string) string {
	for path = parent(path); path != "" && !l.caches[path]; {
		path = parent(path)
	}
	return path
}

// blocksGit reports whether git would wait for ever on a FIFO when it reads the rules for a path
// from the files of the given name.
func (l *listing) blocksGit(path, name string) bool {
	for len(l.special) > 0 && path != "" {
		if path = parent(path); l.special[join(path, name)] {
			return true
		}
	}
	return false
}

// stamp looks at a path. One outside the listed folders is not there, even if a link leads to it.
func (s *Snapshot) stamp(in *listing, path string) (stamp, error) {
	if _, listed := in.folders[parent(path)]; !listed {
		return stamp{}, nil
	}
	st, err := lstat(s.abs(path))
	if isGone(err) {
		err = nil
	}
	return st, err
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
