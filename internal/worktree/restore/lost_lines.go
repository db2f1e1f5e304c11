package restore

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/lines"
)

// evenLines returns the lines that are not blank, with their spacing evened out, as a formatter may change it.
func evenLines(text []byte) (evened []string) {
	for _, line := range lines.Split(string(text)) {
		if words := strings.Fields(line); len(words) > 0 {
			evened = append(evened, strings.Join(words, " "))
		}
	}
	return evened
}

// maxLineTrials bounds the search for lines that were edited and not removed.
const maxLineTrials = 1 << 20

// lostLines returns the lines that before added to inHead, and that after has neither as they were nor lightly edited.
func lostLines(inHead, before, after []string) (lost []string) {
	committed := countLines(inHead)
	earlier := countLines(before)
	later := countLines(after)
	fresh := slices.DeleteFunc(slices.Clone(after), func(line string) bool {
		return committed[line] > 0 || earlier[line] > 0
	})
	trials := 0
	for line, times := range earlier {
		if times <= committed[line] || later[line] > committed[line] {
			continue
		}
		trials += len(fresh)
		isEdited := func(other string) bool { return keepsMostOf(line, other) }
		if trials > maxLineTrials || !slices.ContainsFunc(fresh, isEdited) {
			lost = append(lost, line)
		}
	}
	return lost
}

func countLines(all []string) map[string]int {
	counts := make(map[string]int, len(all))
	for _, line := range all {
		counts[line]++
	}
	return counts
}

// keepsMostOf reports whether edited has three quarters of line, at its start and its end.
func keepsMostOf(line, edited string) bool {
	limit := min(len(line), len(edited))
	var start, end int
	for start < limit && line[start] == edited[start] {
		start++
	}
	for start+end < limit && line[len(line)-1-end] == edited[len(edited)-1-end] {
		end++
	}
	return 4*(start+end) >= 3*len(line)
}
