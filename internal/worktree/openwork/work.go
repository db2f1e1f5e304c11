// Package openwork remembers the changes of a session's turns that have not passed, so that its later
// turns are judged from the state before them.
//
// The work lies in an entry of its own, with the contents that it needs. A phase takes up a copy when it
// begins, lays that over each of its diffs, and stores what is open when it ends.
package openwork

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
)

const workRecord = "open"

// Work is the open work of one session in one worktree.
type Work struct {
	record
	contents contents
}

type record struct {
	Dir string
	// Began is when the oldest of the turns began, and Start what was checked out then.
	Began time.Time
	Start change.Head
	// Repos are those that the files lie in. Each Head is where the agent left it.
	Repos []scan.RepoInfo
	Files map[string]*file
	// Layers has the open files as each turn left them, oldest first.
	Layers []map[string]content
}

// file is one open file.
type file struct {
	change.File
	// Repo is an index of the record's Repos.
	Repo int
	// Before is what the file would hold without the open work.
	Before content
	// Left is what it held when it was last looked at, with the Stamp and the version InHead that it had then.
	Left   content
	Stamp  disk.Stamp
	InHead gitrepo.Version
	// Innocent are the versions that the index and HEAD may have without holding any of the open work.
	Innocent []gitrepo.Version
	// Ignored marks a file that git ignores, and that counts because it is guarded.
	Ignored bool
}

func (f *file) isInnocent(version gitrepo.Version) bool {
	return version == f.Before.version() || slices.Contains(f.Innocent, version)
}

func (f *file) addInnocent(version gitrepo.Version) {
	if !slices.Contains(f.Innocent, version) {
		f.Innocent = append(f.Innocent, version)
	}
}

// EntryOf returns where a session keeps its open work in a worktree.
func EntryOf(folder state.Folder, dir, session string) state.Entry {
	return folder.Entry(state.OpenWork, state.Key(dir+"\x00"+session))
}

// Load reads the work that an entry holds, which may be none.
func Load(entry state.Entry) (*Work, error) {
	w := &Work{record: record{Files: map[string]*file{}}, contents: contents{entry}}
	if err := entry.Read(workRecord, &w.record); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the open work cannot be read, so start a new session: %w", err)
	}
	return w, nil
}

// IsEmpty reports whether no file is open.
func (w *Work) IsEmpty() bool { return len(w.Files) == 0 }

// IsOpen reports whether a file is open.
func (w *Work) IsOpen(path string) bool { return w.Files[path] != nil }

// Changes lists the open files, by path.
func (w *Work) Changes() []change.File {
	var files []change.File
	for _, path := range slices.Sorted(maps.Keys(w.Files)) {
		files = append(files, w.Files[path].File)
	}
	return files
}

// Before returns what an open file would hold without the open work. That is nil for a file that the work added.
func (w *Work) Before(path string) (text []byte, isOpen bool, err error) {
	f := w.Files[path]
	if f == nil || !f.Before.Exists {
		return nil, f != nil, nil
	}
	read := bytes.NewBuffer([]byte{})
	err = w.contents.write(f.Before, read)
	return read.Bytes(), true, err
}

// Save puts the work into an entry, in place of any that it held. The caller has locked the entry, or is
// the only one to know it.
func (w *Work) Save(entry state.Entry) error {
	if w.IsEmpty() {
		return Clear(entry)
	}
	needed := map[string]bool{}
	for _, f := range w.Files {
		needed[f.Before.storedID()] = true
		needed[f.Left.storedID()] = true
	}
	for _, layer := range w.Layers {
		for _, c := range layer {
			needed[c.storedID()] = true
		}
	}
	delete(needed, "")
	there := contents{entry}
	if err := there.takeFrom(w.contents, needed); err != nil {
		return err
	}
	if err := entry.Write(workRecord, w.record); err != nil {
		return err
	}
	there.keepOnly(needed)
	return nil
}

// Clear closes all the files that are open in an entry.
func Clear(entry state.Entry) error {
	if err := entry.Delete(workRecord); err != nil {
		return err
	}
	contents{entry}.keepOnly(nil)
	return nil
}

func (w *Work) close(path string) {
	delete(w.Files, path)
	for _, layer := range w.Layers {
		delete(layer, path)
	}
}

func (w *Work) abs(path string) string { return filepath.Join(w.Dir, filepath.FromSlash(path)) }

// Earlier implements change.Set.
func (w *Work) Earlier() (layers []change.Layer) {
	for _, files := range w.Layers {
		if len(files) > 0 {
			layers = append(layers, layer{files, w.contents})
		}
	}
	return layers
}

type layer struct {
	files    map[string]content
	contents contents
}

func (l layer) Paths() []string { return slices.Sorted(maps.Keys(l.files)) }

func (l layer) Open(_ context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	c := l.files[path]
	if !c.Exists {
		return nil, 0, &fs.PathError{Op: "read the earlier", Path: path, Err: fs.ErrNotExist}
	}
	opened, err := os.Open(l.contents.name(c.ID))
	if err != nil {
		return nil, 0, err
	}
	return opened, c.Mode, nil
}
