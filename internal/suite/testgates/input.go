package testgates

import (
	"os"
	"time"

	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// Input is what one tests gate is decided by.
type Input struct {
	*Turn
	Suites []shape.Suite
	// Document is the valid envelope, and Field the one of its fields that the gate reads, or nil.
	Document       *jsontree.Value
	Field          shape.Path
	DeclareFailing bool
	Declarations   Declarations

	// Evidence takes the test runs that the gate's verdict rests on, for the reports.
	Evidence []trace.Suite
}

// Turn is what the tests gates of one turn share. They run one after another.
type Turn struct {
	// Dir is the worktree, absolute and with its links resolved. Root opens paths without leaving it.
	Dir  string
	Root *os.Root
	// Change is nil in a plain folder.
	Change change.Set
	// Environ is the environment of every command, before its own variables are added.
	Environ []string
	// StateDir is envgen's folder for this worktree. What is written there is nobody's change.
	StateDir string
	// Records last as long as the phase's snapshot.
	Records Records

	began  time.Time
	suites map[string]*suite
}

// Records keeps small files with a phase. Pinned returns fs.ErrNotExist for a name that has none.
type Records interface {
	Pin(name string, data []byte) error
	Pinned(name string) ([]byte, error)
}
