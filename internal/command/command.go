// Package command runs a command that a spec names, for a gate or a test suite. No shell reads it,
// nothing that it starts outlives it, and its output is masked before anything else sees it.
package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/system/proc"
)

// ErrCannotRun marks a gate that could not do its job, for a cause that is not the agent's.
var ErrCannotRun = errors.New("nothing verified it")

// Prepare returns a command ready to run in the tree at root, with its variables added to environ.
// The error wraps [ErrCannotRun] if the program is missing from a place that the agent's work does
// not reach. A program or a folder that is missing in the worktree is the agent's to provide.
func Prepare(c gatespec.Command, root string, environ []string) (*exec.Cmd, error) {
	cmd := &exec.Cmd{Args: c.Argv, Dir: filepath.Join(root, c.Dir), Env: slices.Clone(environ)}
	cmd.Env = append(cmd.Env, "PWD="+cmd.Dir)
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		cmd.Env = append(cmd.Env, name+"="+c.Env[name])
	}
	program, err := findProgram(c.Argv[0], root, cmd)
	if err != nil {
		return nil, err
	}
	cmd.Path = program
	if info, err := os.Stat(cmd.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s to run it in", c.Dir)
	}
	return cmd, nil
}

// findProgram searches the command's own PATH, where exec.Command would search that of this process.
func findProgram(name, root string, cmd *exec.Cmd) (string, error) {
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(cmd.Dir, path)
	}
	if filepath.Base(name) != name {
		found, err := exec.LookPath(absolute(name))
		if err != nil && !isBelow(root, absolute(name)) {
			return "", fmt.Errorf("%w: %w", ErrCannotRun, err)
		}
		return found, err
	}
	// A sealed environment may have no PATH, and its program must be found all the same.
	folders := os.Getenv("PATH")
	for _, pair := range cmd.Env {
		if value, isPath := strings.CutPrefix(pair, "PATH="); isPath {
			folders = value
		}
	}
	for _, folder := range filepath.SplitList(folders) {
		if folder == "" {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(absolute(folder), name)); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("%w: the program %s is not on PATH", ErrCannotRun, name)
}

func isBelow(root, name string) bool {
	path, err := filepath.Rel(root, name)
	return err == nil && filepath.IsLocal(path)
}

// Outcome says how a command ended.
type Outcome struct {
	// OK says that it exited with 0.
	OK         bool
	TimedOut   bool
	NotStarted bool
	// Note puts it into words, as in "exit 1 in 2s".
	Note string
}

// Run runs a command that Prepare returned, for at most limit, and ends all that it started. What
// reaches cmd.Stdout and cmd.Stderr has passed the mask of the context.
func Run(ctx context.Context, cmd *exec.Cmd, limit time.Duration) Outcome {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	flush := maskOutput(cmd, secret.From(ctx))
	start := time.Now()
	err := proc.Run(limited, cmd)
	took := time.Since(start).Round(time.Millisecond)
	flush()

	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return Outcome{OK: true, Note: fmt.Sprintf("exit 0 in %s", took)}
	case ctx.Err() != nil:
		return Outcome{Note: fmt.Sprintf("interrupted after %s", took)}
	case errors.Is(err, context.DeadlineExceeded):
		return Outcome{TimedOut: true, Note: fmt.Sprintf("timed out after %s", limit)}
	case ran && exit.Exited():
		return Outcome{Note: fmt.Sprintf("exit %d in %s", exit.ExitCode(), took)}
	case ran:
		return Outcome{Note: fmt.Sprintf("%s after %s", exit, took)}
	}
	return Outcome{NotStarted: true, Note: "could not run: " + err.Error()}
}

// maskOutput puts the mask in front of a command's writers. It returns the function that passes on
// their last, unfinished lines.
func maskOutput(cmd *exec.Cmd, mask *secret.Mask) (flush func()) {
	stdout := mask.Writer(cmd.Stdout)
	stderr := mask.Writer(cmd.Stderr)
	// Streams that share a writer share a pipe, which keeps their lines in order.
	if cmd.Stdout == cmd.Stderr {
		stderr = stdout
	}
	if cmd.Stdout != nil {
		cmd.Stdout = stdout
	}
	if cmd.Stderr != nil {
		cmd.Stderr = stderr
	}
	return func() {
		// A writer that refuses more has had all that its owner wants.
		_ = stdout.Flush()
		_ = stderr.Flush()
	}
}
