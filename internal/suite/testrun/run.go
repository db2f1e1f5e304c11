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
	"time"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/secret"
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

// Result is what came of one run. Its texts are masked.
type Result struct {
	// Report is never nil. With a Problem, it has the tests that were read before that. For a suite
	// with no report it has one test, which has the suite's name.
	Report *testreport.Report
	// ExitedWell says that the command exited 0, and Ended how it ended, as in "exit 1 in 2s".
	ExitedWell bool
	Ended      string
	// Problem says why the run has no whole report. It is empty if there is one.
	Problem string
	// Stopped says that the Problem is a limit of time or output, and TimedOut that it is the former.
	Stopped, TimedOut bool
	// NotFound says that the program is missing, or that a shell missed one that it was to run.
	NotFound bool
	// Output is the end of what the command printed, apart from its report.
	Output          string
	Began, Finished time.Time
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
	switch {
	case suite.Report == shape.NoReport:
	case suite.Report != "":
		files = watchReports(filepath.Join(root, suite.Dir), suite.Report)
	case usesPlaceholder(suite):
		folder, err := scratch.New()
		if err != nil {
			return nil, fmt.Errorf("%w: the temporary folder cannot be used: %w", command.ErrCannotRun, err)
		}
		defer folder.Remove()
		const name = "report.xml"
		program = fillPlaceholder(program, filepath.Join(folder.Dir, name))
		// A runner may take the path for a folder, and write a file into it for each suite.
		files = &reportFiles{dir: folder.Dir, glob: "{" + name + "," + name + "/**}", shown: placeholder}
	}

	result := &Result{Report: &testreport.Report{}, Began: time.Now()}
	defer func() { result.Finished = time.Now() }()
	cmd, err := command.Prepare(program, root, environ)
	if errors.Is(err, command.ErrCannotRun) {
		return nil, err
	} else if err != nil {
		result.Ended = "not started"
		result.Problem = "it could not start: " + strings.ReplaceAll(err.Error(), root, ".")
		result.NotFound = true
		return result, nil
	}
	result.run(ctx, suite, cmd, files)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// A report may spell a secret in a way that only shows once it has been read.
	for i := range result.Report.Tests {
		secret.From(ctx).InPlace(&result.Report.Tests[i].Message)
	}
	result.locate(root, suite.Dir)
	return result, nil
}

var errTooMuchOutput = fmt.Errorf("it printed too much output, over %d MiB, and was stopped", maxOutput>>20)

// exitNotFound is the status with which a shell says that it found no such program.
const exitNotFound = 127

func (r *Result) run(ctx context.Context, suite shape.Suite, cmd *exec.Cmd, files *reportFiles) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	limit := &outputLimit{exceeded: func() { stop(errTooMuchOutput) }}
	stdout := proc.NewTail(tailBytes)
	stderr := proc.NewTail(tailBytes)
	cmd.Stdout = io.MultiWriter(limit, stdout)
	cmd.Stderr = io.MultiWriter(limit, stderr)

	console := watchConsole(cmd)
	mask := secret.From(ctx)
	readReport := func() error { return nil }
	switch {
	case files != nil:
		readReport = func() error { return console.complete(r.Report, mask, files.readInto(r.Report, mask)) }
	case suite.Report != shape.NoReport:
		finish := readStreams(cmd, stop)
		sharesPipe := cmd.Stdout == cmd.Stderr
		readReport = func() error {
			return console.complete(r.Report, mask, describeStdout(finish(r.Report), stdout.String() == "" && !sharesPipe))
		}
	}
	outcome := command.Run(ctx, cmd, gatespec.SuiteCommand(suite).Limit())
	unread := readReport()

	r.ExitedWell = outcome.OK
	r.Ended = outcome.Note
	r.TimedOut = outcome.TimedOut
	r.Stopped = outcome.TimedOut || ctx.Err() != nil
	r.NotFound = outcome.NotStarted || cmd.ProcessState.ExitCode() == exitNotFound
	switch {
	case ctx.Err() != nil:
		r.Problem = context.Cause(ctx).Error()
	case outcome.NotStarted:
		r.Problem = r.Ended
	case r.TimedOut && errors.Is(unread, testreport.ErrCutOff):
		r.Problem = fmt.Sprintf("it %s; %v", r.Ended, unread)
	case r.TimedOut:
		r.Problem = "it " + r.Ended
	case unread != nil:
		r.Problem = fmt.Sprintf("%v (%s)", unread, r.Ended)
	}
	r.Output = strings.TrimSpace(stderr.String())
	if files != nil || len(r.Report.Tests) == 0 {
		r.Output = strings.TrimSpace(withoutEvents(stdout.String()) + "\n" + r.Output)
	}
	if suite.Report == shape.NoReport && r.Problem == "" {
		r.Report.Tests = []testreport.Test{r.asTest(suite.Name)}
	}
}

// asTest returns the one result of a suite that has no report.
func (r *Result) asTest(name string) testreport.Test {
	test := testreport.Test{Name: name, Path: []string{name}, Outcome: testreport.Passed}
	if !r.ExitedWell {
		test.Outcome = testreport.Failed
		test.Message = testreport.Excerpt(r.Output)
	}
	return test
}

func describeStdout(err error, empty bool) error {
	switch {
	case err == nil:
		return nil
	case empty && errors.Is(err, testreport.ErrNoReport):
		return errors.New("the report is missing: stdout is empty, and the suite has neither {report} nor report")
	case errors.Is(err, testreport.ErrNoReport):
		return fmt.Errorf("the report is missing from stdout: %w", err)
	}
	return fmt.Errorf("the report on stdout cannot be used: %w", err)
}

// withoutEvents drops the lines of go test -json, which tell a reader nothing.
func withoutEvents(output string) string {
	isEvent := func(line string) bool { return testreport.IsGoEvent([]byte(line)) }
	return strings.Join(slices.DeleteFunc(strings.Split(output, "\n"), isEvent), "\n")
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
