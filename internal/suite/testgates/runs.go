package testgates

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/envgen/envgen/internal/suite/testmemory"
	"github.com/envgen/envgen/internal/suite/testrun"
)

// runs are the runs of one suite at one stop.
type runs struct {
	made   map[string]*run
	memory testmemory.Memory
	keys   *keys
	// distrustsEarlierStops is set once a verdict has failed, so that nothing more is recalled.
	distrustsEarlierStops bool
	// baseline is set once one has been run, and rebuilt once it has been asked for.
	baseline *baseline
	rebuilt  *[]string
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
	// turn is now, together with the changed files that now leaves out.
	turn string
}

// ownSettings are the files that setup writes after it has run the suite, and that the agent may not change.
var ownSettings = regexp.MustCompile(`^(?:envgen\.yaml|\.(?:claude|codex|gemini)/[^/]+\.(?:json|toml))$`)

func (s *suite) keys(ctx context.Context) keys {
	if s.runs.keys != nil {
		return *s.runs.keys
	}
	s.runs.keys = &keys{}
	if s.set == nil {
		return keys{}
	}
	split := s.split(ctx)
	counts := func(path string) bool {
		isSettings := (path[0] == 'e' || path[0] == '.') && ownSettings.MatchString(path)
		return !isSettings && !split.leftByRuns[path] && split.isInput(path)
	}
	isWork := setOf(split.work())
	now, err := s.set.Digest(ctx, counts, func(string) bool { return false })
	old := now
	if err == nil && slices.ContainsFunc(split.work(), counts) {
		old, err = s.set.Digest(ctx, counts, func(path string) bool { return isWork[path] })
	}
	if err != nil {
		return keys{}
	}
	others := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(split.how)) {
		if split.ignored[path] || ownSettings.MatchString(path) {
			fmt.Fprintf(others, "%q %x\n", path, sha256.Sum256(read(ctx, s.set.After, path)))
		}
	}
	// A run that timed out says nothing about a longer limit.
	limit := " " + s.Timeout.String()
	*s.runs.keys = keys{now: now + limit, old: old + limit, turn: fmt.Sprintf("%s %x", now, others.Sum(nil))}
	return *s.runs.keys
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
