package cut

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	sectionHeading = regexp.MustCompile(`^##[ \t]`)
	// Keep a Changelog writes [Unreleased] and [1.2.0].
	headingLabel = regexp.MustCompile(`^##[ \t]+\[?v?([^\s\]]+)`)
)

// addToChangelog puts a release's section above the earlier ones. Every line that people wrote is
// kept: notes under "## Unreleased", or under a heading for this version, open the new section.
func addToChangelog(log, contract, version, date, changes string) string {
	if strings.TrimSpace(log) == "" {
		log = fmt.Sprintf("# Changelog of %s\n", contract)
	}
	newline := "\n"
	if strings.Contains(log, "\r\n") {
		newline = "\r\n"
	}
	sections := splitSections(log)
	head, rest := sections[0], sections[1:]
	heading := fmt.Sprintf("## %s - %s", version, date)
	var notes []string
	for ; len(rest) > 0; rest = rest[1:] {
		title, body, _ := strings.Cut(rest[0], "\n")
		label := headingLabel.FindStringSubmatch(title)
		switch {
		case label != nil && strings.EqualFold(label[1], "unreleased"):
			head += title + "\n" + newline
		case label != nil && label[1] == version:
			if strings.Trim(title[len(label[0]):], "] \t\r") != "" {
				heading = strings.TrimRight(title, "\r")
			}
		case label != nil && label[1][0] >= '0' && label[1][0] <= '9':
			return joinBlocks(newline, head, heading, notes, changes) + newline + strings.Join(rest, "")
		default:
			head += rest[0]
			continue
		}
		notes = append(notes, body)
	}
	return joinBlocks(newline, head, heading, notes, changes)
}

func joinBlocks(newline, head, heading string, notes []string, changes string) string {
	var blocks []string
	for _, block := range append(append([]string{head, heading}, notes...), strings.ReplaceAll(changes, "\n", newline)) {
		if strings.TrimSpace(block) != "" {
			blocks = append(blocks, strings.Trim(block, "\r\n")+newline)
		}
	}
	return strings.Join(blocks, newline)
}

// splitSections cuts before each second-level heading outside code. The first part has none.
func splitSections(log string) []string {
	var sections []string
	start, offset, fenced := 0, 0, false
	for line := range strings.Lines(log) {
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			fenced = !fenced
		}
		if !fenced && sectionHeading.MatchString(line) {
			sections, start = append(sections, log[start:offset]), offset
		}
		offset += len(line)
	}
	return append(sections, log[start:])
}
