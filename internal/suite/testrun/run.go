// Package testrun runs a test suite once and reads its report, in bounded time and memory.
package testrun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/suite/testreport"
	"github.com/envgen/envgen/internal/system/proc"
	"github.com/envgen/envgen/internal/system/scratch"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

const (
	// maxOutput bounds what one run may print, and the size of its report files.
	maxOutput = 512 << 20
	tailBytes = 16 << 10

	placeholder = "{report}"
)

// Result is what came of one run.
type Result struct {
	// Report is never nil. With a Problem, it has the tests that were read before that.
	Report *testreport.Report `json:"report"`
	// ExitedWell says that the command exited 0, and Ended how it ended, as in "exit 1 in 2s".
	ExitedWell bool   `json:"exited_well"`
	Ended      string `json:"ended"`
	// Problem says why the run has no whole report. It is empty if there is one.
	Problem string `json:"problem,omitempty"`
	// Stopped says that the Problem is a limit of time or output.
	Stopped bool `json:"stopped,omitempty"`
	// Output is the end of what the command printed, apart from its report.
	Output string `json:"-"`
}

// Failure says in one line why the run is not green, or is empty.
func (r *Result) Failure() string {
	counts := r.Report.Counts()
	switch {
	case r.Problem != "":
		return r.Problem
	case counts.Failed > 0:
		return fmt.Sprintf("%s (%s)", counts, r.Ended)
	case counts.Passed == 0:
		return fmt.Sprintf("no test passed: %s (%s)", counts, r.Ended)
	case !r.ExitedWell:
		return fmt.Sprintf("%s, though no test failed", r.Ended)
	}
	return ""
}

// Once runs a suite in the tree at root, which is absolute and has its links resolved. The paths in
// the report start at root. An error wraps command.ErrCannotRun, or is the context's.
func Once(ctx context.Context, suite shape.Suite, root string, environ []string) (*Result, error) {
	program := gatespec.SuiteCommand(WithFullReports(suite, environ))
	var files *reportFiles
	if suite.Report != "" {
		files = watchReports(filepath.Join(root, suite.Dir), suite.Report)
	} else if usesPlaceholder(suite) {
		folder, err := scratch.New()
		if err != nil {
			return nil, fmt.Errorf("%w: %w", command.ErrCannotRun, err)
		}
		defer folder.Remove()
		const name = "report.xml"
		program = fillPlaceholder(program, filepath.Join(folder.Dir, name))
		// A runner may take the path for a folder, and write a file into it for each suite.
		files = &reportFiles{dir: folder.Dir, glob: "{" + name + "," + name + "/**}", shown: placeholder}
	}

	result := &Result{Report: &testreport.Report{}}
	cmd, err := command.Prepare(program, root, environ)
	if errors.Is(err, command.ErrCannotRun) {
		return nil, err
	} else if err != nil {
		result.Ended, result.Problem = "not started", "it could not start: "+strings.ReplaceAll(err.Error(), root, ".")
		return result, nil
	}
	result.run(ctx, program, cmd, files)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.locate(root, suite.Dir)
	return result, nil
}

var errTooMuchOutput = fmt.Errorf("it printed too much output, over %d MiB, and was stopped", maxOutput>>20)

func (r *Result) run(ctx context.Context, program gatespec.Command, cmd *exec.Cmd, files *reportFiles) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	limit := &outputLimit{exceeded: func() { stop(errTooMuchOutput) }}
	stdout, stderr := proc.NewTail(tailBytes), proc.NewTail(tailBytes)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(limit, stdout), io.MultiWriter(limit, stderr)

	var outcome command.Outcome
	var unread error
	if files != nil {
		outcome = command.Run(ctx, cmd, program.Limit())
		unread = files.readInto(r.Report)
	} else {
		from, to := io.Pipe()
		cmd.Stdout = io.MultiWriter(cmd.Stdout, to)
		read := make(chan error)
		go func() {
			err := r.Report.Read(from)
			if errors.Is(err, testreport.ErrTooLarge) {
				stop(fmt.Errorf("it was stopped for its report on stdout: %w", err))
			}
			_, _ = io.Copy(io.Discard, from) // The command must never wait for a reader that has given up.
			read <- err
		}()
		outcome = command.Run(ctx, cmd, program.Limit())
		to.Close()
		unread = describeStdout(<-read, stdout.String() == "")
	}

	r.ExitedWell = outcome.OK
	r.Ended = outcome.Note
	timedOut := outcome.TimedOut
	r.Stopped = timedOut || ctx.Err() != nil
	switch {
	case ctx.Err() != nil:
		r.Problem = context.Cause(ctx).Error()
	case outcome.NotStarted:
		r.Problem = r.Ended
	case timedOut && errors.Is(unread, testreport.ErrCutOff):
		r.Problem = fmt.Sprintf("it %s; %v", r.Ended, unread)
	case timedOut:
		r.Problem = "it " + r.Ended
	case unread != nil:
		r.Problem = fmt.Sprintf("%v (%s)", unread, r.Ended)
	}
	r.Output = strings.TrimSpace(stderr.String())
	if files != nil || len(r.Report.Tests) == 0 {
		r.Output = strings.TrimSpace(withoutEvents(stdout.String()) + "\n" + r.Output)
	}
}

func describeStdout(err error, empty bool) error {
	switch {
	case err == nil:
		return nil
	case empty:
		return errors.New("the report is missing: stdout is empty, and the suite has neither {report} nor report")
	case errors.Is(err, testreport.ErrNoReport):
		return fmt.Errorf("the report is missing from stdout: %w", err)
	}
	return fmt.Errorf("the report on stdout cannot be used: %w", err)
}

// withoutEvents drops the lines of go test -json, which tell a reader nothing.
func withoutEvents(output string) string {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.Contains(line, `"Action":`) })
	return strings.Join(lines, "\n")
}

// outputLimit counts the bytes of both streams.
type outputLimit struct {
	written  atomic.Int64
	exceeded func()
}

func (l *outputLimit) Write(p []byte) (int, error) {
	if l.written.Add(int64(len(p))) > maxOutput {
		l.exceeded()
		return 0, errTooMuchOutput
	}
	return len(p), nil
}

func usesPlaceholder(suite shape.Suite) bool {
	has := func(text string) bool { return strings.Contains(text, placeholder) }
	return slices.ContainsFunc(suite.Argv, has) || slices.ContainsFunc(slices.Collect(maps.Values(suite.Env)), has)
}

func fillPlaceholder(program gatespec.Command, path string) gatespec.Command {
	program.Argv = slices.Clone(program.Argv)
	for i, word := range program.Argv {
		program.Argv[i] = strings.ReplaceAll(word, placeholder, path)
	}
	for name, value := range program.Env {
		program.Env[name] = strings.ReplaceAll(value, placeholder, path)
	}
	return program
}
