// Package testgates decides the gates tests_pass, tests_intact and tests_prove_change. Each compares
// runs of one suite: the new or the old tests, on the new or the old code.
package testgates

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/suite/testcopy"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/system/scratch"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// suite is one test suite during one turn. All gates share it, so that no run is made twice.
type suite struct {
	shape.Suite
	turn *Turn
	// began is just before the turn's first test run.
	began time.Time
	runs  map[string]*testrun.Result
	// old has what the old tests showed, by the field that declares changes.
	old map[string]*oldTests
	// change is worked out on first use, because tests_pass seldom needs it.
	change *split
}

func suitesOf(in *Input) []*suite {
	if in.suites == nil {
		scratch.Sweep() // This removes the copies that a crash left behind.
		in.began = time.Now().Add(-testrun.FileClockTick)
		in.suites = map[string]*suite{}
	}
	var suites []*suite
	for _, config := range in.Suites {
		if in.suites[config.Name] == nil {
			in.suites[config.Name] = &suite{
				Suite: config, turn: in.Turn, began: in.began,
				runs: map[string]*testrun.Result{}, old: map[string]*oldTests{},
			}
		}
		suites = append(suites, in.suites[config.Name])
	}
	return suites
}

func (s *suite) once(key string, run func() (*testrun.Result, error)) (*testrun.Result, error) {
	if s.runs[key] != nil {
		return s.runs[key], nil
	}
	result, err := run()
	s.runs[key] = result
	return result, err
}

// inWorktree runs the new tests on the new code.
func (s *suite) inWorktree(ctx context.Context) (*testrun.Result, error) {
	return s.once("worktree", func() (*testrun.Result, error) { return testrun.Once(ctx, s.Suite, s.turn.Dir, s.turn.Environ) })
}

// inCopy runs the suite in a copy in which the old paths are as they were, without the skipped tests.
func (s *suite) inCopy(ctx context.Context, old []string, skipped skips) (*testrun.Result, error) {
	return s.once(fmt.Sprintf("copy %q %q", old, skipped), func() (*testrun.Result, error) {
		split := s.split(ctx)
		restored, kept := split.forCopy(old)
		worktree, err := testcopy.Make(ctx, testcopy.Plan{
			Worktree: s.turn.Dir, Change: s.turn.Change, Suite: skipped.applyTo(s.Suite, s.turn.Environ), Old: restored, Changed: kept,
			// A run in the worktree may have recorded the expected output anew.
			Rewritten: func(path string, modified time.Time) bool {
				return modified.After(s.began) && split.how[path] == "" && split.list.Has(path)
			},
		})
		if err != nil {
			return nil, fmt.Errorf("%w: the copy of the worktree could not be made: %w", command.ErrCannotRun, err)
		}
		defer worktree.Remove()
		return worktree.Run(ctx, s.turn.Environ)
	})
}

// control runs the new tests on the new code in a copy. It shows which tests fail merely for being there.
func (s *suite) control(ctx context.Context) (*testrun.Result, error) {
	return s.inCopy(ctx, nil, skips{})
}

func (s *suite) record() string { return "baseline-" + s.Name + ".json" }

// RecordBaselines runs the suites that ask for a baseline, as a phase begins.
func RecordBaselines(ctx context.Context, in *Input) error {
	for _, s := range suitesOf(in) {
		if !s.Baseline || in.Records == nil || s.runs["worktree"] != nil {
			continue
		}
		result, err := s.inWorktree(ctx)
		if err != nil {
			return err
		}
		data, err := json.Marshal(result)
		if err != nil {
			return err
		}
		if err := in.Records.Pin(s.record(), data); err != nil {
			return err
		}
	}
	return nil
}

// recordedBaseline returns nil if none was recorded.
func (s *suite) recordedBaseline() (*testrun.Result, error) {
	if !s.Baseline || s.turn.Records == nil {
		return nil, nil
	}
	return s.once("baseline", func() (result *testrun.Result, err error) {
		data, err := s.turn.Records.Pinned(s.record())
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, &result); err != nil || result == nil || result.Report == nil {
			return nil, fmt.Errorf("%w: the recorded baseline of %s is damaged", command.ErrCannotRun, s.Name)
		}
		return result, nil
	})
}

// baseline returns nil unless the suite asks for one.
func (s *suite) baseline(ctx context.Context) (*testrun.Result, error) {
	if !s.Baseline {
		return nil, nil
	}
	return s.beforeChange(ctx)
}

// beforeChange returns the run of the old tests on the old code. It is made in a copy unless it was
// recorded, which it is not for a pull request. It is nil in a plain folder.
func (s *suite) beforeChange(ctx context.Context) (*testrun.Result, error) {
	recorded, err := s.recordedBaseline()
	if recorded != nil || err != nil || s.turn.Change == nil {
		return recorded, err
	}
	changed := s.split(ctx).changed()
	if len(changed) == 0 {
		return s.inWorktree(ctx)
	}
	return s.inCopy(ctx, changed, skips{})
}

// describe names the suite's command in a check.
func (s *suite) describe() string {
	return s.Name + " (" + gatespec.SuiteCommand(s.Suite).String() + ")"
}
