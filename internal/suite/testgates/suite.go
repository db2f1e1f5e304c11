package testgates

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/suite/testcopy"
	"github.com/envgen/envgen/internal/suite/testmemory"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// suite is one test suite at one stop. All gates share it, so that no run is made twice.
type suite struct {
	shape.Suite
	turn *Turn
	runs *runs
	// set says what is old and what is new. It is the turn's change, unless layer is set.
	set change.Set
	// layer counts from 1, for a suite whose old tests are those that an earlier turn left.
	layer int
	// files is worked out on first use.
	files *split
	// judgedByPass says that tests_pass has told of the tests that fail in the worktree.
	judgedByPass bool
}

const worktreeRun = "worktree"

// inWorktree runs the new tests on the new code.
func (s *suite) inWorktree(ctx context.Context) (*testrun.Result, error) {
	return s.once(ctx, worktreeRun, func() (*run, error) {
		key := s.keys(ctx).now
		if last := s.runs.memory.Find(key); key != "" && last != nil && last.TimedOut && !last.InCopy {
			return nil, s.timedOutBefore(last.Result)
		}
		result, err := testrun.Once(ctx, s.Suite, s.turn.Dir, s.turn.Environ)
		if err != nil {
			return nil, err
		}
		s.remember(ctx, key, testmemory.Run{Result: result}, result)
		return &run{Result: result}, nil
	})
}

// variant says how a run in the copy differs from one in the worktree.
type variant struct {
	// old has the paths that are put back as they were.
	old     []string
	skipped skips
	// isRetry asks for a second run of what has run before.
	isRetry bool
}

// inCopy runs the suite in the copy.
func (s *suite) inCopy(ctx context.Context, v variant) (*testrun.Result, error) {
	name := fmt.Sprintf("copy %q %q %t", v.old, v.skipped, v.isRetry)
	if len(v.old) > 0 {
		name += fmt.Sprint(" ", s.layer)
	}
	return s.once(ctx, name, func() (*run, error) {
		split := s.split(ctx)
		worktree, err := s.turn.updatedCopy(ctx, testcopy.Plan{
			Suite: s.Suite, Old: v.old, Before: s.before,
			// A run in the worktree may have recorded the expected output anew.
			Rewritten: func(path string, modified time.Time) bool {
				return modified.After(s.turn.began) && split.how[path] == "" && split.list.Has(path)
			},
		})
		if err != nil {
			return nil, err
		}
		result, written, err := worktree.Run(ctx, v.skipped.applyTo(s.Suite, s.turn.Environ), s.turn.Environ)
		return &run{Result: result, Written: written, Unreadable: worktree.Unreadable}, err
	})
}

// before opens a file as it was. A changed test file that git ignores may have no saved version, and
// is then taken not to have been there, since its new version must not be among the old tests.
func (s *suite) before(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	content, mode, err := s.set.Before(ctx, path)
	if err != nil && s.files.ignored[path] && ctx.Err() == nil {
		err = errors.Join(err, fs.ErrNotExist)
	}
	return content, mode, err
}

// control runs the new tests on the new code in the copy. It shows which tests fail merely for being there.
func (s *suite) control(ctx context.Context) (*testrun.Result, error) {
	return s.inCopy(ctx, variant{})
}

// isUncounted reports whether the suite's exit status is its one result.
func (s *suite) isUncounted() bool { return s.Report == shape.NoReport }

// describe names the suite's command in a check.
func (s *suite) describe() string {
	return s.Name + " (" + gatespec.SuiteCommand(s.Suite).String() + ")"
}
