// Package testgates decides the gates tests_pass, tests_intact and tests_prove_change. Each compares
// runs of one suite: the new or the old tests, on the new or the old code. A run is made only when a
// verdict depends on it.
package testgates

import (
	"context"
	"fmt"
	"time"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/suite/testcopy"
	"github.com/envgen/envgen/internal/suite/testmemory"
	"github.com/envgen/envgen/internal/suite/testrun"
	"github.com/envgen/envgen/internal/system/scratch"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// Input is what one tests gate is decided by.
type Input struct {
	*Turn
	Suites []shape.Suite
	// Document is the valid envelope. Field and Failing are the gate's options, and may be nil.
	Document       *jsontree.Value
	Field, Failing shape.Path
	DeclareFailing bool
	Declarations   Declarations

	// Evidence takes the test runs that the gate's verdict rests on, for the reports.
	Evidence []trace.Suite
	// Advice has what a correction tells the agent to do. The gate may change it.
	Advice string
}

// Declarations returns what the envelope declares to the tests_intact gate of a suite. It returns nil
// if no such gate runs in this turn.
type Declarations func(suite string) *Names

// Turn is what the tests gates share at one stop. They run one after another, and then it is closed.
type Turn struct {
	// Dir is the worktree, absolute and with its links resolved.
	Dir string
	// Change is nil in a plain folder.
	Change change.Set
	// Environ is the environment of every command, before its own variables are added.
	Environ []string
	State   state.Folder
	// Records last as long as the phase's snapshot.
	Records Records
	// KeepsCopy says that the copy stays for later turns.
	KeepsCopy bool
	// PersonMayWrite says that a person may have saved a file while the gates of an earlier stop ran.
	PersonMayWrite bool

	// began is just before the first test run.
	began   time.Time
	suites  map[string]*suite
	listing *testcopy.Listing
	copy    *testcopy.Copy
	// told has the warnings that no second gate or suite is to repeat.
	told map[string]bool
}

// Records keeps small files with a phase. Pinned returns fs.ErrNotExist for a name that has none.
type Records interface {
	Pin(name string, data []byte) error
	Pinned(name string) ([]byte, error)
}

// Close gives up the copy.
func (t *Turn) Close() {
	if t.copy != nil {
		t.copy.Close()
		t.copy = nil
	}
}

func (t *Turn) suitesOf(configs []shape.Suite) []*suite {
	if t.suites == nil {
		scratch.Sweep()
		testcopy.Sweep()
		t.began = time.Now().Add(-testrun.FileClockTick)
		t.suites = map[string]*suite{}
		t.told = map[string]bool{}
	}
	var suites []*suite
	for _, config := range configs {
		if t.suites[config.Name] == nil {
			shared := &runs{made: map[string]*run{}, memory: testmemory.Of(t.State, config)}
			t.suites[config.Name] = &suite{Suite: config, turn: t, set: t.Change, runs: shared}
		}
		suites = append(suites, t.suites[config.Name])
	}
	return suites
}

// isUntold reports whether this is the first time at this stop that it is asked about a subject.
func (t *Turn) isUntold(subject string) bool {
	isFirst := !t.told[subject]
	t.told[subject] = true
	return isFirst
}

func (t *Turn) list(ctx context.Context) (testcopy.Listing, error) {
	if t.listing == nil {
		files, ignoredFolders, err := t.Change.Listing(ctx)
		if err != nil {
			return testcopy.Listing{}, err
		}
		t.listing = &testcopy.Listing{Files: files, IgnoredFolders: ignoredFolders}
	}
	return *t.listing, nil
}

// updatedCopy returns the copy, made to hold what a plan says.
func (t *Turn) updatedCopy(ctx context.Context, plan testcopy.Plan) (*testcopy.Copy, error) {
	var err error
	plan.Listing, err = t.list(ctx)
	if err == nil && t.copy == nil {
		t.copy, err = testcopy.Open(t.Dir, t.KeepsCopy)
	}
	if err == nil {
		err = t.copy.Update(ctx, plan)
	}
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%w: the copy of the worktree could not be made: %w", command.ErrCannotRun, err)
	}
	return t.copy, err
}

// pin keeps a value for the later stops of the phase, which can do without it.
func (t *Turn) pin(name string, value any) {
	if record, err := state.Encode(value); err == nil {
		_ = t.Records.Pin(name, record)
	}
}

// pinned reads what pin kept, and reports whether there was something.
func (t *Turn) pinned(name string, value any) bool {
	record, err := t.Records.Pinned(name)
	return err == nil && state.Decode(record, value) == nil
}
