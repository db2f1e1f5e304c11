package restore

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"regexp"
	"slices"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/lines"
	"github.com/envgen/envgen/internal/worktree/pattern"
	"github.com/envgen/envgen/internal/worktree/scan"
	"github.com/envgen/envgen/internal/worktree/slash"
)

// Others knows what somebody else than the agent has surely done. What a person removes is no loss.
type Others interface {
	OthersChanged(path string) bool
	OthersUnstaged(gitrepo.Location) bool
	OthersUnstashed(gitrepo.Location) bool
}

// finder is the work of finding what a diff's changes have wiped.
type finder struct {
	diff   *scan.Diff
	others Others
	// movedWork is set if a new file holds uncommitted work that may be a person's.
	movedWork bool
}

// wipedWork returns the work that is gone. An edit that keeps the uncommitted lines wipes nothing, and
// neither does moving them to a new file or committing them.
func (f *finder) wipedWork(ctx context.Context) ([]*work, error) {
	var touched []*work
	for _, w := range append(touchedWork(ctx, f.diff.Snapshot, f.diff.Then), f.unsparedWork()...) {
		changed := f.diff.Find(w.Path)
		switch {
		case f.others.OthersChanged(w.Path):
		case changed == nil || changed.OpenAuthor != change.Agent:
			touched = append(touched, w)
		case changed.How != "":
			if beneath := beneathOpenWork(w, changed.Then); beneath != nil {
				touched = append(touched, beneath)
			}
		}
	}
	touched = append(touched, f.unstagedWork(ctx)...)
	for _, r := range f.diff.Now.Repos {
		stashed, err := f.stashedWork(ctx, r)
		if err != nil {
			return nil, err
		}
		touched = append(touched, stashed...)
	}
	wiped := slices.DeleteFunc(touched, func(w *work) bool { return !f.isWiped(ctx, w) })
	if len(wiped) == 0 {
		return nil, ctx.Err()
	}
	return f.groupByFolder(f.dropCopied(ctx, f.dropMoved(wiped))), ctx.Err()
}

func (f *finder) isWiped(ctx context.Context, w *work) bool {
	if w.write == nil {
		return true
	}
	inGit, isSafe := f.readCommitted(ctx, w)
	file := f.diff.Now.File(w.Path)
	if isSafe || file.Size == w.size && f.diff.Now.ID(ctx, w.Path, file) == w.ID {
		return false
	}
	var then bytes.Buffer
	if w.size > lines.MaxBytes || w.write(&then) != nil || !lines.IsText(then.Bytes()) {
		return !file.Exists || w.writer != change.Agent && f.isReplaced(ctx, w, file)
	}
	now, isText := f.diff.Now.ReadText(w.Path)
	inHead := evenLines(inGit.inHead)
	before := evenLines(then.Bytes())
	after := evenLines(now)
	w.missing = lostLines(append(evenLines(inGit.merging), inHead...), before, after)
	w.missing = slices.DeleteFunc(w.missing, conflictMarker.MatchString)
	// A person's removal of lines is work too, which a reset undoes.
	if isReset := !isText || slices.Equal(after, inHead); isReset {
		return !slices.Equal(before, inHead) && (isText && inGit.merging == nil || len(w.missing) > 0)
	}
	// Agents rework their own lines from an earlier phase all the time.
	return len(w.missing) > 0 && w.writer != change.Agent
}

// committed is what commits hold of a file: HEAD at the snapshot, and those that were being merged into it.
type committed struct{ inHead, merging []byte }

// readCommitted also reports whether one of those commits, or HEAD now, has the work itself.
func (f *finder) readCommitted(ctx context.Context, w *work) (texts committed, isSafe bool) {
	r := f.diff.Now.Repo(w.Path)
	if r == nil {
		return texts, false
	}
	if _, inHead := r.Versions(w.Path); inHead.ID == w.ID {
		return texts, true
	}
	// What an unfinished merge or rebase had put into the file is safe in the commits that it came from.
	stopped := r.Past.Operation
	merging := stopped.Merging
	if stopped.StoppedAt != "" {
		merging = append(slices.Clip(merging), stopped.StoppedAt)
	}
	for _, commit := range merging {
		version, _ := r.Git.VersionAt(ctx, commit, r.ToRepo(w.Path)) // A commit that cannot be read holds no copy.
		if version.ID == w.ID {
			return texts, true
		}
		content, _ := scan.ReadBlob(ctx, r.Git, version)
		texts.merging = slices.Concat(texts.merging, []byte("\n"), content)
	}
	texts.inHead, _ = scan.ReadBlob(ctx, r.Git, w.inHead)
	return texts, false
}

var conflictMarker = regexp.MustCompile(`^(<{7} |\|{7} |={7}$|>{7} )`)

// isReplaced tells a binary file that was reset or overwritten from one that was only added to or edited
// in place, as a database is whenever its program runs.
func (f *finder) isReplaced(ctx context.Context, w *work, now disk.Stamp) bool {
	if !now.HasContent() || w.inHead.ID != "" && f.diff.Now.ID(ctx, w.Path, now) == w.inHead.ID {
		return true
	}
	file, _, err := disk.OpenContent(f.diff.Then.Abs(w.Path), now)
	if err != nil {
		return true
	}
	defer file.Close()
	matched := &byteMatcher{other: file}
	return w.write(matched) != nil || 2*matched.same < matched.total
}

// byteMatcher counts the bytes written to it that another file has in the same places. It leaves out
// zeros, which are mostly padding.
type byteMatcher struct {
	other       io.Reader
	same, total int64
}

func (m *byteMatcher) Write(p []byte) (int, error) {
	others := make([]byte, len(p))
	_, _ = io.ReadFull(m.other, others) // What the file lacks stays zero, and matches nothing.
	for i, b := range p {
		if b == 0 {
			continue
		}
		m.total++
		if others[i] == b {
			m.same++
		}
	}
	return len(p), nil
}

// dropMoved leaves out the ignored and the huge files that have only been moved.
func (f *finder) dropMoved(wiped []*work) []*work {
	if !slices.ContainsFunc(wiped, func(w *work) bool { return w.What == Ignored }) {
		return wiped
	}
	// A move keeps a file's size and time.
	arrived := map[[2]int64]bool{}
	for _, path := range slices.AppendSeq(f.diff.IgnoredNew.In(isNoCache), f.diff.Paths()) {
		now := f.diff.Now.File(path)
		arrived[[2]int64{now.Size, now.MTime}] = now.Exists
	}
	moved := findMoves(f.diff)
	return slices.DeleteFunc(wiped, func(w *work) bool {
		_, wentWithFolder := moved.find(w.Path)
		return w.What == Ignored && (wentWithFolder || arrived[[2]int64{w.stamp.Size, w.stamp.MTime}])
	})
}

func isNoCache(folder string) bool { return pattern.CacheIn(folder) == "" }

// dropCopied leaves out the work that the phase's new files hold.
func (f *finder) dropCopied(ctx context.Context, wiped []*work) []*work {
	sizes := map[int64]bool{}
	seen := map[string]bool{}
	for _, w := range wiped {
		sizes[w.size] = true
		for _, line := range w.missing {
			seen[line] = false
		}
	}
	ids := map[string]bool{}
	for _, changed := range f.diff.Changes() {
		if changed.How != change.Added {
			continue
		}
		if sizes[changed.Now.Size] {
			ids[f.diff.Now.ID(ctx, changed.Path, changed.Now)] = true
		}
		text, _ := f.diff.Now.ReadText(changed.Path)
		for _, line := range evenLines(text) {
			if _, wanted := seen[line]; wanted {
				seen[line] = true
			}
		}
	}
	return slices.DeleteFunc(wiped, func(w *work) bool {
		hasAllLines := len(w.missing) > 0 && !slices.ContainsFunc(w.missing, func(line string) bool { return !seen[line] })
		copied := w.ID != "" && ids[w.ID] || hasAllLines
		f.movedWork = f.movedWork || copied && w.writer == ""
		return copied
	})
}

// groupByFolder names a folder that is gone in place of those of its files that have no copy.
func (f *finder) groupByFolder(wiped []*work) []*work {
	named := map[string]bool{}
	return slices.DeleteFunc(wiped, func(w *work) bool {
		if w.write != nil || w.What != Ignored {
			return false
		}
		if w.size > scan.MaxCopy {
			w.What = TooLarge
			return false
		}
		w.Path = cmp.Or(topmostGone(f.diff, slash.Parent(w.Path)), w.Path)
		repeated := named[w.Path]
		named[w.Path] = true
		return repeated
	})
}
