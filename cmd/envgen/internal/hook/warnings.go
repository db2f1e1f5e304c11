package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/loop"
)

// maxWarningLines keeps a receipt short enough to be read.
const maxWarningLines = 5

// warning is one warning of a verdict, from a gate or about a path.
type warning struct {
	// source is the gate, or empty for a warning about a path.
	source string
	// cause is the same for the warnings that share a line.
	cause            string
	item, note, kept string
}

// warningLines groups a verdict's warnings by their cause. Each line has the word "warning".
func warningLines(verdict *loop.Verdict, hooksOwn []string, reportCommand string) (lines []string) {
	all := warningsOf(verdict, hooksOwn)
	groups := groupBy(all, func(w warning) string { return w.source + "\x00" + w.cause })
	if len(groups) > maxWarningLines {
		groups = groupBy(all, func(w warning) string { return cmp.Or(w.source, w.cause) })
	}
	var rest []warning
	if len(groups) > maxWarningLines {
		rest = slices.Concat(groups[maxWarningLines-1:]...)
		groups = groups[:maxWarningLines-1]
	}
	for _, group := range groups {
		lines = append(lines, line("  warning: "+describeGroup(group)))
	}
	if len(rest) > 0 {
		text := fmt.Sprintf("  %d more warnings: %s. See %s.", len(rest), firstNames(itemsOf(rest), fewNames), reportCommand)
		lines = append(lines, line(text))
	}
	return lines
}

// warningsOf lists lost work first, since the person may want it back at once.
func warningsOf(verdict *loop.Verdict, hooksOwn []string) []warning {
	var lost, others []warning
	for _, note := range hooksOwn {
		others = append(others, warning{cause: note, item: ".", note: note})
	}
	for _, gate := range verdict.Gates {
		for _, check := range gate.Checks {
			if check.Warning {
				summary, _, _ := strings.Cut(check.Note, "\n")
				others = append(others, warning{source: gate.Gate, cause: summary, item: check.Item, note: summary})
			}
		}
	}
	// A turn that claims no success is not corrected, so its violations would otherwise go untold.
	for _, violation := range verdict.Boundary {
		if !violation.Reverted && verdict.Reason != loop.BoundaryViolated {
			others = append(others, warning{cause: "boundary", item: violation.Path, note: violation.Note})
		}
	}
	for _, about := range verdict.Warnings {
		w := warning{cause: cmp.Or(about.Cause, about.Note), item: about.Path, note: about.Note, kept: about.Kept}
		if w.kept != "" {
			lost = append(lost, w)
		} else {
			others = append(others, w)
		}
	}
	return append(lost, others...)
}

// groupBy keeps the order in which the groups first come.
func groupBy(all []warning, key func(warning) string) (groups [][]warning) {
	index := map[string]int{}
	for _, w := range all {
		at, isKnown := index[key(w)]
		if !isKnown {
			at = len(groups)
			index[key(w)] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], w)
	}
	return groups
}

// describeGroup gives the first warning whole, and then counts and names the others.
func describeGroup(group []warning) string {
	first := group[0]
	text := withCopy(first.note, first.kept)
	if first.item != "." {
		text = firstNames([]string{first.item}, 1) + ": " + text
	}
	if len(group) == 1 {
		return text
	}
	return fmt.Sprintf("%s (and %d more: %s)", text, len(group)-1, firstNames(itemsOf(group[1:]), fewNames))
}

func itemsOf(warnings []warning) []string {
	items := make([]string, len(warnings))
	for i, w := range warnings {
		items[i] = w.item
	}
	return items
}
