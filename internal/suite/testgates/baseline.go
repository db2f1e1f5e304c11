package testgates

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/suite/testmemory"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// baseline is a run of the old tests on the old code.
type baseline struct {
	testmemory.Run
	// isRemembered says that it was made before this stop, in an environment that may have been another.
	isRemembered bool
	// rebuilt has the ignored paths that it had as the agent left them, so that it was not wholly the old code.
	rebuilt []string
}

// knownBaseline returns a baseline that costs no run, or nil.
func (s *suite) knownBaseline(ctx context.Context) *baseline {
	if s.set == nil {
		var pinned testrun.Result
		if !s.turn.pinned(s.baselineRecord(), &pinned) {
			return nil
		}
		return &baseline{Run: testmemory.Run{Result: &pinned}}
	}
	if s.runs.baseline != nil {
		return s.runs.baseline
	}
	key := s.keys(ctx).old
	remembered := s.runs.remembered.get(func() *testmemory.Run { return s.runs.memory.Find(key) })
	if key == "" || remembered == nil {
		return nil
	}
	return &baseline{Run: *remembered, isRemembered: remembered.Finished.Before(s.turn.began)}
}

// baseline returns a known baseline, or else runs one. It may be nil in a plain folder.
func (s *suite) baseline(ctx context.Context) (*baseline, error) {
	if known := s.knownBaseline(ctx); known != nil || s.set == nil {
		return known, nil
	}
	return s.todaysBaseline(ctx)
}

// todaysBaseline runs the baseline, in the copy unless the worktree has no work to take out.
func (s *suite) todaysBaseline(ctx context.Context) (*baseline, error) {
	if s.runs.baseline != nil {
		return s.runs.baseline, nil
	}
	now, err := s.inWorktree(ctx)
	if err != nil {
		return nil, err
	}
	made := testmemory.Run{Result: now}
	if work := s.split(ctx).work(); slices.ContainsFunc(work, s.split(ctx).isInput) {
		made.InCopy = true
		made.Result, err = s.inCopy(ctx, variant{old: work})
		if err != nil {
			return nil, err
		}
		s.remember(ctx, s.keys(ctx).old, made, now)
	}
	s.runs.baseline = &baseline{Run: made, rebuilt: s.rebuilt(ctx, now)}
	return s.runs.baseline, nil
}

// remember saves a run for later turns. One that would pass for the old code is left out if it ran
// with something that the agent has built.
func (s *suite) remember(ctx context.Context, key string, made testmemory.Run, now *testrun.Result) {
	switch {
	case s.set == nil:
		s.runs.memory.Save("", made, time.Time{})
	case key != s.keys(ctx).old || made.TimedOut || len(s.rebuilt(ctx, now)) == 0:
		s.runs.memory.Save(key, made, s.set.Began())
	}
}

// rebuilt returns the ignored paths that tests may load, and that were written during the agent's work.
// It leaves out what the suite writes itself, as its run in the worktree shows.
func (s *suite) rebuilt(ctx context.Context, now *testrun.Result) []string {
	return s.runs.rebuilt.get(func() []string {
		listing, _ := s.turn.list(ctx) // Without the listing there is no copy, and so no baseline to doubt.
		return listing.Rebuilt(s.turn.Dir, s.split(ctx).ignoredCode, s.set.Began(), now.Began, now.Finished)
	})
}

// hint returns the newest run from before the agent's work, whatever its inputs were, or nil.
func (s *suite) hint() *testrun.Result {
	if s.set == nil {
		return nil
	}
	newest := s.runs.hint.get(func() *testmemory.Run { return s.runs.memory.Newest(s.set.Began()) })
	if newest == nil {
		return nil
	}
	return newest.Result
}

func (s *suite) baselineRecord() string { return "baseline of " + s.Name }

// RecordBaselines is for a phase that begins in a plain folder. No old code can be made up there later,
// so it runs the suites that ask for a baseline now.
func RecordBaselines(ctx context.Context, in *Input) error {
	for _, s := range in.suitesOf(in.Suites) {
		if !s.Baseline || s.knownBaseline(ctx) != nil {
			continue
		}
		result, err := s.inWorktree(ctx)
		if err != nil {
			return err
		}
		s.turn.pin(s.baselineRecord(), result)
	}
	return nil
}

// Instructions returns a line for each suite that had failures when it last ran. It runs nothing.
func Instructions(in *Input) []string {
	const maxNamed = 20
	const maxName = 200
	var lines []string
	for _, config := range in.Suites {
		newest := testmemory.Of(in.State, config).Newest(time.Now())
		if newest == nil {
			continue
		}
		failures := newest.Report.Failures()
		var names []string
		for _, i := range failures[:min(len(failures), maxNamed)] {
			names = append(names, jsontree.NewString(jsontree.Clip(newest.Report.Tests[i].Name, maxName)).String())
		}
		if len(failures) > maxNamed {
			names = append(names, fmt.Sprintf("and %d more", len(failures)-maxNamed))
		}
		if len(names) > 0 {
			const format = "These tests failed when the suite %s last ran: %s."
			lines = append(lines, fmt.Sprintf(format, config.Name, strings.Join(names, ", ")))
		}
	}
	return lines
}
