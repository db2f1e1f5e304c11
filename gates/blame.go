package gates

import (
	"path/filepath"
	"strings"
	"unicode"

	"github.com/envgen/envgen/internal/worktree/change"
)

// byAuthor ends the note on a change that may not be the agent's own.
var byAuthor = map[change.Author]string{
	change.OthersCommits: " by other people's commits",
	change.Unknown:       " by the agent or by somebody else",
	change.Other:         " by somebody else",
	change.OtherPhase:    " while another phase was running",
}

// isForeign reports whether a change is not known to be the agent's, though it was made beside it.
func isForeign(file change.File) bool {
	return !file.Incidental && (file.Author == change.Unknown || file.Author == change.Other)
}

// namedChanges returns the changed files that a program's output names, in the order in which it does.
// The program ran in dir, which is a folder of the worktree.
func (w *Worktree) namedChanges(output, dir string) []change.File {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`()[]<>,;:|=#", r) }
	var named []change.File
	seen := map[string]bool{}
	// The whole text counts as a word too, since the item of a check may be a path that has spaces.
	for _, word := range append(strings.FieldsFunc(output, isSeparator), output) {
		word = strings.TrimRight(word, ".")
		if seen[word] || word == "" {
			continue
		}
		seen[word] = true
		for _, path := range w.readingsOf(word, dir) {
			if file, changed := w.change.Find(path); changed {
				named = append(named, file)
				break
			}
		}
	}
	return named
}

// readingsOf returns the paths of the worktree that a word may mean, for a program that ran in dir.
func (w *Worktree) readingsOf(word, dir string) []string {
	if !filepath.IsAbs(word) {
		return []string{filepath.ToSlash(filepath.Join(dir, word)), filepath.ToSlash(filepath.Clean(word))}
	}
	path, _ := filepath.Rel(w.Dir, word) // A path on another volume is empty, which no change has.
	return []string{filepath.ToSlash(path)}
}

// foreignCause returns the change that a failure's text points at, if that is not known to be the
// agent's. A text that names any of the agent's own files has no such cause.
func (w *Worktree) foreignCause(text, dir string) (cause change.File, found bool) {
	if w.change == nil {
		return change.File{}, false
	}
	for _, file := range w.namedChanges(text, dir) {
		switch {
		case file.Author == change.Agent && !file.Incidental:
			return change.File{}, false
		case isForeign(file) && !found:
			cause = file
			found = true
		}
	}
	return cause, found
}

// excuse turns a failed check into a warning, and says why in the first line of its note.
func excuse(check Check, why string) Check {
	summary, rest, _ := strings.Cut(check.Note, "\n")
	note := withOutput(strings.TrimPrefix(summary+"; "+why, "; "), rest)
	return Check{Item: check.Item, OK: true, Warning: true, Note: note}
}

// describeCause says who changed a file, as in "a.go was changed by somebody else".
func describeCause(file change.File) string {
	return file.Path + " was changed" + byAuthor[file.Author]
}
