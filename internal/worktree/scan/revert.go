package scan

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/internal/worktree/change"
)

// Outcome is what became of one change that was to be reverted.
type Outcome struct {
	// Kept is where what was at the path now lies. It is empty if nothing was there.
	Kept string
	// Displaced is where a file or link lies that stood in the place of one of the path's folders.
	Displaced string
	// MovedTo is the place from which the agent had moved the file, and to which it has gone back.
	MovedTo string
	// Inexact says that the file came back with git's line endings in place of mixed ones.
	Inexact bool
	Err     error
}

// Stranded is a file that a revert could not bring back with its folder.
type Stranded struct {
	// From is where the file was. Path is where the agent has moved it, or empty if it was not found.
	Path, From string
	Err        error
}

var (
	errNoCopy     = errors.New("the snapshot has no copy of it")
	errPlaceTaken = errors.New("another file has taken its place")
	errMayBeMoved = errors.New("it is older than the phase and may be a git-ignored file that was moved, so it was left where it is")
)

// tempPrefix starts the name of a file that is being put back, until it is complete.
const tempPrefix = ".envgen-"

// reverter is the work of one call of Revert.
type reverter struct {
	*Snapshot
	root     *os.Root
	repos    repos
	keeper   keeper
	stranded []Stranded
}

// Revert puts some of the diff's changes back as they were. It deletes nothing: whatever is in the
// way is moved into the store. A file is left as it is if its original cannot be had. The ignored
// files of a moved folder go back with it, if forbids holds for their old or their new place.
func (d *Diff) Revert(ctx context.Context, changes []Change, forbids func(path string) bool) ([]Outcome, []Stranded, error) {
	s := d.snapshot
	entries, err := s.readLedger()
	if err != nil {
		return nil, nil, err
	}
	r := &reverter{Snapshot: s, keeper: keeper{store: s.store}}
	if r.root, err = os.OpenRoot(s.Dir); err != nil {
		return nil, nil, err
	}
	defer r.root.Close()

	// New files go first, since they may stand where a folder or a file has to come back.
	plan := d.planMoves(changes, forbids)
	outcomes := make([]Outcome, len(changes))
	for i, changed := range changes {
		switch {
		case changed.How != change.Added || plan.back[changed.Path] != "":
		case plan.mayBeMoved(changed):
			outcomes[i].Err = errMayBeMoved
		default:
			outcomes[i] = r.remove(changed)
		}
	}
	moved := r.moveBack(plan)
	// The repositories are opened only now, since a nested one may just have come back.
	if r.repos, err = s.reopen(ctx, false); err != nil {
		return outcomes, r.stranded, err
	}
	defer r.repos.close()
	recorded := false
	for i, changed := range changes {
		outcome, wasMoved := moved[changed.Path]
		if wasMoved {
			outcomes[i] = outcome
		} else if changed.How != change.Added {
			outcomes[i] = r.restore(ctx, changed.then)
		}
		// A later comparison would take such a file for changed.
		if changed.How != change.Added && outcomes[i].Err == nil && (wasMoved || outcomes[i].Inexact) {
			now, _ := lstat(s.abs(changed.Path))
			entries.record(ctx, s, changed.Path, now, true)
			recorded = true
		}
	}
	if recorded {
		err = s.write(ledgerFile, entries)
	}
	return outcomes, r.stranded, err
}

func (r *reverter) remove(changed Change) (outcome Outcome) {
	if folder, was := r.manifest.folders[changed.Path]; was && changed.IsFolder() {
		// It has become unreadable, and what it holds is still the user's.
		return Outcome{Err: r.root.Chmod(changed.Path, folder.Perm)}
	}
	if outcome.Kept, outcome.Err = r.setAside(changed.Path); outcome.Err == nil {
		r.removeEmptyFolders(parent(changed.Path))
	}
	return outcome
}

// removeEmptyFolders removes a folder and those above it, as long as they are new and empty.
func (r *reverter) removeEmptyFolders(folder string) {
	for ; folder != ""; folder = parent(folder) {
		// Remove fails on a folder that still holds something.
		if _, was := r.manifest.folders[folder]; was || r.root.Remove(folder) != nil {
			return
		}
	}
}

func (r *reverter) restore(ctx context.Context, then *file) (outcome Outcome) {
	if !then.Stamp.hasContent() {
		return Outcome{Err: errNoCopy}
	}
	// The original waits in the nearest folder that is real, so that no link is written through.
	nearest := r.nearestFolder(parent(then.Path))
	temp := filepath.Join(filepath.FromSlash(nearest), tempPrefix+rand.Text()+".tmp")
	r.noteStep(filepath.ToSlash(temp), "")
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
	perm := cmp.Or(r.manifest.folders[folder].Perm, 0o755) | 0o700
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
	to, err := r.keeper.place(path)
	if err == nil {
		r.noteStep(path, to)
	}
	if err == nil && os.Rename(from, to) != nil {
		// The store may be on another file system.
		if err = copyTree(from, to); err == nil {
			err = r.root.RemoveAll(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("set it aside: %w", err)
	}
	if st, _ := lstat(to); st.Mode.IsDir() && !isGitMarker(path) {
		addSuffixes(to)
	}
	return to, nil
}
