package openwork

import (
	"context"
	"io"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// Overlay makes a diff one from the state before the open work. The diff's changes have their authors.
// Edits that others made to open files during the turn are taken into the work, in memory.
func (w *Work) Overlay(ctx context.Context, diff *scan.Diff) error {
	for path, f := range w.Files {
		if _, switched := diff.Then.Replaced[path]; switched {
			w.close(path) // The work has stayed behind with another branch.
			continue
		}
		inTurn := diff.Find(path)
		if inTurn != nil && inTurn.How != "" && isSomebodyElse(inTurn.Author) {
			if err := w.takeInEdit(ctx, f, inTurn.Now); err != nil {
				return err
			}
			if f.Before == f.Left && !f.Staged && !f.Committed {
				w.close(path)
				continue
			}
		}
		changed := w.changeOf(ctx, diff, f, inTurn)
		diff.Add(changed)
	}
	return nil
}

func isSomebodyElse(who change.Author) bool {
	return who == change.Other || who == change.OthersCommits || who == change.OtherPhase
}

func (w *Work) changeOf(ctx context.Context, diff *scan.Diff, f *file, inTurn *scan.Change) *scan.Change {
	source := &scan.Source{ID: f.Before.ID, Write: func(out io.Writer) error { return w.contents.write(f.Before, out) }}
	before := &scan.File{Path: f.Path, Stamp: f.Before.stamp(), Source: source}
	now := diff.Now.File(f.Path)
	changed := scan.NewChange(f.Path, diff.Now.Differs(ctx, before, now), before, now)
	changed.Open = true
	changed.Ignored = f.Ignored
	changed.OpenAuthor = f.Author
	changed.InTurn = inTurn
	if inTurn == nil || inTurn.Author != change.Agent {
		changed.Author = f.Author
	}
	if r := diff.Now.Repo(f.Path); r != nil {
		inIndex, inHead := r.Versions(f.Path)
		if inTurn != nil && inTurn.Author == change.OthersCommits && !f.Committed {
			f.addInnocent(inHead)
		}
		changed.Staged = inIndex != inHead && !f.isInnocent(inIndex)
		changed.Committed = !f.isInnocent(inHead)
	}
	changed.Incidental = changed.IsUndone() || changed.How == "" && f.Incidental
	return changed
}
