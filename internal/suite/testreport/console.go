package testreport

import (
	"bytes"
	"regexp"
	"strconv"
	"sync"
)

// Console takes what a runner prints beside its report, and keeps the little that the report lacks.
// Its zero value is ready for one stream.
type Console struct {
	// line is the start of a line that has not ended.
	line []byte
	// crash is the line that says that a test process died.
	crash string
	// passes is the number in pytest's last line, if statesPasses is set.
	passes       int
	statesPasses bool
	// Elsewhere is the file to which the runner says that it wrote its report. Vitest prefers a path in
	// its settings to the one on its command line.
	Elsewhere string
}

// maxConsoleLine is how much of a line is looked at.
const maxConsoleLine = 4 << 10

// Write never fails.
func (c *Console) Write(data []byte) (int, error) {
	for rest := data; ; {
		part, after, ended := bytes.Cut(rest, []byte("\n"))
		c.line = append(c.line, part[:min(len(part), maxConsoleLine-len(c.line))]...)
		if !ended {
			return len(data), nil
		}
		if len(c.line) >= len("1 passed in 1s") {
			c.read(c.line)
		}
		c.line = c.line[:0]
		rest = after
	}
}

var consoleLines = sync.OnceValue(func() (lines struct{ crash, passes *regexp.Regexp }) {
	// With maven.test.failure.ignore, Surefire 2 only logs these, and the build succeeds.
	// Only the first line of its message has the level in front.
	lines.crash = regexp.MustCompile(`^(\[ERROR\] .*|org\.apache\.maven\.\S+ .*)?(The forked VM terminated without|` +
		`There was a timeout.* in the fork|There was an error in the forked process|Error occurred in starting fork)`)
	lines.passes = regexp.MustCompile(`^(?:=+ )?(?:\d+ \w+, )*(\d{1,9}) passed(?:, \d+ [a-z ]+)* in [\d.]+s`)
	return lines
})

func (c *Console) read(raw []byte) {
	has := func(text string) bool { return bytes.Contains(raw, []byte(text)) }
	const written = "JUNIT report written to "
	switch {
	case has(" fork") && c.crash == "":
		if line := plainLine(raw); consoleLines().crash.MatchString(line) {
			c.crash = line
		}
	case has(" passed"):
		if match := consoleLines().passes.FindStringSubmatch(plainLine(raw)); match != nil {
			c.passes, _ = strconv.Atoi(match[1]) // The pattern allows only a small number.
			c.statesPasses = true
		}
	case bytes.HasPrefix(raw, []byte(written)):
		c.Elsewhere = plainLine(raw[len(written):])
	}
}

// Complete adds to a report what only the console showed.
func (c *Console) Complete(report *Report) error {
	// pytest's report has an unexpected pass as a pass, and a test with a skipped subtest as skipped.
	if c.statesPasses && len(report.Tests) > 0 && report.Tests[0].Style == Pytest {
		report.StatedPasses = c.passes
	}
	if c.crash == "" {
		return nil
	}
	return report.add(Test{Name: "the test process", Path: []string{""}, Whole: true, Outcome: Failed, Message: c.crash})
}
