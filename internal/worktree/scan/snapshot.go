// Package scan records the state of a worktree in a [Snapshot], and tells what has changed since as a [Diff].
//
// It looks at the files itself and compares their bytes. A repository is only read: for its ignore
// rules, for what is staged and committed, and as the store of the files that were clean. So no
// index flag, filter or setting can hide an edit, and nothing is added to the object database.
package scan

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/slash"
)

var (
	// ErrNoRepository reports a worktree whose changes cannot be seen.
	ErrNoRepository = errors.New("the worktree is not under git, so its changes cannot be seen")
	// ErrUnknown reports a token that names no snapshot of the worktree.
	ErrUnknown = errors.New("unknown snapshot token")
)

const tokenBytes = 10

// The header is written last, so an entry without one is no snapshot.
const (
	headerRecord  = "header"
	outlineRecord = "manifest"
)

// Header is what a snapshot says about itself.
type Header struct {
	// Dir is the worktree, with links resolved.
	Dir string
	// Blind is set for a folder that no repository covers. Such a snapshot has no manifest.
	Blind bool
	// Untracked is set if no repository was read, and every file was copied.
	Untracked bool
	// Exclude has the paths that never count as changed.
	Exclude []string
	Links   []Link
	// EnvFiles are the absolute paths of the worktree's .env files.
	EnvFiles []string

	// The rest is kept for the caller. Confined tells an empty Writes from none.
	Protected, Watched, Writes []string
	Confined                   bool
	// Outside has a hash of each watched file that no comparison sees, by its absolute name.
	Outside    map[string]string
	SpecName   string
	SpecSource []byte
	SpecParts  SpecParts
}

// SpecParts is what a spec includes and imports, as slash paths from the worktree.
type SpecParts struct {
	// Of holds the spec's own path, unless that lies outside the worktree.
	Of []string
	// Globs are written as the entries of a boundary are.
	Files, Globs []string
}

// Excludes reports whether a path never counts as changed.
func (h *Header) Excludes(path string) bool {
	return slices.ContainsFunc(h.Exclude, func(excluded string) bool { return slash.Within(path, excluded) })
}

// Snapshot is the state of a worktree at one time. Its methods must not be called at the same time.
type Snapshot struct {
	Header
	Records Records

	backend  gitrepo.Backend
	manifest *Manifest
}

func newSnapshot(folder state.Folder, header Header, backend gitrepo.Backend) *Snapshot {
	token := make([]byte, tokenBytes)
	rand.Read(token)
	entry := folder.Entry(state.Snapshots, hex.EncodeToString(token))
	_, header.Untracked = backend.(gitrepo.Untracked)
	return &Snapshot{Header: header, Records: Records{Entry: entry}, backend: backend}
}

// Open returns the snapshot with the given token, of any worktree that uses the state folder. The
// error is fs.ErrNotExist if there is none, and ErrUnknown if this version of envgen cannot read it.
func Open(folder state.Folder, token string, backend gitrepo.Backend) (*Snapshot, error) {
	if raw, err := hex.DecodeString(token); err != nil || len(raw) != tokenBytes {
		return nil, fs.ErrNotExist
	}
	s := &Snapshot{Records: Records{Entry: folder.Entry(state.Snapshots, token)}, backend: backend}
	err := s.Records.Read(headerRecord, &s.Header)
	if errors.Is(err, state.ErrOtherFormat) {
		return nil, fmt.Errorf("%w %q: another version of envgen took the snapshot; take a new one, or finish the "+
			"phase with that version; the copies that it kept stay in %s", ErrUnknown, token, folder)
	}
	if err != nil {
		return nil, err
	}
	if s.Untracked {
		s.backend = gitrepo.Untracked{}
	}
	s.Exclude = append(s.Exclude, s.readLogs()...)
	return s, nil
}

// Token names the snapshot for Open.
func (s *Snapshot) Token() string { return s.Records.Entry.Key }

// Folder returns the state folder that the snapshot is in.
func (s *Snapshot) Folder() state.Folder { return s.Records.Entry.Folder }

// Shared returns the entry that all the snapshots of the worktree share.
func (s *Snapshot) Shared() state.Entry { return s.Folder().Worktree(s.Dir) }

// IsStored is false for a snapshot that lives in memory, and for one that has been removed.
func (s *Snapshot) IsStored() bool { return s.Records.Entry.Has(headerRecord) }

// Remove deletes the snapshot.
func (s *Snapshot) Remove() error {
	s.manifest = nil
	if err := s.Records.Delete(headerRecord); err != nil {
		return err
	}
	return s.Records.Entry.Remove()
}

func (s *Snapshot) newManifest() *Manifest {
	return &Manifest{Dir: s.Dir, snapshot: s, parts: parts{entry: s.Records.Entry}}
}

// LoadOutline returns the manifest, of which only the Outline may have been read.
func (s *Snapshot) LoadOutline() (*Manifest, error) {
	if s.Blind {
		return nil, ErrNoRepository
	}
	if s.manifest == nil {
		m := s.newManifest()
		if err := s.Records.Read(outlineRecord, &m.Outline); err != nil {
			return nil, err
		}
		s.manifest = m
	}
	return s.manifest, nil
}

// Load returns the whole manifest. It is read the first time that it is needed.
func (s *Snapshot) Load(ctx context.Context) (*Manifest, error) {
	m, err := s.LoadOutline()
	if err != nil {
		return nil, err
	}
	if m.table != nil {
		return m, ctx.Err()
	}
	var group errgroup.Group
	group.Go(m.readFolders)
	group.Go(m.readFiles)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	m.complete()
	return m, nil
}
