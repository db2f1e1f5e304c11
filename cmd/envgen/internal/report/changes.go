package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/trace"
)

// A terminal lists maxListedChanges of a phase's changes unless it is asked for all, and a page maxPageChanges.
const (
	maxListedChanges = 50
	maxPageChanges   = 500
)

var authorNames = map[change.Author]string{
	change.Agent:         "the agent",
	change.Other:         "somebody else",
	change.Unknown:       "author unknown",
	change.OthersCommits: "other people's commits",
	change.GateCommand:   "a gate's command",
	change.OtherPhase:    "another phase",
}

func authorOf(c trace.Change) string { return cmp.Or(authorNames[change.Author(c.Author)], c.Author) }

// changeLine is one changed file, in words.
type changeLine struct {
	Path, How, Author string
	// Class is how the author is set apart: the agent, somebody else, or unknown.
	Class string
	// Earlier marks open work that the phase took over from an earlier turn.
	Earlier bool
}

// changeLines words the first of a phase's changes, of which the agent's come first.
func changeLines(changes []trace.Change, most int) (lines []changeLine, leftOut int) {
	classes := []string{"agent", "unknown", "other"}
	rank := func(c trace.Change) int {
		switch change.Author(c.Author) {
		case change.Agent:
			return 0
		case change.Unknown:
			return 1
		}
		return 2
	}
	sorted := slices.SortedStableFunc(slices.Values(changes), func(a, b trace.Change) int { return rank(a) - rank(b) })
	for _, c := range sorted[:min(len(sorted), most)] {
		lines = append(lines, changeLine{
			Path:    c.Path,
			How:     cmp.Or(c.How, "as it was"),
			Author:  authorOf(c),
			Class:   classes[rank(c)],
			Earlier: c.Open,
		})
	}
	return lines, len(changes) - len(lines)
}

// firstPaths names the first few paths, and counts the others.
func firstPaths(paths []string) string {
	const most = 5
	text := strings.Join(paths[:min(len(paths), most)], ", ")
	if len(paths) > most {
		text += fmt.Sprintf(" and %d more", len(paths)-most)
	}
	return text
}

// changes prints who changed what in a phase, and what is still open after it.
func (p printer) changes(end *trace.Row, full bool) {
	most := maxListedChanges
	if full {
		most = len(end.Changes)
	}
	lines, leftOut := changeLines(end.Changes, most)
	if len(lines) > 0 {
		fmt.Fprint(p.w, "\n  Changes\n")
	}
	for _, line := range lines {
		note := join(line.How, line.Author)
		if line.Earlier {
			note = join(note, "from an earlier turn")
		}
		p.line("    "+terminal.Line(line.Path), 6, note)
	}
	if leftOut > 0 {
		fmt.Fprintf(p.w, "    and %d more, which --full lists\n", leftOut)
	}
	if len(end.Open) == 0 {
		return
	}
	open := firstPaths(end.Open)
	if full {
		open = strings.Join(end.Open, ", ")
	}
	fmt.Fprintf(p.w, "\n  %s %s\n", p.colour.Warn("Open work after this turn:"), terminal.Line(open))
}
