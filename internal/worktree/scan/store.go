package scan

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// ErrUnknown reports a token that names no snapshot of the worktree.
var ErrUnknown = errors.New("unknown snapshot token")

// StateVariable names the environment variable that moves all state below another folder.
const StateVariable = "ENVGEN_STATE_DIR"

// Retention is how long an unused snapshot is kept.
const Retention = 30 * 24 * time.Hour

const (
	format     = 2
	tokenBytes = 10

	// These are in the store.
	snapshotsFolder = "snapshots"
	keptFolder      = "kept"
	phasesFolder    = "phases"
	worktreesFolder = "worktrees"

	// These are in a worktree's folder, and outlive its snapshots.
	exactFile    = "exact"
	writtenFile  = "written"
	untoldFolder = "untold"

	// These are in a snapshot's folder. The header is written last, so a folder without one is no snapshot.
	headerFile    = "header"
	manifestFile  = "manifest"
	ledgerFile    = "ledger"
	gatesFile     = "gates"
	journalFile   = "journal"
	logsFile      = "logs"
	inheritedFile = "inherited"
	rescuedFile   = "rescued"
	judgedFile    = "judged"
	endedFile     = "ended"
)

// Store is a folder for a worktree's state.
type Store string

// StoreFor returns the usual store of a worktree, whose links are resolved.
func StoreFor(dir string) (Store, error) {
	if at, ok := gitrepo.Find(dir); ok && os.Getenv(StateVariable) == "" {
		return Store(filepath.Join(at.GitDir, "envgen")), nil
	}
	return OutsideStoreFor(dir)
}

// OutsideStoreFor returns the store that a worktree has when it is in no repository.
func OutsideStoreFor(dir string) (Store, error) {
	base := os.Getenv(StateVariable)
	if base == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder for snapshots: %w; set %s", err, StateVariable)
		}
		base = filepath.Join(cache, "envgen")
	}
	sum := sha256.Sum256([]byte(dir))
	path, err := filepath.Abs(filepath.Join(base, hex.EncodeToString(sum[:8])))
	return Store(path), err
}

// otherFormat is the error for a snapshot that this version cannot read, which is as good as gone.
type otherFormat string

func (e otherFormat) Error() string { return string(e) }
func (otherFormat) Unwrap() error   { return ErrUnknown }

// Open returns the worktree's snapshot with the given token.
func (st Store) Open(dir, token string, backend gitrepo.Backend) (*Snapshot, error) {
	s, err := st.openAnywhere(token, backend)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w %.40q in %s: it was released, has expired or is another worktree's", ErrUnknown, token, dir)
	case err != nil:
		return nil, err
	case s.Dir != dir:
		return nil, fmt.Errorf("%w %q in %s: it is a snapshot of %s", ErrUnknown, token, dir, s.Dir)
	}
	// Use puts off expiry. A read-only store can still be checked against.
	_ = os.Chtimes(s.file(""), time.Time{}, time.Now())
	return s, nil
}

// openAnywhere returns a snapshot of any worktree that uses the store. The error is fs.ErrNotExist if there is none.
func (st Store) openAnywhere(token string, backend gitrepo.Backend) (*Snapshot, error) {
	if raw, err := hex.DecodeString(token); err != nil || len(raw) != tokenBytes {
		return nil, fs.ErrNotExist
	}
	s := &Snapshot{Token: token, store: st, backend: backend}
	if err := s.read(headerFile, &s.Header); err != nil {
		return nil, err
	} else if s.Format != format {
		return nil, otherFormat(fmt.Sprintf("snapshot %s was taken by another version of envgen, in format %d, and this one reads format %d: "+
			"take a new snapshot, or finish the phase with that version; the copies that its reverts kept stay in %s",
			token, s.Format, format, filepath.Join(string(st), keptFolder)))
	}
	if s.Untracked {
		s.backend = gitrepo.Untracked{}
	}
	s.Exclude = append(s.Exclude, s.readLogs()...)
	return s, nil
}

func (st Store) newSnapshot(header Header, backend gitrepo.Backend) *Snapshot {
	token := make([]byte, tokenBytes)
	rand.Read(token)
	header.Format = format
	return &Snapshot{Header: header, Token: hex.EncodeToString(token), store: st, backend: backend}
}

// create makes the folder of a new snapshot, which holds copies of secrets such as .env.
func (st Store) create(header Header, backend gitrepo.Backend) (*Snapshot, error) {
	s := st.newSnapshot(header, backend)
	s.donors = st.findDonors()
	if err := os.MkdirAll(s.file(""), 0o700); err != nil {
		return nil, fmt.Errorf("%w; %s moves snapshots to another folder", err, StateVariable)
	}
	return s, nil
}

// sweep removes what has expired. What it cannot remove waits for the next sweep.
func (st Store) sweep(ctx context.Context, backend gitrepo.Backend) {
	const interval = 24 * time.Hour
	marker := filepath.Join(string(st), "swept")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()) < interval {
		return
	}
	_ = os.MkdirAll(string(st), 0o700)
	_ = os.WriteFile(marker, []byte("\n"), 0o600)
	for _, folder := range []string{snapshotsFolder, phasesFolder} {
		entries, _ := os.ReadDir(filepath.Join(string(st), folder))
		for _, entry := range entries {
			if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) <= Retention {
				continue
			}
			// A phase that never had a verdict may hold the last copy of what its agent wiped.
			s, err := st.openAnywhere(entry.Name(), backend)
			if err == nil && folder == snapshotsFolder && !s.has(judgedFile) && !s.has(endedFile) && s.rescueUntold(ctx) != nil {
				continue
			}
			_ = os.RemoveAll(filepath.Join(string(st), folder, entry.Name()))
		}
	}
}

// Store returns the store that the snapshot is in.
func (s *Snapshot) Store() Store { return s.store }

// End ends the phase and leaves its snapshot. Uncommitted work that is gone, and that no verdict has
// told of, is rescued first. What a person changes after the end is no concern of the phase.
func (s *Snapshot) End(ctx context.Context) (err error) {
	if s.has(headerFile) && !s.has(endedFile) {
		if err = s.rescueUntold(ctx); err == nil {
			err = s.write(endedFile, true)
		}
	}
	return errors.Join(err, s.withdraw())
}

// Release ends the phase and removes the snapshot. What was set aside or rescued stays. If a rescue
// fails, the snapshot stays too.
func (s *Snapshot) Release(ctx context.Context) error {
	if s.inMemory != nil {
		return nil
	}
	if err := s.End(ctx); err != nil {
		return err
	}
	return s.remove()
}

func (s *Snapshot) remove() error {
	s.manifest = nil
	if err := os.Remove(s.file(headerFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(s.file(""))
}

func (s *Snapshot) has(name string) bool {
	_, err := lstat(s.file(name))
	return err == nil
}

// worktreeFile names a record that all the snapshots of the worktree share.
func (s *Snapshot) worktreeFile(name string) string {
	return filepath.Join(string(s.store), worktreesFolder, shortHash([]byte(s.Dir)), name)
}

func (s *Snapshot) file(name string) string {
	return filepath.Join(string(s.store), snapshotsFolder, s.Token, name)
}
