package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/trace"
)

// Suites prints the test runs that a gate's result rests on, indented to stand under its checks: the
// counts, what failed, what the envelope declared and why, and the diff of the test files.
func Suites(w io.Writer, colour terminal.Palette, suites []trace.Suite) {
	printer{w, colour}.suites(2, suites)
}

// NoteBeside returns a check's note without the test's own message, if the suites show that message.
func NoteBeside(suites []trace.Suite, item, note string) string {
	for _, suite := range suites {
		if slices.ContainsFunc(suite.Failures, func(test trace.Test) bool { return test.Name == item && test.Note != "" }) {
			note, _, _ = strings.Cut(note, "\n")
		}
	}
	return note
}

func (p printer) suites(margin int, suites []trace.Suite) {
	pad := strings.Repeat(" ", margin)
	for _, suite := range suites {
		fmt.Fprintf(p.w, "%sSuite %s: %s\n", pad, terminal.Line(suiteTitle(suite)), suiteCounts(suite))
		for _, test := range suite.Failures {
			p.line(pad+"  "+p.colour.Bad("failed")+" "+terminal.Line(test.Name), margin+4, "")
			p.quote(margin+4, test.Note)
		}
		for _, test := range suite.Declared {
			p.line(pad+"  "+p.colour.Warn("declared")+" "+terminal.Line(test.Name), margin+4, test.Note)
		}
		if suite.Diff != "" {
			fmt.Fprintf(p.w, "%s  The test files changed:\n", pad)
		}
		for _, line := range diffLines(suite.Diff) {
			text := terminal.Block(line.Text)
			switch line.Class {
			case lineAdded:
				text = p.colour.Good(text)
			case lineRemoved:
				text = p.colour.Bad(text)
			case lineHeader:
				text = p.colour.Faint(text)
			}
			fmt.Fprintf(p.w, "%s    %s %s\n", pad, p.colour.Faint("│"), text)
		}
	}
}

func suiteTitle(suite trace.Suite) string {
	if suite.Run == "" {
		return suite.Name
	}
	return suite.Name + ", " + suite.Run
}

func suiteCounts(suite trace.Suite) string {
	if note := suiteNote(suite); note != "" {
		return terminal.Line(note)
	}
	counts := fmt.Sprintf("%d passed, %d failed, %d skipped", suite.Passed, suite.Failed, suite.Skipped)
	if suite.New > 0 {
		counts += fmt.Sprintf("; %d new", suite.New)
	}
	return counts
}

// suiteNote stands in for the counts of a suite that has none.
func suiteNote(suite trace.Suite) string {
	switch {
	case suite.NotRun != "":
		return "not run, since " + suite.NotRun
	case suite.Uncounted && suite.Failed > 0:
		return "failed, by its exit status"
	case suite.Uncounted:
		return "passed, by its exit status"
	}
	return ""
}

// The classes of a diff's lines, which the page's style sheet knows too.
const (
	lineAdded   = "added"
	lineRemoved = "removed"
	lineHeader  = "header"
	lineContext = "context"
)

type diffLine struct{ Class, Text string }

// diffLines splits a unified diff into lines without their line breaks.
func diffLines(diff string) []diffLine {
	var lines []diffLine
	for text := range strings.Lines(diff) {
		text = strings.TrimRight(text, "\r\n")
		class := lineHeader
		switch last := len(lines) - 1; {
		// A removed line can begin with "--" too, so a file's header is known by its second line.
		case strings.HasPrefix(text, "+++ ") && last >= 0 && strings.HasPrefix(lines[last].Text, "--- "):
			lines[last].Class = lineHeader
		case strings.HasPrefix(text, "+"):
			class = lineAdded
		case strings.HasPrefix(text, "-"):
			class = lineRemoved
		case strings.HasPrefix(text, " "):
			class = lineContext
		}
		lines = append(lines, diffLine{class, text})
	}
	return lines
}
