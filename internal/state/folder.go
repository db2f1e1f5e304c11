// Package state owns the folder in which envgen remembers things about a worktree between processes.
//
// The folder has areas, and an area has entries. An entry is a folder of its own, such as one
// snapshot or one session, that holds records. Every record has the same format, every entry can be
// locked in the same way, and one sweeper removes the entries that nobody has used for long.
package state

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// Variable names the environment variable that moves all state below another folder.
const Variable = "ENVGEN_STATE_DIR"

// Folder is the absolute path of a worktree's state folder. It may not exist yet.
type Folder string

// Of returns the usual state folder of a worktree, whose path has its links resolved.
func Of(dir string) (Folder, error) {
	at, inRepository := gitrepo.Find(dir)
	if inRepository && os.Getenv(Variable) == "" {
		return Folder(filepath.Join(at.GitDir, "envgen")), nil
	}
	return Outside(dir)
}

// Outside returns the state folder that a worktree has when it is in no repository.
func Outside(dir string) (Folder, error) {
	base := os.Getenv(Variable)
	if base == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder for snapshots: %w; set %s", err, Variable)
		}
		base = filepath.Join(cache, "envgen")
	}
	sum := sha256.Sum256([]byte(dir))
	path, err := filepath.Abs(filepath.Join(base, hex.EncodeToString(sum[:8])))
	return Folder(path), err
}

// Create makes the folder. It holds copies of secrets such as .env, so only its owner can read it,
// and it tells git to ignore it in case it lies inside a worktree.
func (f Folder) Create() error {
	ignoreFile := filepath.Join(string(f), ".gitignore")
	_, err := os.Lstat(ignoreFile)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err = os.MkdirAll(string(f), 0o700)
	if err == nil {
		err = os.WriteFile(ignoreFile, []byte("*\n"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("%w; %s moves envgen's state to another folder", err, Variable)
	}
	return nil
}

// Trace returns the file in which the hook keeps its trace unless it is told of another.
func (f Folder) Trace() string { return filepath.Join(string(f), "trace.jsonl") }

// Lasting returns the state folder for what must outlive the worktree. It is another one only for a
// linked worktree, whose own goes with git worktree remove.
func (f Folder) Lasting() Folder {
	at := gitrepo.Location{GitDir: filepath.Dir(string(f))}
	return Folder(filepath.Join(at.CommonDir(), filepath.Base(string(f))))
}

// Kept returns the folder for copies of what is no longer in the worktree. They never expire.
func (f Folder) Kept() string { return filepath.Join(string(f.Lasting()), "kept") }

// Worktree returns the entry that all the snapshots of a worktree share.
func (f Folder) Worktree(dir string) Entry { return f.Entry(Worktrees, Key(dir)) }
