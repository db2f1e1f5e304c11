package testgates

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/worktree/pattern"
)

// This file tells the causes that keep a suite from running, and are not the agent's to mend.

// cannotRun returns the error that ends a phase as not checked, with the end of what a run printed.
func (s *suite) cannotRun(cause string, result *testrun.Result) error {
	const maxLines = 8
	output := result.Output
	if failures := result.Report.Failures(); len(failures) > 0 && result.Problem == "" {
		output = result.Report.Tests[failures[0]].Message
	}
	lines := strings.Split(output, "\n")
	quoted := strings.Join(lines[max(0, len(lines)-maxLines):], "\n")
	return fmt.Errorf("%w: %s", command.ErrCannotRun, withQuote("the suite "+s.Name+" "+cause, quoted))
}

func (s *suite) timedOutBefore(result *testrun.Result) error {
	return s.cannotRun(result.Ended+" on these very files, and is not run again; it may need a longer timeout", result)
}

var noSpace = regexp.MustCompile(`(?i)no space left on device|ENOSPC|disk quota exceeded|no usable temporary directory`)

// lackOfSpace returns an error for a run that a full disk kept from building or reporting. A failed
// test that speaks of one may be testing just that, so it counts only if no test passed.
func (s *suite) lackOfSpace(result *testrun.Result) error {
	nonePassed := result.Report.Counts().Passed == 0
	isFull := (result.Problem != "" || nonePassed) && noSpace.MatchString(result.Output) ||
		slices.ContainsFunc(result.Report.Tests, func(test testreport.Test) bool {
			return (test.Whole || nonePassed) && noSpace.MatchString(test.Message)
		})
	if isFull {
		return s.cannotRun("ran out of disk space, perhaps in the temporary folder", result)
	}
	return nil
}

var notInstalled = regexp.MustCompile(`(?im)^.*(?:: (?:command )?not found|no module named|cannot find (?:module|package)).*$`)

// missingTools returns an error if the suite does not run for want of something that nobody has installed.
func (s *suite) missingTools(ctx context.Context, now *testrun.Result) error {
	if now.Problem == "" && (!now.NotFound || now.Report.Counts().Passed > 0) {
		return nil
	}
	program := path.Clean(s.Argv[0])
	inEnvironment := pattern.CacheIn(program) != "" || strings.Contains(program, "/bin/py")
	if now.NotFound && inEnvironment && now.Output == "" {
		return s.cannotRun("cannot start, since "+program+" is missing or broken; install the project's dependencies", now)
	}
	lack := notInstalled.FindString(now.Output)
	if lack == "" {
		return nil
	}
	before, err := s.baseline(ctx)
	if err != nil || before == nil || notInstalled.FindString(before.Output) != lack {
		return err
	}
	return s.cannotRun("lacks a program or a package, as it does without the agent's work", now)
}

// works reports whether a run shows that the suite can run where it did.
func works(result *testrun.Result) bool {
	return result.Problem == "" && result.Report.Counts().Passed > 0
}

// unfitCopy returns an error if the suite works in the worktree, and not in a copy of it.
func (s *suite) unfitCopy(ctx context.Context) error {
	now, err := s.inWorktree(ctx)
	if err != nil || !works(now) {
		return err
	}
	control, err := s.control(ctx)
	if err != nil || works(control) {
		return err
	}
	return s.cannotRun("does not run in a copy of the worktree, with the new tests either: "+control.Failure(), control)
}
