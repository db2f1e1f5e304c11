package testgates

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/suite/testmemory"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Trial is what came of trying a suite.
type Trial struct {
	InWorktree *testrun.Result
	// InCopy is nil if nothing passed in the worktree, in a plain folder, and if no copy could be made.
	InCopy *testrun.Result
	// CopyProblem says why the copy serves the suite badly or not at all. It is empty if all is well.
	CopyProblem string
}

// Try runs a suite in the worktree, and then in the copy that the hook will use. The first run is
// remembered as the newest. The worktree's path is absolute and has its links resolved.
func Try(ctx context.Context, dir string, config shape.Suite, environ []string) (Trial, error) {
	if secret.From(ctx) == nil {
		ctx = secret.With(ctx, secret.Default(dir))
	}
	result, err := testrun.Once(ctx, config, dir, environ)
	trial := Trial{InWorktree: result}
	if err != nil || !works(result) {
		return trial, err
	}
	phase, err := worktree.Begin(ctx, dir, worktree.Options{})
	if err != nil {
		return trial, err
	}
	defer func() { _ = phase.Release() }() // A snapshot that stays behind expires.
	scan, err := phase.Scan(ctx, worktree.Boundary{})
	if err != nil {
		return trial, err
	}
	defer scan.Close()
	turn := &Turn{
		Dir: dir, Change: scan.Set(), Environ: environ,
		State: state.Folder(phase.StateDir()), Records: phase, KeepsCopy: true,
	}
	defer turn.Close()
	s := turn.suitesOf([]shape.Suite{config})[0]
	s.runs.memory.Save(s.keys(ctx).now, testmemory.Run{Result: result}, time.Now())
	if s.set == nil {
		return trial, nil
	}

	trial.InCopy, err = s.control(ctx)
	switch {
	case errors.Is(err, command.ErrCannotRun):
		trial.CopyProblem = err.Error()
	case err != nil:
		return trial, err
	case !works(trial.InCopy):
		trial.CopyProblem = trial.InCopy.Failure()
	default:
		trial.CopyProblem = s.failuresOfCopy(ctx, result.Report, trial.InCopy.Report)
	}
	return trial, nil
}

// failuresOfCopy names the tests that fail in the copy alone.
func (s *suite) failuresOfCopy(ctx context.Context, inWorktree, inCopy *testreport.Report) string {
	pairs := s.pair(ctx, inCopy.Tests, inWorktree.Tests)
	var names []string
	for _, i := range inCopy.Failures() {
		if pairs[i] < 0 || inWorktree.Tests[pairs[i]].Outcome != testreport.Failed {
			names = append(names, inCopy.Tests[i].Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("these tests fail only there: %s", someOf(names))
}
