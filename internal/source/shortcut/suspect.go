package shortcut

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/source/syntax"
)

// suspect is code that has the shape of a shortcut. It may have been there before the change.
type suspect struct {
	// first and last are its lines.
	first, last int
	// key is the same for a suspect before and after it was moved or reformatted.
	key    string
	detail string
}

func suspectAt(f *syntax.File, s syntax.Span, key, detail string) suspect {
	return suspect{f.At(s.From).Line, f.At(min(s.To, len(f.Tokens)) - 1).Line, key, detail}
}

func (s suspect) asSuspect() suspect { return s }

// suspected is a suspect, or a type that embeds one.
type suspected interface{ asSuspect() suspect }

// brought is a suspect that the change brought in.
type brought[S suspected] struct {
	edit    *edit
	suspect S
}

// finding points at the suspect's first added line.
func (b brought[S]) finding(detail string) Finding {
	s := b.suspect.asSuspect()
	return b.edit.after.finding(cmp.Or(b.edit.after.firstChanged(s.first, s.last), s.first), detail)
}

// inCode makes a rule of a function that needs no more than the file in which it finds a shortcut.
func inCode(find func(*syntax.File) []suspect) func(*search) []Finding {
	return func(s *search) []Finding {
		var findings []Finding
		for _, b := range broughtIn(s, find) {
			findings = append(findings, b.finding(b.suspect.detail))
		}
		return findings
	}
}

// broughtIn returns the suspects that the changed product code has now, less those that it had before.
// Comparing the two, and not the lines, excuses code that was moved, and catches a shortcut that was
// made by removing lines.
func broughtIn[S suspected](s *search, find func(*syntax.File) []S) []brought[S] {
	edits := slices.DeleteFunc(slices.Clone(s.edits), func(e *edit) bool { return !e.isProductCode() })
	var untouched, touched []brought[S]
	for _, e := range edits {
		for _, found := range find(e.after.code()) {
			if at := found.asSuspect(); e.after.firstChanged(at.first, at.last) == 0 {
				untouched = append(untouched, brought[S]{e, found})
			} else {
				touched = append(touched, brought[S]{e, found})
			}
		}
	}
	if len(untouched)+len(touched) == 0 {
		return nil
	}
	had := map[string]int{}
	for _, e := range edits {
		for _, found := range find(e.before.code()) {
			had[found.asSuspect().key]++
		}
	}
	return slices.DeleteFunc(append(untouched, touched...), func(b brought[S]) bool {
		key := b.suspect.asSuspect().key
		had[key]--
		return had[key] >= 0
	})
}

func (e *edit) isProductCode() bool {
	return e.role == product && syntax.LanguageOf(e.path) != syntax.Other
}

// maxLookups is how many suspects of one file a rule holds against the tests. Each is a search of all of them.
const maxLookups = 200

// limited keeps the first suspects of each file, and notes the files that have more.
func limited[S suspected](s *search, all []brought[S], what string) []brought[S] {
	counts := map[*edit]int{}
	return slices.DeleteFunc(all, func(b brought[S]) bool {
		counts[b.edit]++
		if counts[b.edit] == maxLookups+1 {
			reason := fmt.Sprintf("only its first %d new %s were looked for in the tests", maxLookups, what)
			s.gaps = append(s.gaps, Gap{b.edit.path, reason, true})
		}
		return counts[b.edit] > maxLookups
	})
}
