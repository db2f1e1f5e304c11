package scan

import (
	"context"
	"crypto"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// coarsestTick is the largest step in which a file system counts time, FAT's.
const coarsestTick = 2 * time.Second

// Outline is the small part of a manifest, which is stored as one record.
type Outline struct {
	// Began is before any file was looked at, and Ended after the last, by the file system's clock.
	Began, Ended int64
	// InGit is set if no worktree was looked at, and a commit stands for it.
	InGit bool
	// Repos has the worktree's own repository, then the nested ones, outer before inner.
	Repos []RepoInfo
	// FileParts hold the FileCount watched files. FoldersPart holds the folders and the ignored files.
	FileParts   []string
	FileCount   int
	FoldersPart string
	// Unreadable has the folders that could not be listed, and Caches those that a tool has marked as its own.
	Unreadable, Caches map[string]bool
	// Guarded has the ignored files that are watched. OnlyWatched has those of them that are not protected.
	Guarded, OnlyWatched map[string]bool
	// InHead has HEAD's version of the paths for which the index had another.
	InHead map[string]gitrepo.Version
	// Copies has the watched files that git could not be relied on to give back.
	Copies map[string]Copy
	// Spares has other files that would be missed: ignored ones, and those that are too large for Copies.
	Spares map[string]Copy
}

// Manifest is the state of the worktree. Its paths have slashes and start at the worktree.
type Manifest struct {
	Outline
	Dir string
	// Files are the watched paths: those that are tracked, not ignored, or guarded. Ignored are all others.
	Files   []File
	Ignored slash.Set
	Folders map[string]Folder
	// Replaced has the paths that OnBranch has given another version.
	Replaced map[string]gitrepo.Version

	snapshot *Snapshot
	parts    parts
	// table is nil until all the manifest has been read.
	table func() *fileTable
}

// Folder is what a manifest knows of a folder.
type Folder struct {
	Perm  fs.FileMode
	Inode uint64
}

// File is a watched path. Its Stamp is zero if it was not there.
type File struct {
	Path  string
	Stamp disk.Stamp
	Index gitrepo.Version
	// InGit says that the content is that of Index. For a path that was not there, it says that a
	// sparse checkout had left it out.
	InGit bool
	// Source is set if neither git nor the snapshot has the content. It is never stored.
	Source *Source
}

// Source gives the content of a file from elsewhere.
type Source struct {
	// ID is the blob id of the content, or "" if it is not known.
	ID    string
	Write func(io.Writer) error
}

// unknownSize is the size of a file that was never looked at, and is known only by its version in git.
const unknownSize = -1

// FileInGit describes a file that is what a checkout of the version gives.
func FileInGit(path string, version gitrepo.Version) File {
	f := File{Path: path, Index: version}
	if version.HasContent() {
		f.InGit = true
		f.Stamp = disk.Stamp{Exists: true, Size: unknownSize, Mode: 0o644}
	}
	switch version.Mode {
	case gitrepo.ModeExecutable:
		f.Stamp.Mode = 0o755
	case gitrepo.ModeLink:
		f.Stamp.Mode = fs.ModeSymlink | 0o777
	}
	return f
}

// complete notes that Files will not change any more.
func (m *Manifest) complete() {
	m.table = sync.OnceValue(func() *fileTable { return newFileTable(m.Files) })
}

// Abs returns the absolute name of a path.
func (m *Manifest) Abs(path string) string { return filepath.Join(m.Dir, filepath.FromSlash(path)) }

// Find returns a watched file, or nil.
func (m *Manifest) Find(path string) *File {
	if at := m.table().find(path); at >= 0 {
		return &m.Files[at]
	}
	return nil
}

// Owner returns the index of the innermost repository that path is in.
func (m *Manifest) Owner(path string) int {
	for i := len(m.Repos) - 1; i > 0; i-- {
		if strings.HasPrefix(path, m.Repos[i].Mount) {
			return i
		}
	}
	return 0
}

// HashFor returns the algorithm of a path's blob ids.
func (m *Manifest) HashFor(path string) crypto.Hash { return m.Repos[m.Owner(path)].Hash }

// ContentID returns the blob id of what a path holds now, or "" if it has nothing that can be read.
func (m *Manifest) ContentID(ctx context.Context, path string, now disk.Stamp) string {
	return disk.ContentID(ctx, m.Abs(path), now, m.HashFor(path))
}

// IDOf returns the blob id of the content that a file had, or "" if it is not known.
func (m *Manifest) IDOf(f *File) string {
	switch {
	case f.InGit:
		return f.Index.ID
	case f.Source != nil:
		return f.Source.ID
	}
	return m.Copies[f.Path].ID
}

// Settled reports whether a stamp from the snapshot can be trusted. A file written just before the
// snapshot can be written again within the same tick of the clock.
func (m *Manifest) Settled(stamp disk.Stamp) bool {
	return stamp.Written() < m.Began-int64(coarsestTick)
}

// OnBranch returns the manifest as it would be had another commit been checked out in the worktree's
// own repository. The versions are what the files that this alters would have been.
func (m *Manifest) OnBranch(repo RepoInfo, versions map[string]gitrepo.Version) *Manifest {
	other := *m
	other.Replaced = versions
	other.Repos = slices.Clone(m.Repos)
	other.Repos[0] = repo
	other.InHead = maps.Clone(m.InHead)
	other.Copies = maps.Clone(m.Copies)
	other.Files = slices.Clone(m.Files)
	for path, version := range versions {
		delete(other.InHead, path)
		if at := m.table().find(path); at >= 0 {
			other.Files[at] = FileInGit(path, version)
		} else {
			other.Files = append(other.Files, FileInGit(path, version))
		}
	}
	other.complete()
	return &other
}
