package testgates

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/envgen/envgen/internal/suite/testfiles"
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
	maxDiff = 64 << 10
	// maxDataLines bounds the part of the diff that is of snapshots and other data, which is mostly more of the same.
	maxDataLines = 80
)

func (s *suite) evidence(run string, report *testreport.Report) trace.Suite {
	counts := report.Counts()
	evidence := trace.Suite{
		Name: s.Name, Run: run, Uncounted: s.isUncounted(),
		Passed: counts.Passed, Failed: counts.Failed, Skipped: counts.Skipped,
	}
	failures := report.Failures()
	for _, i := range failures[:min(len(failures), maxQuoted)] {
		evidence.Failures = append(evidence.Failures, trace.Test{Name: report.Tests[i].Name, Note: report.Tests[i].Message})
	}
	return evidence
}

// currentEvidence is for the run in the worktree. Only the first gate that tells of it has it counted.
func (s *suite) currentEvidence(ctx context.Context, report *testreport.Report) trace.Suite {
	evidence := s.evidence(newOnNew, report)
	evidence.Current = s.turn.isUntold("counts of " + s.Name)
	for _, test := range s.newTests(ctx, report) {
		if test.Outcome == testreport.Passed {
			evidence.New++
		}
	}
	return evidence
}

// diff returns the unified diff of the changed test files, with the data files last.
func (s *suite) diff(ctx context.Context) string {
	isData := func(file string) bool { return !testfiles.IsSource(file) && !testfiles.IsSettings(file) }
	files := s.split(ctx).tests
	written := slices.DeleteFunc(slices.Clone(files), isData)
	data := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isData(file) })

	var all bytes.Buffer
	lines := 0
	for i, file := range slices.Concat(written, data) {
		for line := range strings.Lines(s.diffOf(ctx, file)) {
			if i >= len(written) {
				lines++
			}
			if all.Len()+len(line) > maxDiff || lines > maxDataLines {
				return strings.ToValidUTF8(all.String(), "\uFFFD") + "The rest of the diff is left out.\n"
			}
			all.WriteString(line)
		}
	}
	return strings.ToValidUTF8(all.String(), "\uFFFD")
}

func (s *suite) diffOf(ctx context.Context, file string) string {
	before := read(ctx, s.set.Before, file)
	after := read(ctx, s.set.After, file)
	header := fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n", file)
	if bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0 {
		return header + "The file is not text.\n"
	}
	_, hunks, differs := bytes.Cut(diff.Diff("a", before, "b", after), []byte("\n@@"))
	if !differs {
		return ""
	}
	return header + "@@" + string(hunks)
}
