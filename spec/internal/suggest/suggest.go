// Package suggest finds the name that a misspelled one was meant to be.
package suggest

import (
	"strings"
	"unicode/utf8"
)

// maxLength keeps the comparison, which is quadratic, away from text that is no name.
const maxLength = 64

var dropSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// Closest returns the first of the known names that are nearest to typed, or "" if none is near.
func Closest(typed string, known []string) string {
	if len(typed) > maxLength {
		return ""
	}
	word := []rune(fold(typed))
	best := ""
	limit := min(max(len(word)/3, 1), 3)
	if len(word) < 3 {
		limit = 0
	}
	for _, name := range known {
		folded := fold(name)
		if gap := utf8.RuneCountInString(folded) - len(word); max(gap, -gap) > limit || name == typed {
			continue
		}
		if d := distance(word, []rune(folded)); d <= limit {
			best = name
			limit = d - 1
		}
	}
	return best
}

func fold(name string) string { return dropSeparators.Replace(strings.ToLower(name)) }

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
