package activity

import (
	"slices"
	"sync"
	"time"

	"github.com/envgen/envgen/internal/worktree/change"
)

// Witness says who made each change of a turn. It reads the logs when it is first asked, and is
// safe for concurrent use.
type Witness struct {
	log      Log
	checkout string
	once     sync.Once
	own      timeline
	// others are the repository's other sessions.
	others   []timeline
	listings listingsByFolder
}

// Witness returns the witness of the log's session, for the checkout whose top is given.
func (l Log) Witness(checkout string) *Witness { return &Witness{log: l, checkout: checkout} }

func (w *Witness) load(own History, others []History, since time.Time) {
	w.own = own.timeline().since(since)
	w.listings = own.listingsSince(since)
	for _, other := range others {
		w.others = append(w.others, other.timeline().since(since))
	}
}

// since leaves out what was over before a time.
func (t timeline) since(began time.Time) timeline {
	isOver := func(s span) bool { return s.to.Before(began) }
	t.commands = slices.DeleteFunc(t.commands, isOver)
	for path, spans := range t.edits {
		t.edits[path] = slices.DeleteFunc(spans, isOver)
	}
	return t
}

// Author returns change.Agent, change.Other, or change.Unknown where the events leave doubt.
func (w *Witness) Author(changed change.Event) change.Author {
	w.once.Do(func() { w.load(w.log.History(), w.log.others(changed.Since), changed.Since) })
	edits := w.own.edits[changed.Path]
	if slices.ContainsFunc(edits, isCertain) {
		return change.Agent
	}
	at := changed.At
	isDated := !changed.Gone || !changed.Vague
	if changed.Gone {
		if gone, isKnown := w.listings.deletion(changed.Path); isKnown && !gone.After(at) {
			at = gone
			isDated = true
		}
	}
	mayBeEarlier := !isDated || changed.Vague && !changed.Gone
	mayHaveRun := func(s span) bool {
		return s.holds(at) || mayBeEarlier && !s.from.After(at) && !s.to.Before(changed.NotBefore)
	}
	switch {
	case slices.ContainsFunc(edits, mayHaveRun):
		return change.Unknown
	case !slices.ContainsFunc(w.own.commands, mayHaveRun):
		return change.Other
	}
	if author, isNamed := w.editedByOthers(changed.Path, at); isNamed {
		return author
	}
	ran := slices.ContainsFunc(w.own.commands, func(s span) bool { return isCertain(s) && s.holds(at) })
	if ran && isDated && !w.othersRanAt(at) {
		return change.Agent
	}
	return change.Unknown
}

func isCertain(s span) bool { return s.certainty == certain }

// editedByOthers judges a file that changed while a command of this session's may have run, if
// another session's edit tool named it.
func (w *Witness) editedByOthers(path string, at time.Time) (author change.Author, isNamed bool) {
	for _, other := range w.others {
		for _, edit := range other.edits[path] {
			if edit.holds(at) {
				return change.Other, true
			}
			// The file was written again after that edit, perhaps by this session's command.
			isNamed = isNamed || isCertain(edit)
		}
	}
	return change.Unknown, isNamed
}

// othersRanAt reports whether another session's command may have run at a time. Its background
// tasks do not count, or a server that it left running would excuse all that this session does. For
// the same reason, nor do its commands in another worktree.
func (w *Witness) othersRanAt(at time.Time) bool {
	ranHere := func(s span) bool { return s.certainty != background && s.checkout == w.checkout && s.holds(at) }
	return slices.ContainsFunc(w.others, func(other timeline) bool { return slices.ContainsFunc(other.commands, ranHere) })
}
