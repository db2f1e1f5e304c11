package snapshot

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/envgen/envgen/internal/judging/change"
)

// Outcome is what became of one change that was to be reverted.
type Outcome struct {
	// Kept is where what was at the path now lies. It is empty if nothing was there.
	Kept string
	// Displaced is where a file or link lies that stood in the place of one of the path's folders.
	Displaced string
	// Inexact says that the file came back with git's line endings in place of mixed ones.
	Inexact bool
	Err     error
}

// reverter is the work of one call of Revert.
type reverter struct {
	*Snapshot
	root  *os.Root
	repos repos
	// kept is the folder for this revert, made when it is first needed.
	kept string
}

// Revert puts the changed files back as they were at the snapshot. It deletes nothing: whatever is
// in the way is moved into the store. A file is left as it is if its original cannot be had.
func (s *Snapshot) Revert(ctx context.Context, changes []Change) ([]Outcome, error) {
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	r := &reverter{Snapshot: s, root: root}
	if r.repos, err = s.reopen(ctx, false); err != nil {
		return nil, err
	}
	defer r.repos.close()
	entries, err := s.readLedger()
	if err != nil {
		return nil, err
	}

	// New files go first, since they may stand where a folder or a file has to come back.
	outcomes := make([]Outcome, len(changes))
	for i, changed := range changes {
		if changed.How == change.Added {
			outcomes[i] = r.remove(changed)
		}
	}
	inexact := false
	for i, changed := range changes {
		if changed.How == change.Added {
			continue
		}
		if outcomes[i] = r.restore(ctx, changed.then); outcomes[i].Inexact && outcomes[i].Err == nil {
			now, _ := lstat(s.abs(changed.Path))
			entries.record(ctx, s, changed.Path, now, true)
			inexact = true
		}
	}
	if inexact {
		return outcomes, s.write(ledgerFile, entries)
	}
	return outcomes, nil
}

func (r *reverter) remove(changed Change) (outcome Outcome) {
	if perm, was := r.manifest.Folders[changed.Path]; was && changed.IsFolder() {
		// It has become unreadable, and what it holds is still the user's.
		return Outcome{Err: r.root.Chmod(changed.Path, perm)}
	}
	if outcome.Kept, outcome.Err = r.setAside(changed.Path); outcome.Err != nil {
		return outcome
	}
	for folder := parent(changed.Path); folder != ""; folder = parent(folder) {
		// Remove fails on a folder that still holds something.
		if _, was := r.manifest.Folders[folder]; was || r.root.Remove(folder) != nil {
			break
		}
	}
	return outcome
}

func (r *reverter) restore(ctx context.Context, then *file) (outcome Outcome) {
	if !then.Stamp.hasContent() {
		return Outcome{Err: errors.New("the snapshot has no copy of it")}
	}
	// The original waits in the nearest folder that is real, so that no link is written through.
	nearest := r.nearestFolder(parent(then.Path))
	temp := filepath.Join(filepath.FromSlash(nearest), ".envgen-"+rand.Text()+".tmp")
	defer func() { _ = r.root.Remove(temp) }()
	exact, err := r.stage(ctx, then, temp)
	if err != nil {
		return Outcome{Err: err}
	}
	if outcome.Displaced, outcome.Err = r.makeFolders(parent(then.Path), nearest); outcome.Err != nil {
		return outcome
	}
	// A folder that was made readable again may have had the file all along.
	if outcome.Kept, outcome.Err = r.setAside(then.Path); outcome.Err == nil {
		outcome.Inexact, outcome.Err = !exact, r.root.Rename(temp, then.Path)
	}
	return outcome
}

// stage writes the original at temp.
func (r *reverter) stage(ctx context.Context, then *file, temp string) (exact bool, err error) {
	out, err := r.root.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return false, err
	}
	exact, err = r.writeOriginal(ctx, r.repos, then, out)
	if err = errors.Join(err, out.Close()); err != nil {
		return false, err
	}
	if then.Stamp.Mode&fs.ModeSymlink == 0 {
		return exact, r.root.Chmod(temp, then.Stamp.Mode.Perm())
	}
	target, err := r.root.ReadFile(temp)
	if err = errors.Join(err, r.root.Remove(temp)); err != nil {
		return false, err
	}
	return exact, r.root.Symlink(string(target), temp)
}

// nearestFolder returns the longest part of folder that leads through real folders only.
func (s *Snapshot) nearestFolder(folder string) string {
	if folder == "" {
		return ""
	}
	if above := s.nearestFolder(parent(folder)); above != parent(folder) {
		return above
	}
	if st, _ := lstat(s.abs(folder)); !st.Mode.IsDir() {
		return parent(folder)
	}
	return folder
}

// makeFolders makes the folders from below existing down to folder.
func (r *reverter) makeFolders(folder, existing string) (displaced string, err error) {
	if folder == existing {
		return "", nil
	}
	if parent(folder) == existing {
		displaced, err = r.setAside(folder)
	} else {
		displaced, err = r.makeFolders(parent(folder), existing)
	}
	if err != nil {
		return displaced, err
	}
	perm := cmp.Or(r.manifest.Folders[folder], 0o755) | 0o700
	if err := r.root.Mkdir(folder, perm); err != nil {
		return displaced, err
	}
	return displaced, r.root.Chmod(folder, perm)
}

// setAside moves what is at path into the store, and returns where to. It returns "" if nothing is there.
func (r *reverter) setAside(path string) (string, error) {
	from := r.abs(path)
	if _, err := lstat(from); isGone(err) {
		return "", nil
	}
	if r.nearestFolder(parent(path)) != parent(path) {
		return "", errors.New("one of its folders has just been replaced")
	}
	to := filepath.Join(r.kept, filepath.FromSlash(path))
	if _, err := lstat(to); r.kept == "" || !errors.Is(err, fs.ErrNotExist) {
		// A folder can follow the files that were in it.
		r.kept = filepath.Join(string(r.store), keptFolder, time.Now().UTC().Format("20060102-150405-")+rand.Text()[:8])
		to = filepath.Join(r.kept, filepath.FromSlash(path))
	}
	err := os.MkdirAll(filepath.Dir(to), 0o700)
	if err == nil && os.Rename(from, to) != nil {
		// The store may be on another file system.
		if err = copyTree(from, to); err == nil {
			err = r.root.RemoveAll(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("set it aside: %w", err)
	}
	return to, nil
}

// copyTree copies files, links and folders. FIFOs, sockets and devices hold nothing to copy.
func copyTree(from, to string) error {
	st, err := lstat(from)
	switch {
	case err != nil:
		return err
	case st.Mode.IsDir():
		entries, err := os.ReadDir(from)
		err = errors.Join(err, os.Mkdir(to, 0o700))
		for i := 0; i < len(entries) && err == nil; i++ {
			err = copyTree(filepath.Join(from, entries[i].Name()), filepath.Join(to, entries[i].Name()))
		}
		return err
	case st.Mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !st.hasContent():
		return nil
	}
	in, _, err := openContent(from, st)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, st.Mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Close()); err != nil {
		_ = os.Remove(to)
	}
	return err
}
