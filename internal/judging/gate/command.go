package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/system/proc"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// CommandOptions are the options of a gate that runs a command of the spec's. [Config.Command] reads them.
var CommandOptions = []Option{
	{Name: "argv", Type: Argv, Required: true, Distinguishes: true, Doc: "The command and its arguments. No shell reads them."},
	{Name: "timeout", Type: Duration, Doc: "How long it may take, such as 90s or 5m."},
	{Name: "dir", Type: Folder, Revision: 2, Distinguishes: true, Doc: "The folder of the worktree to run in."},
	{Name: "env", Type: Variables, Revision: 2, Doc: "Variables to set."},
}

// Command is a program that a gate runs.
type Command struct {
	Argv []string
	// Dir is a folder of the worktree, with slashes. Empty means the top.
	Dir string
	Env map[string]string
	// Timeout is shape.DefaultCommandTimeout if it is zero.
	Timeout time.Duration
}

// Command returns the command of a gate that has the [CommandOptions].
func (c Config) Command() Command {
	return Command{Argv: c.Texts("argv"), Dir: c.Text("dir"), Env: c.Variables("env"), Timeout: c.Gate.Timeout}
}

// SuiteCommand returns the command of a test suite, as the spec has it.
func SuiteCommand(suite shape.Suite) Command {
	return Command{Argv: suite.Argv, Dir: suite.Dir, Env: suite.Env, Timeout: suite.Timeout}
}

func (c Command) limit() time.Duration { return cmp.Or(c.Timeout, shape.DefaultCommandTimeout) }

// String quotes the arguments whose ends would otherwise be unclear.
func (c Command) String() string {
	words := slices.Clone(c.Argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// Describe names the command and its folder, for Definition.Describe.
func (c Command) Describe(code func(string) string) string {
	if c.Dir == "" {
		return code(c.String())
	}
	return code(c.String()) + ", run in " + code(c.Dir) + ","
}

// Prepare returns the command ready to run in the tree at root, with its variables added to environ.
// The error wraps [ErrCannotRun] if the program is missing from a place that the agent's work does
// not reach. A program or a folder that is missing in the worktree is the agent's to provide.
func (c Command) Prepare(root string, environ []string) (*exec.Cmd, error) {
	cmd := &exec.Cmd{Args: c.Argv, Dir: filepath.Join(root, c.Dir), Env: slices.Clone(environ)}
	cmd.Env = append(cmd.Env, "PWD="+cmd.Dir)
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		cmd.Env = append(cmd.Env, name+"="+c.Env[name])
	}
	var err error
	if cmd.Path, err = findProgram(c.Argv[0], root, cmd); err != nil {
		return nil, err
	}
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
		if _, inside := relativeTo(root, absolute(name)); err != nil && !inside {
			return "", fmt.Errorf("%w: %w", ErrCannotRun, err)
		}
		return found, err
	}
	// A sealed environment may have no PATH, and its program must be found all the same.
	folders := os.Getenv("PATH")
	for _, pair := range cmd.Env {
		if key, value, _ := strings.Cut(pair, "="); key == "PATH" {
			folders = value
		}
	}
	for _, folder := range filepath.SplitList(folders) {
		if found, err := exec.LookPath(filepath.Join(absolute(folder), name)); err == nil && folder != "" {
			return found, nil
		}
	}
	return "", fmt.Errorf("%w: the program %s is not on PATH", ErrCannotRun, name)
}

// Run runs a command that Prepare returned, and ends all that it started. The note says how it
// ended and when, as in "exit 1 in 2s".
func (c Command) Run(ctx context.Context, cmd *exec.Cmd) (ok bool, note string) {
	limited, cancel := context.WithTimeout(ctx, c.limit())
	defer cancel()
	start := time.Now()
	err := proc.Run(limited, cmd)
	took := time.Since(start).Round(time.Millisecond)

	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return true, fmt.Sprintf("exit 0 in %s", took)
	case ctx.Err() != nil:
		return false, fmt.Sprintf("interrupted after %s", took)
	case errors.Is(err, context.DeadlineExceeded):
		return false, fmt.Sprintf("timed out after %s", c.limit())
	case ran && exit.Exited():
		return false, fmt.Sprintf("exit %d in %s", exit.ExitCode(), took)
	case ran:
		return false, fmt.Sprintf("%s after %s", exit, took)
	}
	return false, "could not run: " + err.Error()
}
