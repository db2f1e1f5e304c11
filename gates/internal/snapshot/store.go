package snapshot

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/system/atomicfile"
)

// ErrUnknown reports a token that names no snapshot of the worktree.
var ErrUnknown = errors.New("unknown snapshot token")

// StateVariable names the environment variable that moves all state below another folder.
const StateVariable = "ENVGEN_STATE_DIR"

// Retention is how long an unused snapshot, and what a revert set aside, are kept.
const Retention = 30 * 24 * time.Hour

const (
	format     = 1
	tokenBytes = 10

	snapshotsFolder = "snapshots"
	keptFolder      = "kept"
	phasesFolder    = "phases"

	// The header is written last, so a folder without one is no snapshot.
	headerFile   = "header"
	manifestFile = "manifest"
	filesFile    = "files"
	packFile     = "pack"
	ledgerFile   = "ledger"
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

// Open returns the worktree's snapshot with the given token.
func (st Store) Open(dir, token string, backend gitrepo.Backend) (*Snapshot, error) {
	unknown := fmt.Errorf("%w %.40q in %s: it was released, has expired or is another worktree's", ErrUnknown, token, dir)
	if raw, err := hex.DecodeString(token); err != nil || len(raw) != tokenBytes {
		return nil, unknown
	}
	s := &Snapshot{Token: token, store: st, backend: backend}
	switch err := s.read(headerFile, &s.Header); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, unknown
	case err != nil:
		return nil, err
	case s.Format != format:
		return nil, fmt.Errorf("snapshot %s has format %d, and this envgen reads format %d", token, s.Format, format)
	case s.Dir != dir:
		return nil, fmt.Errorf("%w %q in %s: it is a snapshot of %s", ErrUnknown, token, dir, s.Dir)
	}
	if s.Untracked {
		s.backend = gitrepo.Untracked{}
	}
	// Use puts off expiry. A read-only store can still be checked against.
	_ = os.Chtimes(s.file(""), time.Time{}, time.Now())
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
	if err := os.MkdirAll(s.file(""), 0o700); err != nil {
		return nil, fmt.Errorf("%w; %s moves snapshots to another folder", err, StateVariable)
	}
	return s, nil
}

// sweep removes what has expired. What it cannot remove waits for the next sweep.
func (st Store) sweep() {
	const interval = 24 * time.Hour
	marker := filepath.Join(string(st), "swept")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()) < interval {
		return
	}
	_ = os.WriteFile(marker, []byte("\n"), 0o600)
	for _, folder := range []string{snapshotsFolder, phasesFolder} {
		entries, _ := os.ReadDir(filepath.Join(string(st), folder))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > Retention {
				_ = os.RemoveAll(filepath.Join(string(st), folder, entry.Name()))
			}
		}
	}
}

// Store returns the store that the snapshot is in.
func (s *Snapshot) Store() Store { return s.store }

// Release removes the snapshot. What reverts set aside stays.
func (s *Snapshot) Release() error {
	if s.inMemory != nil {
		return nil
	}
	s.manifest = nil
	if err := os.Remove(s.file(headerFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(s.file(""))
}

func (s *Snapshot) file(name string) string {
	return filepath.Join(string(s.store), snapshotsFolder, s.Token, name)
}

// writeGob uses gob because file names need not be UTF-8, which JSON would lose.
func writeGob(name string, value any) error {
	var data bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&data).Encode(value), os.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return err
	}
	return atomicfile.Write(name, data.Bytes(), 0o600)
}

func (s *Snapshot) write(name string, value any) error {
	if s.inMemory != nil {
		var data bytes.Buffer
		err := gob.NewEncoder(&data).Encode(value)
		s.inMemory.Store(name, data.Bytes())
		return err
	}
	// A snapshot that another process has released must not come back in part.
	if _, err := os.Stat(s.file("")); err != nil {
		return fmt.Errorf("write to snapshot %s: %w", s.Token, err)
	}
	return writeGob(s.file(name), value)
}

func (s *Snapshot) read(name string, value any) error {
	f, err := s.open(name)
	if err != nil {
		return fmt.Errorf("read snapshot %s: %w", s.Token, err)
	}
	defer f.Close()
	if err := gob.NewDecoder(f).Decode(value); err != nil {
		return fmt.Errorf("snapshot %s is damaged: %s: %w", s.Token, name, err)
	}
	return nil
}

func (s *Snapshot) open(name string) (io.ReadCloser, error) {
	if s.inMemory == nil {
		return os.Open(s.file(name))
	}
	data, ok := s.inMemory.Load(name)
	if !ok {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(data.([]byte))), nil
}

// Pin keeps a record of the caller's with the snapshot. It may be called at any time.
func (s *Snapshot) Pin(name string, data []byte) error { return s.write(pinFile(name), data) }

// Pinned returns what Pin kept under the name. The error is fs.ErrNotExist if it kept nothing.
func (s *Snapshot) Pinned(name string) (data []byte, err error) {
	err = s.read(pinFile(name), &data)
	return data, err
}

func pinFile(name string) string { return "pin-" + shortHash([]byte(name)) }

// shortHash names content in a way that is fit for a file's name.
func shortHash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}
