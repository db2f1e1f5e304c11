// Package scan records the state of a worktree, tells what has changed since and by whom,
// and puts files back.
//
// It looks at the files itself and compares their bytes. A repository is only read: for its ignore
// rules, for what is staged and committed, and as the store of the files that were clean. So no
// index flag, filter or setting can hide an edit, and nothing is added to the object database.
package scan

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// ErrNoRepository reports a worktree whose changes cannot be seen.
var ErrNoRepository = errors.New("the worktree is not under git, so its changes cannot be seen")

// Header is what a snapshot says about itself.
type Header struct {
	Format int
	// Dir is the worktree, with links resolved.
	Dir string
	// Blind is set for a folder that no repository covers. Such a snapshot has no manifest.
	Blind bool
	// Untracked is set if no repository was read, and every file was copied.
	Untracked bool
	// Exclude has the paths that never count as changed.
	Exclude []string
	Links   []Link
	// The rest is kept for the caller. Confined tells an empty Writes from none.
	Protected, Watched, Writes []string
	Confined                   bool
	// Outside has a hash of each watched file that no comparison sees, by its absolute name.
	Outside    map[string]string
	SpecName   string
	SpecSource []byte
}

// Snapshot is a stored snapshot. Its methods must not be called at the same time.
type Snapshot struct {
	Header
	Token string

	store    Store
	backend  gitrepo.Backend
	manifest *manifest
	// inMemory takes the place of the snapshot's folder, for a snapshot of a commit.
	inMemory *sync.Map
	// running is the lock that shows other processes that the phase is alive.
	running *flock.Flock
	// gatesRunning says that the record of running gates is this process's own.
	gatesRunning bool
	// journal is open from this process's first revert until RevertsTold.
	journal *os.File
	// donors are the folders of the snapshots that a new one shares parts with.
	donors []string
	links  linkTable
}

// manifest is the state of the worktree. Its paths have slashes and start at the worktree.
type manifest struct {
	// Began is before any file was looked at, and Ended after the last, by the file system's clock.
	Began, Ended int64
	// Base is the commit that stands for the worktree as it was, if no worktree was looked at.
	Base string
	// Repos has the worktree's own repository, then the nested ones, outer before inner.
	Repos []repoInfo
	// files are the watched paths: those that are tracked, not ignored, or guarded. They are stored in FileParts.
	files     []file
	FileParts []string
	FileCount int
	// ignored are all other files. They are stored with the folders, in FoldersPart.
	ignored     pathSet
	folders     map[string]folderInfo
	FoldersPart string
	// Unreadable has the folders that could not be listed.
	Unreadable map[string]bool
	// Guarded has the ignored files that are among files. OnlyWatched has those of them that are not protected.
	Guarded, OnlyWatched map[string]bool
	// InHead has HEAD's version of the paths for which the index had another.
	InHead map[string]gitrepo.Version
	// Copies has the files that git could not be relied on to give back.
	Copies map[string]copied
	// complete is set once the parts have been read.
	complete bool
}

type repoInfo struct {
	gitrepo.Location
	Hash crypto.Hash
	// Head is the commit that was checked out, and Branch the name of its branch.
	Head, Branch string
	// Mount is a nested repository's place in the worktree, and Prefix the worktree's place in its
	// own repository. Each is empty or ends in a slash.
	Mount, Prefix string
	History       pastHistory
	Outer         outerRules
}

// file is a watched path. Its Stamp is zero if it was tracked but not there.
type file struct {
	Path  string
	Stamp stamp
	Index gitrepo.Version
	// InGit says that the content is that of Index. For a path that was not there, it says that a
	// sparse checkout had left it out.
	InGit bool
	// merged is the content of an arrival that git does not have. It is never stored.
	merged *string
}

func (s *Snapshot) abs(path string) string { return filepath.Join(s.Dir, filepath.FromSlash(path)) }

// owner returns the index of the innermost repository that path is in.
func (m *manifest) owner(path string) int {
	for i := len(m.Repos) - 1; i > 0; i-- {
		if strings.HasPrefix(path, m.Repos[i].Mount) {
			return i
		}
	}
	return 0
}

func (m *manifest) hashFor(path string) crypto.Hash { return m.Repos[m.owner(path)].Hash }

func (r repoInfo) toRepo(path string) string { return r.Prefix + strings.TrimPrefix(path, r.Mount) }

func (r repoInfo) fromRepo(path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, r.Prefix)
	return r.Mount + rest, ok
}

// settled reports whether a stamp from the snapshot can be trusted. A file written just before the
// snapshot can be written again within the same tick of the clock.
func (m *manifest) settled(st stamp) bool { return st.written() < m.Began-int64(coarsestTick) }

// loadManifest reads the manifest without its parts, the first time that it is needed.
func (s *Snapshot) loadManifest() error {
	if s.Blind {
		return ErrNoRepository
	} else if s.manifest != nil {
		return nil
	}
	loaded := new(manifest)
	if err := s.read(manifestFile, loaded); err != nil {
		return err
	}
	s.manifest = loaded
	return nil
}

// load reads the manifest and its parts, the first time that they are needed.
func (s *Snapshot) load(ctx context.Context) error {
	if err := s.loadManifest(); err != nil || s.manifest.complete {
		return cmp.Or(err, ctx.Err())
	}
	var group errgroup.Group
	group.Go(s.readFolders)
	group.Go(func() (err error) { s.manifest.files, err = s.readFiles(); return err })
	err := group.Wait()
	s.manifest.complete = err == nil
	return err
}
