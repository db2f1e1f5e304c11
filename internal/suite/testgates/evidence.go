package testgates

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/runtime/trace"
)

// The combinations of tests and code, as the evidence names them.
const (
	newOnNew = "the new tests on the new code"
	oldOnNew = "the old tests on the new code"
	newOnOld = "the new tests on the old code"
)

const (
	// maxListed is how many failures, and how many warnings, are listed for one suite.
	maxListed = 50
	maxDiff   = 64 << 10
)

// findings collects the checks on one suite, and sums up those that are too many to list.
type findings struct {
	checks             []trace.Check
	failures, warnings int
}

func (f *findings) fail(item, note, quoted string) {
	if f.failures++; f.failures <= maxListed {
		f.checks = append(f.checks, evidence.Fail(item, withQuote(note, quoted)))
	}
}

func (f *findings) warn(item, note, quoted string) {
	if f.warnings++; f.warnings <= maxListed {
		f.checks = append(f.checks, evidence.Warn(item, withQuote(note, quoted)))
	}
}

// close returns the checks. If none failed, they begin with one that passes with the summary.
func (f *findings) close(s *suite, summary string) []trace.Check {
	if f.warnings > maxListed {
		f.checks = append(f.checks, evidence.Warn(s.describe(), fmt.Sprintf("%d more warnings are not listed", f.warnings-maxListed)))
	}
	if f.failures > maxListed {
		f.checks = append(f.checks, evidence.Fail(s.describe(), fmt.Sprintf("%d more failures are not listed", f.failures-maxListed)))
	}
	if f.failures > 0 {
		return f.checks
	}
	return append([]trace.Check{evidence.Pass(s.describe(), summary)}, f.checks...)
}

func withQuote(note, quoted string) string {
	return strings.TrimSpace(note + "\n" + testreport.Excerpt(quoted))
}

// within says where a test is, if its name does not.
func within(test testreport.Test) string {
	switch {
	case test.Whole:
	case test.File != "" && test.Style != testreport.Pytest:
		return " (in " + test.File + ")"
	case test.Style == testreport.Go && test.Scope != "":
		return " (package " + test.Scope + ")"
	}
	return ""
}

func (s *suite) evidence(run string, report *testreport.Report) trace.Suite {
	counts := report.Counts()
	evidence := trace.Suite{Name: s.Name, Run: run, Passed: counts.Passed, Failed: counts.Failed, Skipped: counts.Skipped}
	failures := report.Failures()
	for _, i := range failures[:min(len(failures), maxListed)] {
		evidence.Failures = append(evidence.Failures, trace.Test{Name: report.Tests[i].Name, Note: report.Tests[i].Message})
	}
	return evidence
}

// diff returns the unified diff of the changed test files.
func (s *suite) diff(ctx context.Context) string {
	var all bytes.Buffer
	for _, file := range s.split(ctx).tests {
		before, after := read(ctx, s.turn.Change.Before, file), read(ctx, s.turn.Change.After, file)
		header := fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n", file)
		if bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0 {
			all.WriteString(header + "The file is not text.\n")
		} else if _, hunks, found := bytes.Cut(diff.Diff("a", before, "b", after), []byte("\n@@")); found {
			all.WriteString(header + "@@" + string(hunks))
		}
		if all.Len() > maxDiff {
			all.Truncate(bytes.LastIndexByte(all.Bytes()[:maxDiff], '\n') + 1)
			all.WriteString("The rest of the diff is left out.\n")
			break
		}
	}
	return strings.ToValidUTF8(all.String(), "\uFFFD")
}
