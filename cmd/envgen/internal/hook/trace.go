package hook

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/runtime/trace"
)

// These files are in a worktree's state folder.
const (
	defaultTrace = "trace.jsonl"
	// tracePointer holds the path of the trace that the hook last wrote to.
	tracePointer = "hook-trace"
)

// FindTrace returns the trace that the hook writes for the checkout that holds dir.
func FindTrace(dir string) (string, error) {
	at, err := checkoutOf(dir)
	if err != nil {
		return "", err
	}
	stateDir, err := gates.StateDir(at.top)
	if err != nil {
		return "", err
	}
	named, _ := os.ReadFile(filepath.Join(stateDir, tracePointer))
	name := cmp.Or(string(named), filepath.Join(stateDir, defaultTrace))
	if !exists(name) {
		return "", fmt.Errorf("the hook has written no trace for %s (there is no %s); name a trace, or install the hook with envgen setup", at.top, name)
	}
	return name, nil
}

// openTrace opens a trace, and makes it the one that FindTrace returns for the checkout at top.
func openTrace(name, top string) (*trace.Writer, error) {
	writer, err := trace.Open(name)
	if err != nil {
		return nil, err
	}
	stateDir, err := gates.StateDir(top)
	if err != nil {
		return nil, err
	}
	pointer := filepath.Join(stateDir, tracePointer)
	switch named, _ := os.ReadFile(pointer); {
	case name == cmp.Or(string(named), filepath.Join(stateDir, defaultTrace)):
		return writer, nil
	case name == filepath.Join(stateDir, defaultTrace): // It needs no pointer, so the checkout can be moved.
		return writer, os.Remove(pointer)
	}
	return writer, atomicfile.Write(pointer, []byte(name), 0o600)
}
