package testreport

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// SpansBothStreams reports whether a command's report has to be read from stdout and stderr as one
// stream. Cargo names each test program on stderr, before that program reports on stdout.
func SpansBothStreams(argv []string) bool {
	words := strings.FieldsFunc(strings.Join(argv, " "), func(r rune) bool { return strings.ContainsRune(" \t\n;&|()", r) })
	cargo := slices.IndexFunc(words, func(word string) bool {
		return strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".exe") == "cargo"
	})
	return cargo >= 0 && slices.Contains(words[cargo:], "test")
}

var cargoLines = sync.OnceValue(func() (lines struct{ program, start, test, output, result, place *regexp.Regexp }) {
	lines.program = regexp.MustCompile(`^ +(?:Running (?:unittests )?(\S+) \(.*?([\w-]+)-[0-9a-f]{16}[.\w]*\)|(Doc-tests \S+))$`)
	lines.start = regexp.MustCompile(`^running (\d{1,9}) tests?$`)
	lines.test = regexp.MustCompile(`^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\.(?: (.*))?$`)
	lines.output = regexp.MustCompile(`^---- (.+) stdout ----$`)
	lines.result = regexp.MustCompile(`^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured`)
	lines.place = regexp.MustCompile(`(?: -)? \(line \d+\)$`)
	return lines
})

// cargoReader reads what cargo test prints. A test may print in the middle of its own line, so the
// failures are taken from the list at the end of each program, and all is held against its totals.
type cargoReader struct {
	report *Report
	seen   bool
	// program is the name that Cargo gave last.
	program string
	// run is nil between two programs.
	run *cargoRun
}

// cargoRun is the output of one test program.
type cargoRun struct {
	program string
	planned int
	pending Report
	// printed finds a pending test by its name as it was printed.
	printed map[string]int
	// concluding says that the tests have ended, and their output and the list of failures follow.
	concluding bool
	listed     []int
	// speaker is the index of the test whose output is being gathered in output, or -1.
	speaker int
	output  excerpt
}

func startsCargo(c byte) bool { return c == 'r' || c == 'R' || c == 'D' }

// isReading says that every line belongs to a test program.
func (c *cargoReader) isReading() bool { return c.run != nil && len(c.run.pending.Tests) > 0 }

func (c *cargoReader) read(line string) error {
	lines := cargoLines()
	inOutput := c.run != nil && c.run.speaker >= 0
	if match := lines.program.FindStringSubmatch(line); match != nil && !inOutput {
		c.program = cmp.Or(match[3], match[2]+" "+strings.ReplaceAll(match[1], `\`, "/"))
		return c.abandon()
	}
	if match := lines.start.FindStringSubmatch(line); match != nil && !inOutput {
		err := c.abandon()
		c.run = &cargoRun{program: c.program, printed: map[string]int{}, speaker: -1}
		c.run.planned, _ = strconv.Atoi(match[1]) // The pattern allows only a small number.
		return err
	}
	if c.run == nil {
		return nil
	}
	if match := lines.result.FindStringSubmatch(line); match != nil && !inOutput {
		return c.conclude(match[1:])
	}
	return c.run.read(line)
}

func (r *cargoRun) read(line string) error {
	lines := cargoLines()
	if line == "failures:" || line == "successes:" {
		r.endOutput()
		r.concluding = true
		r.listed = nil
		return nil
	}
	if !r.concluding {
		return r.readTest(line)
	}
	if match := lines.output.FindStringSubmatch(line); match != nil {
		if index, known := r.printed[cut(match[1], maxName)]; known {
			r.endOutput()
			r.speaker = index
			return nil
		}
	}
	index, known := r.printed[cut(strings.TrimPrefix(line, "    "), maxName)]
	switch {
	case r.speaker >= 0:
		r.output.add(line + "\n")
	case known && len(r.listed) < len(r.pending.Tests):
		r.listed = append(r.listed, index)
	}
	return nil
}

func (r *cargoRun) readTest(line string) error {
	match := cargoLines().test.FindStringSubmatch(line)
	if match == nil {
		r.output.add(line + "\n")
		return nil
	}
	// The name of a documentation test has its line, which moves with any edit above it.
	name := cargoLines().place.ReplaceAllString(match[1], "")
	test := Test{Name: name, Scope: r.program, Path: []string{name}, Style: Rust, Outcome: Passed}
	if module := strings.LastIndex(name, "::"); module >= 0 && name == match[1] {
		test.Scope += "::" + name[:module]
		test.Path = []string{name[module+len("::"):]}
	}
	switch {
	case match[2] == "ignored" || strings.HasPrefix(match[2], "ignored, "):
		test.Outcome = Skipped
	case match[2] == "FAILED":
		test.Outcome = Failed
	}
	r.printed[cut(match[1], maxName)] = len(r.pending.Tests)
	return r.pending.add(test)
}

func (r *cargoRun) endOutput() {
	if r.speaker >= 0 {
		message, _, _ := strings.Cut(r.output.String(), "\nstack backtrace:")
		r.pending.Tests[r.speaker].Message = r.pending.keep(message)
	}
	r.speaker = -1
	r.output = excerpt{}
}

// conclude ends a program at its totals, which are the numbers passed, failed, ignored and measured.
func (c *cargoReader) conclude(totals []string) error {
	run := c.run
	c.run = nil
	c.seen = true
	failed, _ := strconv.Atoi(totals[1]) // A number that is too large agrees with no count.
	ignored, _ := strconv.Atoi(totals[2])
	if failed > 0 {
		for _, index := range run.listed {
			run.pending.Tests[index].Outcome = Failed
		}
	}
	if err := c.report.addAll(run.pending.Tests); err != nil {
		return err
	}
	counts := run.pending.Counts()
	if len(run.pending.Tests) != run.planned || counts.Failed != failed || counts.Skipped != ignored {
		return fmt.Errorf("%w: cargo test ran %d tests and names %d, with %d of %d failures; run it without -q and --nocapture",
			ErrCutOff, run.planned, len(run.pending.Tests), counts.Failed, failed)
	}
	return nil
}

// abandon ends a program that gave no totals, as after an abort or a call of exit.
func (c *cargoReader) abandon() error {
	run := c.run
	c.run = nil
	if run == nil || run.program == "" && len(run.pending.Tests) == 0 {
		return nil // Other programs print "running 3 tests" too.
	}
	c.seen = true
	crash := Test{
		Name: cmp.Or(run.program, "a test program"), Scope: run.program, Path: []string{""}, Style: Rust, Whole: true,
		Outcome: Failed, Message: "The test program ended before its tests did.\n" + run.output.String(),
	}
	return c.report.addAll(append(run.pending.Tests, crash))
}

func (c *cargoReader) finish() error {
	if c.run == nil || c.run.program == "" && len(c.run.pending.Tests) == 0 {
		return nil
	}
	c.seen = true
	err := c.report.addAll(c.run.pending.Tests)
	return cmp.Or(err, fmt.Errorf("%w before the end of %s", ErrCutOff, cut(cmp.Or(c.run.program, "a test program"), maxName)))
}
