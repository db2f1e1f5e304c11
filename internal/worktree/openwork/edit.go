package openwork

import (
	"context"
	"crypto"
	"strings"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/lines"
)

// takeInEdit follows a change that somebody else has made to an open file. The edit is theirs, so it
// goes into what the file is judged from. If it cannot be told from the open work, the author of the
// whole file is unknown from then on.
func (w *Work) takeInEdit(ctx context.Context, f *file, stamp disk.Stamp) error {
	hash := w.Repos[f.Repo].Hash
	now, err := w.contents.addFile(ctx, hash, w.abs(f.Path), stamp)
	if err != nil {
		return err
	}
	left := f.Left
	f.Left = now
	f.Stamp = stamp
	if now.equal(left) {
		return nil
	}
	for _, layer := range w.Layers {
		earlier, has := layer[f.Path]
		if !has {
			continue
		}
		merged, ok := w.merge(hash, left, earlier, now)
		layer[f.Path] = merged
		if !ok || merged.Exists && !merged.Stored {
			delete(layer, f.Path)
		}
	}
	if !now.Exists || !left.Exists || f.isInnocent(now.version()) {
		f.Before = now // Nothing is left of the open work in this file.
		return nil
	}
	if merged, ok := w.merge(hash, left, f.Before, now); ok {
		f.Before = merged
	} else {
		f.Author = change.Unknown
	}
	return nil
}

// merge combines what two sides have made of a file.
func (w *Work) merge(hash crypto.Hash, base, ours, theirs content) (content, bool) {
	switch {
	case ours.equal(base) || ours.equal(theirs):
		return theirs, true
	case theirs.ID == base.ID && theirs.ID != "":
		if ours.Exists && ours.Mode.Type() == theirs.Mode.Type() {
			ours.Mode = theirs.Mode
		}
		return ours, true
	}
	var texts [3]string
	for i, side := range []content{base, ours, theirs} {
		text, isText := w.contents.text(side)
		if !isText {
			return content{}, false
		}
		texts[i] = text
	}
	text, ok := mergeText(texts[0], texts[1], texts[2])
	if !ok {
		return content{}, false
	}
	merged, err := w.contents.addText(hash, ours.Mode, text)
	return merged, err == nil
}

// mergeText gives the result the line endings of theirs, since an editor or git may have converted them all.
func mergeText(base, ours, theirs string) (string, bool) {
	if usesCRLF(base) == usesCRLF(theirs) && usesCRLF(ours) == usesCRLF(theirs) {
		return lines.Merge(base, ours, theirs)
	}
	merged, ok := lines.Merge(withLF(base), withLF(ours), withLF(theirs))
	if usesCRLF(theirs) {
		merged = strings.ReplaceAll(merged, "\n", "\r\n")
	}
	return merged, ok
}

func usesCRLF(text string) bool { return strings.Contains(text, "\r\n") }

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// lacksChange reports whether a text surely lacks some of the change from before to after, and
// holdsChange whether it surely has all of it. Neither holds if the same lines were edited in another way.
func lacksChange(text, before, after string) bool {
	merged, ok := mergeText(before, after, text)
	return ok && merged != text
}

func holdsChange(text, before, after string) bool {
	merged, ok := mergeText(before, after, text)
	return ok && merged == text
}
