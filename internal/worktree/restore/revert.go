// Package restore puts files back as they were, and keeps a copy of whatever leaves a worktree: what
// a revert takes out, and the uncommitted work that a phase has wiped.
package restore

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/internal/worktree/slash"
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
	// Unrecognised says that the file is back, and that a comparison would take it for changed all the same.
	Unrecognised bool
	Err          error
}

// Stranded is a file that a revert could not bring back with its folder.
type Stranded struct {
	// From is where the file was. Path is where the agent has moved it, or empty if it was not found.
	Path, From string
	// Err says why it could not be moved back from there.
	Err error
}

var (
	errPlaceTaken = errors.New("another file has taken its place")
	errMayBeMoved = errors.New(
		"it is older than the phase and may be a git-ignored file that was moved, so it was left where it is")
)

// tempPrefix starts the name of a file that is being written, until it is complete.
const tempPrefix = ".envgen-"

func tempName() string { return tempPrefix + rand.Text() + ".tmp" }

// reverter is the work of one call of Revert.
type reverter struct {
	then     *scan.Manifest
	root     *os.Root
	repos    scan.Repos
	keeper   keeper
	journal  *Journal
	stranded []Stranded
}

// Revert puts some of a diff's changes back as they were. It deletes nothing: whatever is in the
// way is kept. A file is left as it is if its original cannot be had. The ignored files of a moved
// folder go back with it, if forbids holds for their old or their new place.
func Revert(
	ctx context.Context, diff *scan.Diff, changes []*scan.Change, forbids func(path string) bool, journal *Journal,
) (outcomes []Outcome, stranded []Stranded, err error) {
	r := &reverter{then: diff.Then, keeper: keeper{state: diff.Snapshot.Folder()}, journal: journal}
	if r.root, err = os.OpenRoot(diff.Then.Dir); err != nil {
		return nil, nil, err
	}
	defer r.root.Close()

	// New files go first, since they may stand where a folder or a file has to come back.
	plan := planMoves(diff, changes, forbids)
	outcomes = make([]Outcome, len(changes))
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
	// The repositories are opened anew, since a nested one may just have come back.
	if r.repos, err = diff.Then.OpenRepos(ctx); err != nil {
		return outcomes, r.stranded, err
	}
	defer r.repos.Close()
	for i, changed := range changes {
		outcome, wasMoved := moved[changed.Path]
		switch {
		case wasMoved:
			outcome.Unrecognised = changed.How != change.Added && outcome.Err == nil
			outcomes[i] = outcome
		case changed.How != change.Added:
			outcomes[i] = r.restore(ctx, changed.Then)
		}
	}
	return outcomes, r.stranded, nil
}

func (r *reverter) remove(changed *scan.Change) (outcome Outcome) {
	if folder, was := r.then.Folders[changed.Path]; was && changed.IsFolder() {
		// It has become unreadable, and what it holds is still the user's.
		return Outcome{Err: r.root.Chmod(changed.Path, folder.Perm)}
	}
	outcome.Kept, outcome.Err = r.setAside(changed.Path)
	if outcome.Err == nil {
		r.removeEmptyFolders(slash.Parent(changed.Path))
	}
	return outcome
}

// removeEmptyFolders removes a folder and those above it, as long as they are new and empty.
func (r *reverter) removeEmptyFolders(folder string) {
	for ; folder != ""; folder = slash.Parent(folder) {
		// Remove fails on a folder that still holds something.
		if _, was := r.then.Folders[folder]; was || r.root.Remove(folder) != nil {
			return
		}
	}
}

func (r *reverter) restore(ctx context.Context, then *scan.File) (outcome Outcome) {
	if !then.Stamp.HasContent() {
		return Outcome{Err: scan.ErrNoCopy}
	}
	// The original waits in the nearest folder that is real, so that no link is written through.
	folder := slash.Parent(then.Path)
	temp := slash.Join(r.nearestFolder(folder), tempName())
	r.journal.note(temp, "")
	defer func() { _ = r.root.Remove(temp) }()
	exact, err := r.stage(ctx, then, temp)
	if err != nil {
		return Outcome{Err: err}
	}
	outcome.Displaced, outcome.Err = r.makeFolders(folder)
	if outcome.Err != nil {
		return outcome
	}
	// A folder that was made readable again may have had the file all along.
	outcome.Kept, outcome.Err = r.setAside(then.Path)
	if outcome.Err != nil {
		return outcome
	}
	outcome.Err = r.root.Rename(temp, then.Path)
	outcome.Inexact = !exact
	outcome.Unrecognised = !exact && outcome.Err == nil
	return outcome
}

// stage writes the original at temp.
func (r *reverter) stage(ctx context.Context, then *scan.File, temp string) (exact bool, err error) {
	out, err := r.root.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return false, err
	}
	exact, err = r.then.WriteOriginal(ctx, r.repos, then, out)
	if !then.InGit {
		// Once the snapshot is released, this is the only copy.
		err = errors.Join(err, out.Sync())
	}
	if err := errors.Join(err, out.Close()); err != nil {
		return false, err
	}
	if !then.Stamp.IsLink() {
		return exact, r.root.Chmod(temp, then.Stamp.Mode.Perm())
	}
	target, err := r.root.ReadFile(temp)
	if err := errors.Join(err, r.root.Remove(temp)); err != nil {
		return false, err
	}
	return exact, r.root.Symlink(string(target), temp)
}

func (r *reverter) nearestFolder(folder string) string { return disk.NearestFolder(r.then.Dir, folder) }

// makeFolders makes a folder and those above it, and sets aside a file or a link that is in the way.
func (r *reverter) makeFolders(folder string) (displaced string, err error) {
	switch r.nearestFolder(folder) {
	case folder:
		return "", nil
	case slash.Parent(folder):
		displaced, err = r.setAside(folder)
	default:
		displaced, err = r.makeFolders(slash.Parent(folder))
	}
	if err != nil {
		return displaced, err
	}
	perm := cmp.Or(r.then.Folders[folder].Perm, 0o755) | 0o700
	if err := r.root.Mkdir(folder, perm); err != nil {
		return displaced, err
	}
	return displaced, r.root.Chmod(folder, perm)
}

// setAside moves what is at path to the kept copies, and returns where to. It returns "" if nothing is there.
func (r *reverter) setAside(path string) (string, error) {
	from := r.then.Abs(path)
	if _, err := disk.Lstat(from); disk.IsGone(err) {
		return "", nil
	}
	if folder := slash.Parent(path); r.nearestFolder(folder) != folder {
		return "", errors.New("one of its folders has just been replaced")
	}
	to, err := r.keeper.place(path)
	if err == nil {
		r.journal.note(path, to)
		err = r.moveOut(path, to)
	}
	if err != nil {
		return "", fmt.Errorf("set it aside: %w", err)
	}
	if stamp, _ := disk.Lstat(to); stamp.Mode.IsDir() && !slash.IsGitMarker(path) {
		addSuffixes(to)
	}
	return to, nil
}

// moveOut moves a path of the worktree to a place that may be on another file system.
func (r *reverter) moveOut(path, to string) error {
	from := r.then.Abs(path)
	_ = atomicfile.Sync(from) // A file that cannot be opened can still be moved.
	if os.Rename(from, to) == nil {
		return nil
	}
	if err := copyTree(from, to); err != nil {
		return err
	}
	return r.root.RemoveAll(path)
}

// moveBack carries out a plan. It returns an outcome for both places of each file.
func (r *reverter) moveBack(plan *movePlan) map[string]Outcome {
	outcomes := map[string]Outcome{}
	for _, from := range plan.missing {
		r.stranded = append(r.stranded, Stranded{From: from})
	}
	for _, from := range slices.Sorted(maps.Keys(plan.back)) {
		to := plan.back[from]
		err := r.moveToFree(from, to)
		outcomes[from] = Outcome{MovedTo: to, Err: err}
		outcomes[to] = Outcome{Err: err}
		if err != nil {
			r.stranded = append(r.stranded, Stranded{Path: from, From: to, Err: err})
			continue
		}
		r.removeEmptyFolders(slash.Parent(from))
	}
	// A folder sorts before those in it, so going backwards empties each before it is removed.
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(plan.emptied))) {
		if r.nearestFolder(folder) != folder || r.root.Remove(folder) != nil {
			continue
		}
		if _, err := disk.Lstat(r.then.Abs(plan.emptied[folder])); disk.IsGone(err) {
			_, _ = r.makeFolders(plan.emptied[folder]) // An empty folder holds no work.
		}
		r.removeEmptyFolders(slash.Parent(folder))
	}
	return outcomes
}

func (r *reverter) moveToFree(from, to string) error {
	if _, err := r.makeFolders(slash.Parent(to)); err != nil {
		return err
	}
	if _, err := disk.Lstat(r.then.Abs(to)); !disk.IsGone(err) {
		return errPlaceTaken
	}
	return r.root.Rename(from, to)
}
