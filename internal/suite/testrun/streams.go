package testrun

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/suite/testreport"
)

// streamedReport reads a report from one of a command's streams while the command runs.
type streamedReport struct {
	*io.PipeWriter
	report testreport.Report
	read   chan error
}

func newStreamedReport(stop func(error)) *streamedReport {
	from, to := io.Pipe()
	s := &streamedReport{PipeWriter: to, read: make(chan error)}
	go func() {
		err := s.report.Read(from)
		if errors.Is(err, testreport.ErrTooLarge) {
			stop(fmt.Errorf("it was stopped for its report on stdout: %w", err))
		}
		_, _ = io.Copy(io.Discard, from) // The command must never wait for a reader that has given up.
		s.read <- err
	}()
	return s
}

func (s *streamedReport) wait() error {
	s.Close()
	return <-s.read
}

// readStreams has the command's output read for a report. Once the command has ended, the returned
// function gives that of stdout, or else that of stderr, where unittest writes.
func readStreams(cmd *exec.Cmd, stop func(error)) (finish func(into *testreport.Report) error) {
	stdout := newStreamedReport(stop)
	stderr := newStreamedReport(func(error) {})
	if testreport.SpansBothStreams(cmd.Args) {
		// One writer for both makes one pipe, which keeps the order.
		cmd.Stderr = io.MultiWriter(cmd.Stderr, stdout)
		cmd.Stdout = cmd.Stderr
	} else {
		cmd.Stdout = io.MultiWriter(cmd.Stdout, stdout)
		cmd.Stderr = io.MultiWriter(cmd.Stderr, stderr)
	}
	return func(into *testreport.Report) error {
		err := stdout.wait()
		stderrErr := stderr.wait()
		if errors.Is(err, testreport.ErrNoReport) && !errors.Is(stderrErr, testreport.ErrNoReport) {
			*into = stderr.report
			return stderrErr
		}
		*into = stdout.report
		return err
	}
}

// console adds to a report what the runner says only on stdout.
type console struct {
	testreport.Console
	began time.Time
}

func watchConsole(cmd *exec.Cmd) *console {
	c := &console{began: time.Now()}
	cmd.Stdout = io.MultiWriter(cmd.Stdout, &c.Console)
	return c
}

// complete takes why the report could not be read, and returns why it still cannot be.
func (c *console) complete(report *testreport.Report, mask *secret.Mask, unread error) error {
	if unread != nil && len(report.Tests) == 0 && filepath.IsAbs(c.Elsewhere) {
		info, err := os.Stat(c.Elsewhere)
		isFresh := err == nil && info.Mode().IsRegular() && info.ModTime().After(c.began.Add(-FileClockTick))
		if isFresh && readFile(report, mask, c.Elsewhere, min(info.Size(), maxOutput)) == nil {
			unread = nil
		}
	}
	if unread != nil {
		return unread
	}
	return c.Complete(report)
}
