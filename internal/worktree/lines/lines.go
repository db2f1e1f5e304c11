// Package lines compares and merges texts line by line.
package lines

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// MaxBytes is the size of the largest text that is compared.
const MaxBytes = 16 << 20

// IsText applies git's test: a text has no NUL in its first 8,000 bytes.
func IsText(content []byte) bool {
	return !bytes.Contains(content[:min(len(content), 8000)], []byte{0})
}

// Split returns the lines of a text without their endings and without a byte order mark, so that
// a file saved with CRLF has the same lines as one saved with LF.
func Split(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}

// Span is the lines from From up to, but not including, To. They count from 0.
type Span struct{ From, To int }

// Of returns the span's part of lines.
func (s Span) Of(lines []string) []string { return lines[s.From:s.To] }

// Edit replaces some of the old lines by some of the new. One of the two spans may be empty.
type Edit struct{ Old, New Span }

// Diff returns the edits that turn before into after, in order. It takes O(n log n) time, and for
// that it may report a line that is repeated many times as both removed and added.
func Diff(before, after []string) []Edit {
	const rounds = 4
	edits := []Edit{{Span{0, len(before)}, Span{0, len(after)}}}
	// The library matches only lines that are unique. A line that is common in the file can be
	// unique within an edit, so each round looks into the edits of the round before.
	for range rounds {
		var finer []Edit
		for _, edit := range edits {
			finer = append(finer, edit.refine(before, after)...)
		}
		if slices.Equal(edits, finer) {
			break
		}
		edits = finer
	}
	return edits
}

func (e Edit) refine(before, after []string) []Edit {
	oldLines := e.Old.Of(before)
	newLines := e.New.Of(after)
	if len(oldLines) == 0 && len(newLines) == 0 {
		return nil
	} else if len(oldLines) == 0 || len(newLines) == 0 {
		return []Edit{e}
	}
	var edits []Edit
	var oldAt, newAt int
	inHunk := false
	for line := range bytes.Lines(diff.Diff("old", joined(oldLines), "new", joined(newLines))) {
		if line[0] == '@' {
			var oldCount int
			_, _ = fmt.Sscanf(string(line), "@@ -%d,%d +%d", &oldAt, &oldCount, &newAt) // The library wrote it.
			oldAt = e.Old.From + oldAt - 1
			newAt = e.New.From + newAt - 1
			inHunk = true
			continue
		}
		if !inHunk {
			continue
		}
		step := Edit{Span{oldAt, oldAt}, Span{newAt, newAt}}
		if line[0] != '+' {
			oldAt++
		}
		if line[0] != '-' {
			newAt++
		}
		if line[0] == ' ' {
			continue
		}
		if last := len(edits) - 1; last < 0 || edits[last].Old.To != step.Old.From || edits[last].New.To != step.New.From {
			edits = append(edits, step)
		}
		edits[len(edits)-1].Old.To = oldAt
		edits[len(edits)-1].New.To = newAt
	}
	return edits
}

// joined puts each line on a line of its own, whether or not it has its ending.
func joined(lines []string) []byte {
	var text []byte
	for _, line := range lines {
		if bare, ended := strings.CutSuffix(line, "\n"); ended {
			text = append(append(text, bare...), "$\n"...)
		} else {
			text = append(append(text, line...), ".\n"...)
		}
	}
	return text
}

// Merge combines what two sides made of one text. It fails where git would report a conflict:
// where the sides changed the same or neighbouring lines in different ways.
func Merge(base, ours, theirs string) (merged string, ok bool) {
	type replacement struct {
		Span
		text string
	}
	baseLines := slices.Collect(strings.Lines(base))
	var all []replacement
	for _, side := range []string{ours, theirs} {
		sideLines := slices.Collect(strings.Lines(side))
		for _, edit := range Diff(baseLines, sideLines) {
			all = append(all, replacement{edit.Old, strings.Join(edit.New.Of(sideLines), "")})
		}
	}
	slices.SortStableFunc(all, func(a, b replacement) int { return a.From - b.From })
	var text strings.Builder
	done := 0
	for i, r := range slices.Compact(all) {
		if i > 0 && r.From <= done {
			return "", false
		}
		text.WriteString(strings.Join(baseLines[done:r.From], "") + r.text)
		done = r.To
	}
	return text.String() + strings.Join(baseLines[done:], ""), true
}

// KeepsBoth reports whether merged could be a union of two sides: it has every line that either
// added to base or that both kept, and no line more often than the two have it together.
func KeepsBoth(base, ours, theirs, merged string) bool {
	counts := map[string][4]int{}
	for i, text := range []string{base, ours, theirs, merged} {
		for _, line := range Split(text) {
			count := counts[line]
			count[i]++
			counts[line] = count
		}
	}
	for _, count := range counts {
		inBase := count[0]
		inOurs := count[1]
		inTheirs := count[2]
		inMerged := count[3]
		// Where both sides added a line, they may have made the very same edit.
		if inMerged < min(inOurs+inTheirs-inBase, max(inOurs, inTheirs)) || inMerged > inOurs+inTheirs {
			return false
		}
	}
	return true
}
