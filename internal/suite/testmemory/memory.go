// Package testmemory remembers a suite's latest runs between turns, each by a key that stands for the
// content of its inputs. It only saves work, so a run that cannot be written or read is passed over.
package testmemory

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// maxRuns is how many runs of one suite are kept.
const maxRuns = 12

// Memory has the runs of one suite in one worktree.
type Memory struct{ entry state.Entry }

// Of returns the memory of a suite. A suite with another command starts with an empty one.
func Of(folder state.Folder, suite shape.Suite) Memory {
	command := fmt.Sprintf("%q %q %q %q %q", suite.Name, suite.Argv, suite.Dir, suite.Env, suite.Report)
	return Memory{folder.Entry(state.Runs, state.Key(command))}
}

// Run is a remembered run.
type Run struct {
	*testrun.Result
	// InCopy says that it was made in the copy, and not in the worktree.
	InCopy bool
}

// label is what the name of a run's record says, so that finding a run reads no other.
type label struct {
	finished int64
	// isHint marks a run in the worktree that has a whole report.
	isHint bool
	key    string
}

func (l label) String() string { return fmt.Sprintf("run-%d-%t-%s", l.finished, l.isHint, l.key) }

// labels lists the runs, newest first.
func (m Memory) labels() []label {
	var labels []label
	listed, _ := os.ReadDir(m.entry.Path(""))
	for _, file := range listed {
		parts := strings.Split(file.Name(), "-")
		if len(parts) != 4 || parts[0] != "run" {
			continue
		}
		if finished, err := strconv.ParseInt(parts[1], 10, 64); err == nil {
			labels = append(labels, label{finished: finished, isHint: parts[2] == "true", key: parts[3]})
		}
	}
	slices.SortFunc(labels, func(a, b label) int { return cmp.Compare(b.finished, a.finished) })
	return labels
}

func (m Memory) first(fits func(label) bool) *Run {
	labels := m.labels()
	found := slices.IndexFunc(labels, fits)
	var run Run
	if found < 0 || m.entry.Read(labels[found].String(), &run) != nil || run.Result == nil || run.Report == nil {
		return nil
	}
	return &run
}

// Find returns the newest run with a key, or nil.
func (m Memory) Find(key string) *Run {
	return m.first(func(l label) bool { return l.key == state.Key(key) })
}

// Newest returns the last run in the worktree that gave a whole report before a time, or nil.
func (m Memory) Newest(before time.Time) *Run { return m.first(hintBefore(before)) }

func hintBefore(moment time.Time) func(label) bool {
	return func(l label) bool { return l.isHint && time.Unix(0, l.finished).Before(moment) }
}

// Save remembers a run, and forgets the oldest. It keeps the newest from before the work that is being
// judged began, however many stops that work takes.
func (m Memory) Save(key string, run Run, workBegan time.Time) {
	if run.Problem != "" && !run.TimedOut {
		return
	}
	saved := label{finished: run.Finished.UnixNano(), isHint: !run.InCopy && run.Problem == "", key: state.Key(key)}
	if m.entry.Write(saved.String(), run) != nil {
		return
	}
	labels := m.labels()
	spared := slices.IndexFunc(labels, hintBefore(workBegan))
	for i := maxRuns; i < len(labels); i++ {
		if i != spared {
			_ = m.entry.Delete(labels[i].String())
		}
	}
}

const failuresRecord = "failures"

// failures are the tests that have failed at some stop of the work that began at a time.
type failures struct {
	WorkBegan time.Time
	Tests     []testreport.Test
}

// SaveFailures remembers the tests that have failed during one piece of work, in place of any other's.
func (m Memory) SaveFailures(workBegan time.Time, tests []testreport.Test) {
	if !workBegan.IsZero() {
		_ = m.entry.Write(failuresRecord, failures{workBegan, tests})
	}
}

// FailuresOf returns what SaveFailures was given for the work that began at a time, or nil.
func (m Memory) FailuresOf(workBegan time.Time) []testreport.Test {
	var saved failures
	if m.entry.Read(failuresRecord, &saved) != nil || !saved.WorkBegan.Equal(workBegan) {
		return nil
	}
	return saved.Tests
}
