package openwork

import (
	"context"
	"slices"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// maxOvertaken is how many sessions keep open work of which nothing stands. Such a session may still go on,
// and the person may bring its work back, as from the stash.
const maxOvertaken = 4

// OfOthers returns the files in which other sessions have open work that still stands: it is in the
// worktree, and nobody has committed it. It also returns the entries of the older sessions that have
// none, which the caller may Clear.
func OfOthers(ctx context.Context, diff *scan.Diff, own state.Entry) (paths []string, overtaken []state.Entry) {
	for _, entry := range own.Folder.Recent(state.OpenWork) {
		if entry == own {
			continue
		}
		w, err := Load(entry)
		if err != nil || w.IsEmpty() || w.Dir != diff.Then.Dir {
			continue
		}
		found := len(paths)
		for path, f := range w.Files {
			if w.stands(ctx, diff, f) {
				paths = append(paths, path)
			}
		}
		if len(paths) == found {
			overtaken = append(overtaken, entry)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), overtaken[min(len(overtaken), maxOvertaken):]
}

func (w *Work) stands(ctx context.Context, diff *scan.Diff, f *file) bool {
	if r := diff.Now.Repo(f.Path); r != nil {
		if _, inHead := r.Versions(f.Path); inHead != f.InHead && !f.isInnocent(inHead) {
			return false
		}
	}
	now := diff.Now.File(f.Path)
	switch {
	case f.How == "":
		return false
	case now == f.Stamp:
		return true
	case now.Size == f.Left.Size && f.Left.ID != "" && diff.Now.ID(ctx, f.Path, now) == f.Left.ID:
		return true
	}
	left, wasText := w.contents.text(f.Left)
	if !wasText {
		return false
	}
	text, isText := diff.Now.ReadText(f.Path)
	if !f.Before.Exists {
		return isText // The file itself is the work, whatever has been done to it since.
	}
	before, ok := w.contents.text(f.Before)
	return ok && isText && holdsChange(string(text), before, left)
}
