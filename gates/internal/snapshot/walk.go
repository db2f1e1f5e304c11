package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// listing is what the worktree holds now, ignored files included. It follows no link.
type listing struct {
	// leaves are all but the folders that were listed: a nested .git and an unreadable folder are leaves.
	leaves     []leaf
	folders    map[string]fs.FileMode
	unreadable map[string]bool
}

type leaf struct {
	path string
	kind fs.FileMode
}

// list reads names only. Ignored files are many, and need no more.
func (s *Snapshot) list(ctx context.Context) (*listing, error) {
	var (
		group  errgroup.Group
		mutex  sync.Mutex
		found  = &listing{folders: map[string]fs.FileMode{}, unreadable: map[string]bool{}}
		chunks [][]leaf
		visit  func(folder string) error
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	visit = func(folder string) error {
		name := s.abs(folder)
		if name == string(s.store) || ctx.Err() != nil {
			return ctx.Err()
		}
		entries, perm, err := readFolder(name)
		switch {
		case err != nil && folder == "":
			return err
		case isGone(err):
			return nil
		case err != nil:
			mutex.Lock()
			defer mutex.Unlock()
			found.unreadable[folder], chunks = true, append(chunks, []leaf{{folder, fs.ModeDir}})
			return nil
		}
		prefix := folder
		if prefix != "" {
			prefix += "/"
		}
		leaves := make([]leaf, 0, len(entries))
		for _, entry := range entries {
			switch path := prefix + entry.Name(); {
			case path == ".git":
			case !entry.IsDir() || entry.Name() == ".git":
				leaves = append(leaves, leaf{path, entry.Type()})
			case !group.TryGo(func() error { return visit(path) }):
				if err := visit(path); err != nil {
					return err
				}
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		found.folders[folder], chunks = perm, append(chunks, leaves)
		return nil
	}
	if err := errors.Join(visit(""), group.Wait()); err != nil {
		return nil, err
	}
	total := 0
	for _, chunk := range chunks {
		total += len(chunk)
	}
	found.leaves = make([]leaf, 0, total)
	for _, chunk := range chunks {
		found.leaves = append(found.leaves, chunk...)
	}
	return found, nil
}

func readFolder(name string) ([]fs.DirEntry, fs.FileMode, error) {
	folder, err := openFolder(name)
	if err != nil {
		return nil, 0, err
	}
	defer folder.Close()
	// This also fails for a folder that can be listed but not entered.
	self, err := lstatIn(folder, ".")
	if err != nil {
		return nil, 0, err
	}
	entries, err := folder.ReadDir(-1)
	return entries, self.Mode.Perm(), err
}

// stampAll calls found, from several goroutines, with the stamp of each of count paths. It is
// fastest if the paths of one folder are together. A path outside the listed folders is not there,
// even if a link leads to it.
func (s *Snapshot) stampAll(ctx context.Context, in *listing, count int, path func(int) string, found func(int, stamp)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	const batch = 512
	for start := 0; start < count; start += batch {
		group.Go(func() error {
			for from, end := start, min(start+batch, count); from < end && ctx.Err() == nil; {
				folder, to := parent(path(from)), from+1
				for to < end && parent(path(to)) == folder {
					to++
				}
				if err := s.stampFolder(in, folder, from, to, path, found); err != nil {
					return err
				}
				from = to
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (s *Snapshot) stampFolder(in *listing, folder string, from, to int, path func(int) string, found func(int, stamp)) error {
	_, listed := in.folders[folder]
	opened, err := openFolder(s.abs(folder))
	if err == nil {
		defer opened.Close()
	} else if listed && !isGone(err) {
		return err
	}
	for i := from; i < to; i++ {
		var st stamp
		if name := path(i); listed && opened != nil {
			if folder != "" {
				name = name[len(folder)+1:]
			}
			if st, err = lstatIn(opened, name); err != nil && !isGone(err) {
				return err
			}
		}
		found(i, st)
	}
	return nil
}
