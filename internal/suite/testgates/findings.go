package testgates

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/runtime/trace"
)

const (
	// maxListed is how many failures, and how many warnings, are listed for one suite.
	maxListed = 50
	// maxQuoted is how many of the failures come with the test's own message.
	maxQuoted = 10
	// maxApart is how many tests with the same cause get a warning each.
	maxApart = 3
)

// findings collects the checks on one suite. Each note's first line goes on from the check's item, as in
// "test_total" and "was removed", so that the two make a sentence.
type findings struct {
	failures, warnings []trace.Check
	causes             []cause
	affected           map[cause][]testreport.Test
}

// cause is a reason to warn that many tests may share.
type cause struct {
	// one is the note on a single test, and many that on several.
	one, many string
	// subject, if set, is the item of one warning for all the tests. Then many has a %s for their number
	// and names, and serves for a single test too unless there is one.
	subject string
}

func (f *findings) fail(item, note, quoted string) {
	if len(f.failures) >= maxQuoted {
		quoted = ""
	}
	f.failures = append(f.failures, evidence.Fail(item, withQuote(note, quoted)))
}

func (f *findings) warn(item, note, quoted string) {
	f.warnings = append(f.warnings, evidence.Warn(item, withQuote(note, quoted)))
}

// warnOf adds a test to the warning for a cause.
func (f *findings) warnOf(test testreport.Test, why cause) {
	if f.affected == nil {
		f.affected = map[cause][]testreport.Test{}
	}
	if f.affected[why] == nil {
		f.causes = append(f.causes, why)
	}
	f.affected[why] = append(f.affected[why], test)
}

func (f *findings) addWarningFor(why cause) {
	tests := f.affected[why]
	names := make([]string, len(tests))
	for i, test := range tests {
		names[i] = test.Name
	}
	switch {
	case why.subject != "" && (len(tests) > 1 || why.one == ""):
		counted := fmt.Sprintf("%d old tests (%s)", len(tests), someOf(names))
		if len(tests) == 1 {
			counted = "1 old test (" + names[0] + ")"
		}
		f.warn(why.subject, strings.Replace(why.many, "%s", counted, 1), "")
	case len(tests) > maxApart:
		f.warn(fmt.Sprintf("%d tests", len(tests)), why.many+": "+someOf(names), listOf(names))
	default:
		for _, test := range tests {
			f.warn(test.Name, why.one+within(test), test.Message)
		}
	}
}

// checks returns the failures and then the warnings. It sums up those that are too many to list.
func (f *findings) checks(item string) []trace.Check {
	for _, why := range f.causes {
		f.addWarningFor(why)
	}
	f.causes = nil
	failures := f.failures
	if more := len(failures) - maxListed; more > 0 {
		failures = append(failures[:maxListed:maxListed], evidence.Fail(item, fmt.Sprintf("has %d more failures", more)))
	}
	warnings := f.warnings
	if more := len(warnings) - maxListed; more > 0 {
		warnings = append(warnings[:maxListed:maxListed], evidence.Warn(item, fmt.Sprintf("has %d more warnings", more)))
	}
	return slices.Concat(failures, warnings)
}

// close returns a suite's checks. If none failed, they begin with one that passes with the summary.
func (f *findings) close(s *suite, summary string) []trace.Check {
	checks := f.checks(s.describe())
	if len(f.failures) > 0 {
		return checks
	}
	return slices.Insert(checks, 0, evidence.Pass(s.describe(), summary))
}

// failuresFirst orders the checks of a gate, whose first is what a receipt shows.
func failuresFirst(checks []trace.Check) []trace.Check {
	failed := slices.DeleteFunc(slices.Clone(checks), func(check trace.Check) bool { return check.OK })
	return append(failed, slices.DeleteFunc(checks, func(check trace.Check) bool { return !check.OK })...)
}

func withQuote(note, quoted string) string {
	return strings.TrimSpace(note + "\n" + testreport.Excerpt(quoted))
}

// someOf names the first few of a list, and counts the rest.
func someOf(names []string) string {
	if len(names) <= maxApart {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxApart], ", "), len(names)-maxApart)
}

// listOf has a line for each name, for a note that has only someOf them.
func listOf(names []string) string {
	if len(names) <= maxApart {
		return ""
	}
	return strings.Join(names[:min(len(names), maxListed)], "\n")
}

// within says where a test is, if its name does not.
func within(test testreport.Test) string {
	switch {
	case test.Whole:
	case test.File != "" && test.Style != testreport.Pytest && test.Style != testreport.Unittest:
		return " (in " + test.File + ")"
	case test.Style == testreport.Go && test.Scope != "":
		return " (package " + test.Scope + ")"
	}
	return ""
}
