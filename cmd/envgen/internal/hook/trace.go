package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/gates"
)

// These files are in a worktree's state folder.
const (
	defaultTrace = "trace.jsonl"
	// tracePointer holds the path of the trace in which the hook last began a phase.
	tracePointer = "hook-trace"
)

// FindTrace returns the trace that the hook writes for the checkout that holds dir.
func FindTrace(dir string) (string, error) {
	top, err := topOf(dir)
	if err != nil {
		return "", err
	}
	stateDir, err := gates.StateDir(top)
	if err != nil {
		return "", err
	}
	named, _ := os.ReadFile(filepath.Join(stateDir, tracePointer))
	name := cmp.Or(string(named), filepath.Join(stateDir, defaultTrace))
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the hook has written no trace for %s (there is no %s); name a trace, or install the hook with envgen setup", top, name)
	}
	return name, nil
}
