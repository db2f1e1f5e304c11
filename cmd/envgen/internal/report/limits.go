package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/trace"
)

// These limits keep a page small enough for a browser, whatever the size of the trace.
const (
	maxPagePhases = 500
	maxPageBytes  = 16 << 20
	maxPhaseBytes = 4 << 20
	maxTextBytes  = 64 << 10
	// maxItemBytes is the size at which one event's or one gate's lists are cut short.
	maxItemBytes = 1 << 20
	// markupBytes is what each text is charged for the tags around it.
	markupBytes = 64
)

var pageLimits = fmt.Sprintf(
	"A page embeds at most the newest %d phases and %d MiB of text: the last %d MiB of a phase, "+
		"and the first and last %d KiB of a text. "+
		"It says where it leaves something out. envgen report --full prints everything.",
	maxPagePhases, maxPageBytes>>20, maxPhaseBytes>>20, maxTextBytes>>11)

// clipper shortens the texts of one item, and sums up their size.
type clipper struct{ size int }

// text drops the middle of a long text, since a reply ends with its envelope and a log with its cause.
func (c *clipper) text(text string) string {
	if half := maxTextBytes / 2; len(text) > maxTextBytes {
		gap := "\n[" + count(len(text)-2*half, "byte") + " left out]\n"
		text = strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
	}
	c.size += len(text) + markupBytes
	// A short text may be part of a long one, which it would keep in memory.
	return strings.Clone(text)
}

// clipList returns as many of the list's first items as there is room for, each shortened by clip.
func clipList[T any](c *clipper, list []T, clip func(T) T) (kept []T, leftOut int) {
	for _, item := range list {
		if c.size >= maxItemBytes {
			break
		}
		kept = append(kept, clip(item))
	}
	return kept, len(list) - len(kept)
}

func clipEvent(e event) (event, int) {
	var c clipper
	e.Summary = c.text(e.Summary)
	e.Text = c.text(e.body())
	e.document = nil
	var leftOut int
	e.Details, leftOut = clipList(&c, e.Details, func(d detail) detail { return detail{c.text(d.Item), c.text(d.Note)} })
	if leftOut > 0 {
		e.Details = append(e.Details, detail{Note: fmt.Sprintf("%d more left out", leftOut)})
	}
	return e, c.size
}

// clipWarnings returns the first line of each of the first few warnings.
func clipWarnings(c *clipper, warnings []trace.Warning) (details []detail) {
	const most = 10
	for _, warning := range warnings[:min(len(warnings), most)] {
		warning.Note, _, _ = strings.Cut(warning.Note, "\n")
		d := warningDetail(warning)
		details = append(details, detail{c.text(d.Item), c.text(d.Note)})
	}
	if len(warnings) > most {
		details = append(details, detail{Note: fmt.Sprintf("%d more below", len(warnings)-most)})
	}
	return details
}

// clipChanges returns the first of a phase's changes.
func clipChanges(c *clipper, changes []trace.Change) (lines []changeLine, leftOut int) {
	lines, _ = changeLines(changes, maxPageChanges)
	lines, _ = clipList(c, lines, func(line changeLine) changeLine {
		for _, text := range []*string{&line.Path, &line.How, &line.Author} {
			*text = c.text(*text)
		}
		return line
	})
	return lines, len(changes) - len(lines)
}

func clipGate(round *pageRound, row trace.Row) (pageGate, int) {
	var c clipper
	gate := pageGate{round: round, Name: c.text(row.Gate), Badge: badgeIf(row.Passed)}
	clipChecks := func(checks []trace.Check) {
		gate.Checks, gate.LeftOut = clipList(&c, checks, func(check trace.Check) trace.Check {
			check.Note = c.text(NoteBeside(row.Suites, check.Item, check.Note))
			check.Item = c.text(check.Item)
			return check
		})
	}
	before := c
	clipChecks(row.Checks)
	if gate.LeftOut > 0 {
		// Not all the checks fit, so failures come first, and then warnings.
		c = before
		byUrgency := func(a, b trace.Check) int { return cmp.Compare(urgency(b), urgency(a)) }
		clipChecks(slices.SortedStableFunc(slices.Values(row.Checks), byUrgency))
	}
	var tests clipper
	suites, leftOut := clipList(&tests, row.Suites, func(suite trace.Suite) trace.Suite {
		for _, text := range []*string{&suite.Name, &suite.Run, &suite.NotRun, &suite.Diff} {
			*text = tests.text(*text)
		}
		tests.size += strings.Count(suite.Diff, "\n") * markupBytes / 2
		suite.Declared = clipTests(&tests, suite.Declared)
		suite.Failures = clipTests(&tests, suite.Failures)
		return suite
	})
	gate.LeftOut += leftOut
	for _, suite := range suites {
		gate.suites = append(gate.suites, pageSuite{
			Suite: suite, Gate: gate.Name, Title: suiteTitle(suite), Note: suiteNote(suite), Lines: diffLines(suite.Diff),
		})
	}
	return gate, c.size + tests.size
}

func clipTests(c *clipper, tests []trace.Test) []trace.Test {
	kept, leftOut := clipList(c, tests, func(test trace.Test) trace.Test {
		return trace.Test{Name: c.text(test.Name), Note: c.text(test.Note)}
	})
	if leftOut > 0 {
		kept = append(kept, trace.Test{Name: fmt.Sprintf("%d more left out", leftOut)})
	}
	return kept
}

func urgency(check trace.Check) int {
	switch {
	case !check.OK:
		return 2
	case check.Warning:
		return 1
	}
	return 0
}

// tail keeps the last items that fit in half of a phase's room. The timeline has one half, and the evidence the other.
type tail[T any] struct {
	items         []T
	sizes         []int
	size, dropped int
}

func (t *tail[T]) add(item T, size int) {
	t.items = append(t.items, item)
	t.sizes = append(t.sizes, size)
	t.size += size
	for t.size > maxPhaseBytes/2 && len(t.items) > 1 {
		clear(t.items[:1])
		t.size -= t.sizes[0]
		t.items = t.items[1:]
		t.sizes = t.sizes[1:]
		t.dropped++
	}
}
