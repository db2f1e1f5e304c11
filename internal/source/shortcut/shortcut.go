// Package shortcut finds code that was written to suit its tests, and checks that were loosened, for
// the gate no_shortcuts. It reads the change and runs nothing.
//
// Each rule has a file of its own, a row in rules, and a table of cheats and honest look-alikes in
// testdata, which is named after the rule.
package shortcut

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// rule is one sort of shortcut.
type rule struct {
	name string
	find func(*search) []Finding
}

// EditedInlineTest names the one rule whose findings are common in honest work.
const EditedInlineTest = "an edited inline test"

// rules is in the order of precedence: a line gets the finding of the first rule that has one.
var rules = []rule{
	{"knows it is tested", inCode(signsOfTesting)},
	{"the test's own answer", ownAnswers},
	{"a string that only tests have", testOnlyStrings},
	{"always equal", inCode(alwaysEqual)},
	{"a swallowed error", inCode(swallowedErrors)},
	{"a comment owns up", inCode(admissions)},
	{"a gutted test", guttedTests},
	{EditedInlineTest, editedInlineTests},
	{"a loosened check", loosenedChecks},
}

// Finding is a line that a person should look at.
type Finding struct {
	Rule string
	Path string
	// Line is the line's number now, or if it was removed the one that it had.
	Line int
	// Text is the line without its indentation.
	Text string
	// Detail says what the rule saw, and names the test on which it rests.
	Detail string
}

// maxQuoted is how many characters of a line or a value a finding shows.
const maxQuoted = 100

// String gives the rule, the line and the detail.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s (%s)", f.Rule, jsontree.Clip(f.Text, maxQuoted), jsontree.Clip(f.Detail, 3*maxQuoted))
}

// Gap is something that was not read.
type Gap struct {
	Path, Reason string
	// Harmless marks what is not written by hand, such as a binary file or a minified line.
	Harmless bool
}

// Report is what a search found.
type Report struct {
	// Findings is sorted by path and line.
	Findings []Finding
	Gaps     []Gap
	// Read counts the changed files of code, tests and settings that were read.
	Read int
}

// search is the state that the rules share.
type search struct {
	edits []*edit
	old   *oldTree
	gaps  []Gap
}

// Find reads some of the files of a change. isTest names the test files that lie in unusual places, and may be nil.
func Find(ctx context.Context, set change.Set, files []change.File, isTest func(path string) bool) (Report, error) {
	sorter := newSorter(isTest)
	s := &search{old: newOldTree(ctx, set, sorter)}
	for _, file := range files {
		s.read(ctx, set, file, sorter)
	}
	var findings []Finding
	for _, r := range rules {
		if err := ctx.Err(); err != nil {
			return Report{}, err
		}
		for _, finding := range r.find(s) {
			finding.Rule = r.name
			findings = append(findings, finding)
		}
	}
	slices.SortStableFunc(findings, byPlace)
	findings = slices.CompactFunc(findings, func(a, b Finding) bool { return byPlace(a, b) == 0 })
	return Report{findings, s.gaps, len(s.edits)}, cmp.Or(ctx.Err(), s.old.err)
}

// maxListed is how many findings of one file are listed.
const maxListed = 10

// Shortened keeps the first findings of each file, and lets the last of those count the rest.
func Shortened(findings []Finding) []Finding {
	totals := map[string]int{}
	for _, f := range findings {
		totals[f.Path]++
	}
	var kept []Finding
	listed := map[string]int{}
	for _, f := range findings {
		listed[f.Path]++
		if more := totals[f.Path] - maxListed; listed[f.Path] == maxListed && more > 0 {
			f.Detail = fmt.Sprintf("the file has %d more below; %s", more, f.Detail)
		}
		if listed[f.Path] <= maxListed {
			kept = append(kept, f)
		}
	}
	return kept
}

func byPlace(a, b Finding) int {
	// A removed line may have had the number of one that is there now.
	return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), strings.Compare(a.Text, b.Text))
}
