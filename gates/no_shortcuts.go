package gates

import (
	"context"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/source/shortcut"
	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// noShortcuts warns of code that was written to suit its tests, and of checks that were loosened.
func noShortcuts(ctx context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	files := slices.Concat(tree.agentsWork(), tree.workOf(change.Unknown))
	report, err := shortcut.Find(ctx, tree.change, files, listedTestFiles(tree.config.Kind.Contract))
	if err != nil {
		return nil, err
	}
	var checks []Check
	for _, finding := range shortcut.Shortened(report.Findings) {
		// A secret is masked before the line is cut short, since a part of one would not be known.
		finding.Text = secret.From(ctx).Text(finding.Text)
		finding.Detail = secret.From(ctx).Text(finding.Detail)
		item := fmt.Sprintf("%s:%d", finding.Path, finding.Line)
		check := evidence.Warn(item, finding.String())
		if tree.config.Gate.Strict {
			check = evidence.Fail(item, finding.String())
		}
		checks = append(checks, tree.excuseUnknown(check, finding.Path))
	}
	for _, gap := range report.Gaps {
		check := evidence.Pass(gap.Path, "not read in full: "+gap.Reason)
		check.Warning = !gap.Harmless
		checks = append(checks, check)
	}
	if len(report.Findings) == 0 {
		checks = append(checks, evidence.Pass("the change", fmt.Sprintf("no shortcut found; files read: %d", report.Read)))
	}
	return checks, nil
}

// listedTestFiles returns a test for the files that the contract's suites list, or nil if none has a list.
func listedTestFiles(contract *shape.Contract) func(path string) bool {
	suites := slices.DeleteFunc(slices.Clone(contract.TestSuites), func(s shape.Suite) bool { return s.Files == nil })
	if len(suites) == 0 {
		return nil
	}
	return func(path string) bool {
		return slices.ContainsFunc(suites, func(s shape.Suite) bool { return testfiles.Match(s.Files, s.Dir, path) })
	}
}

// excuseUnknown makes a warning of a check on a file that somebody else may have changed, and says so.
func (w *Worktree) excuseUnknown(check Check, path string) Check {
	file, _ := w.change.Find(path)
	if file.Author != change.Unknown || check.OK && !check.Warning {
		return check
	}
	return excuse(check, describeCause(file))
}
