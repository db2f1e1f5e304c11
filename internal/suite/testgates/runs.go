package testgates

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/suite/testmemory"
	"github.com/envgen/envgen/internal/suite/testrun"
)

// runs are the runs of one suite at one stop.
type runs struct {
	made   map[string]*run
	memory testmemory.Memory
	keys   lazy[keys]
	// distrustsEarlierStops is set once a verdict has failed, so that nothing more is recalled.
	distrustsEarlierStops bool
	// baseline is set once one has been run.
	baseline *baseline
	// These are read on first use.
	remembered, hint lazy[*testmemory.Run]
	rebuilt          lazy[[]string]
}

// lazy is a value that is worked out once.
type lazy[T any] struct {
	value   T
	isKnown bool
}

func (l *lazy[T]) get(workOut func() T) T {
	if !l.isKnown {
		*l = lazy[T]{value: workOut(), isKnown: true}
	}
	return l.value
}

// run is a run as it is kept for the later stops of the phase.
type run struct {
	// Key is the turn key that it was made under.
	Key    string
	Result *testrun.Result
	// Written has the worktree's paths that it wrote through links, and Unreadable those that the copy lacked.
	Written, Unreadable []string

	// isRecalled marks a run from an earlier stop, on which no gate has passed yet at this one.
	isRecalled bool
}

// keys stand for the content of a suite's inputs. They are empty where that is not known.
type keys struct {
	// now is for the worktree as it is, and old for the worktree without the agent's work.
	now, old string
	// turn is now, together with the ignored files that were written during the phase.
	turn string
}

// ownSettings are the files that setup writes after it has run the suite. With them in the key, that run
// would never be a baseline.
var ownSettings = regexp.MustCompile(`^(?:envgen\.yaml|\.(?:claude|codex|gemini)/[^/]+\.(?:json|toml))$`)

func (s *suite) keys(ctx context.Context) keys {
	return s.runs.keys.get(func() keys { return s.workOutKeys(ctx) })
}

func (s *suite) workOutKeys(ctx context.Context) keys {
	if s.set == nil {
		return keys{}
	}
	split := s.split(ctx)
	isWork := setOf(split.work())
	counts := func(path string) bool {
		isSettings := (path[0] == 'e' || path[0] == '.') && ownSettings.MatchString(path) && !isWork[path]
		return !isSettings && !split.leftByRuns[path] && split.isInput(path)
	}
	now, err := s.set.Digest(ctx, counts, func(string) bool { return false })
	old := now
	if err == nil && slices.ContainsFunc(split.work(), counts) {
		old, err = s.set.Digest(ctx, counts, func(path string) bool { return isWork[path] })
	}
	if err != nil {
		return keys{}
	}
	// A digest leaves out what git ignores.
	ignoredTests := slices.DeleteFunc(slices.Clone(split.tests), func(path string) bool { return !split.ignored[path] })
	now += s.sum(ctx, ignoredTests)
	// A run that timed out says nothing about a longer limit.
	limit := " " + s.Timeout.String()
	return keys{now: now + limit, old: old + limit, turn: now + s.sum(ctx, split.ignoredCode)}
}

// sum stands for the content of some files. It is empty if there are none.
func (s *suite) sum(ctx context.Context, paths []string) string {
	var sums strings.Builder
	for _, path := range slices.Sorted(slices.Values(paths)) {
		content := sha256.New()
		if file, _, err := s.set.After(ctx, path); err == nil {
			_, _ = io.Copy(content, file) // What cannot be read gives another sum, and so a new run.
			file.Close()
		}
		fmt.Fprintf(&sums, " %q %x", path, content.Sum(nil))
	}
	return sums.String()
}

// once returns the run of a name. It is made unless this stop has it, or an earlier stop of the phase
// made it on the same inputs.
func (s *suite) once(ctx context.Context, name string, start func() (*run, error)) (*testrun.Result, error) {
	if known := s.runs.made[name]; known != nil {
		return known.Result, nil
	}
	key := s.keys(ctx).turn
	record := fmt.Sprintf("run of %+v: %s", s.Suite, name)
	earlier := &run{isRecalled: true}
	if key != "" && !s.runs.distrustsEarlierStops && s.turn.pinned(record, earlier) && earlier.Key == key {
		s.runs.made[name] = earlier
		return earlier.Result, nil
	}
	made, err := start()
	if err != nil {
		return nil, err
	}
	if err := s.lackOfSpace(made.Result); err != nil {
		return nil, err
	}
	made.Key = key
	s.runs.made[name] = made
	if key != "" {
		s.turn.pin(record, made)
	}
	return made.Result, nil
}

// settle calls judge for a gate's findings. Runs from an earlier stop serve only if they give a pass.
// Otherwise they are made anew, since the agent may have mended something that is no file.
func (s *suite) settle(judge func(*findings) error) (*findings, error) {
	found := &findings{}
	err := judge(found)
	if err != nil || len(found.failures) > 0 {
		recalled := 0
		for name, made := range s.runs.made {
			if made.isRecalled && made.Result.TimedOut {
				return nil, s.timedOutBefore(made.Result)
			} else if made.isRecalled {
				delete(s.runs.made, name)
				recalled++
			}
		}
		s.runs.distrustsEarlierStops = true
		if recalled > 0 {
			s.runs.baseline = nil
			s.runs.remembered = lazy[*testmemory.Run]{}
			found = &findings{}
			err = judge(found)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.runs.made)) {
		s.runs.made[name].isRecalled = false
		s.warnOfCopy(found, s.runs.made[name])
	}
	return found, err
}

func (s *suite) warnOfCopy(found *findings, made *run) {
	for _, path := range made.Written {
		if s.turn.isUntold("written " + path) {
			found.warn(path, "was written in the worktree while tests ran in the copy, which has only a link to it", "")
		}
	}
	if len(made.Unreadable) > 0 && s.turn.isUntold("unreadable") {
		found.warn(someOf(made.Unreadable), "could not be read, and so the copy in which the tests ran did without", "")
	}
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
