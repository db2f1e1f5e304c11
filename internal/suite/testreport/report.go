// Package testreport reads what test runners report into one model. It knows go test -json, JUnit
// XML, TAP, and what cargo test and Python's unittest print. It finds them among other output, and
// reads them as a stream in bounded memory.
package testreport

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The limits of one report. A name or a message that is longer is cut short; the others are errors.
const (
	MaxTests = 500_000
	// maxNames bounds the names of all tests together.
	maxNames = 64 << 20
	maxName  = 1000
	// maxDepth is how deeply tests may be nested.
	maxDepth   = 100
	maxMessage = 3000
	// Once maxMessages bytes are kept, further failures are recorded without a message.
	maxMessages = 8 << 20
)

// The errors that Read wraps.
var (
	ErrNoReport = errors.New("there is no go test -json, JUnit XML, TAP, cargo test or unittest -v in it")
	ErrCutOff   = errors.New("it is cut off")
	ErrTooLarge = errors.New("it is too large")
)

// Outcome is how a test ended.
type Outcome string

// The outcomes. An expected failure (xfail, todo) is Skipped, because it shows nothing about the code.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// Style says by which conventions a test is named.
type Style string

// The styles whose names need more than the general rules.
const (
	Go     Style = "go"
	Pytest Style = "pytest"
	// Unittest is also Django's, and Rust is that of cargo test and nextest.
	Unittest Style = "unittest"
	Rust     Style = "rust"
)

// Test is one entry of a report.
type Test struct {
	// Name is the name as the runner prints it.
	Name string `json:"name"`
	// Scope is the package, module or class. Together with Path it identifies the test, though some
	// runners repeat an identity.
	Scope string `json:"scope,omitempty"`
	// Path has the names of the enclosing groups and tests, and then the test's own.
	Path []string `json:"path"`
	// File is empty if the runner does not tell it.
	File    string  `json:"file,omitempty"`
	Style   Style   `json:"style,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Message is what a test said as it failed.
	Message string `json:"message,omitempty"`
	// Flaky marks a test that passed after it had failed.
	Flaky bool `json:"flaky,omitempty"`
	// Whole marks an entry that stands for a whole file or package. If it failed, it could not be
	// built or loaded, or crashed outside any test. If it is skipped, it ran none of its tests.
	Whole bool `json:"whole,omitempty"`
	// Exited marks a Whole entry whose process ended with success before it ran a test.
	Exited bool `json:"exited,omitempty"`
	// Group marks an entry that only holds tests, such as a describe block.
	Group bool `json:"group,omitempty"`
}

// Broken reports whether the entry is a file or package that failed as a whole.
func (t Test) Broken() bool { return t.Whole && t.Outcome == Failed }

// Panicked reports whether the test is one of Go's that panicked, which ends its package's run.
func (t Test) Panicked() bool {
	return t.Style == Go && t.Outcome == Failed && strings.Contains("\n"+t.Message, "\npanic: ")
}

// ID is the same for a test in every run, unless its name is random.
func (t Test) ID() string { return t.idOf(len(t.Path)) }

// Below reports whether one of the IDs is that of a test or group around this one. The next one up need
// not exist, because a slash in the name of a Go subtest looks like one more level.
func (t Test) Below(ids map[string]bool) bool {
	for depth := 1; depth < len(t.Path); depth++ {
		if ids[t.idOf(depth)] {
			return true
		}
	}
	return false
}

func (t Test) idOf(depth int) string { return t.Scope + "\x00" + strings.Join(t.Path[:depth], "\x00") }

// Report is the tests of one run. Its zero value is empty, and Read adds to it.
type Report struct {
	Tests []Test `json:"tests"`
	// StatedPasses is the number of passes in the runner's own summary, or 0. Node's also counts files
	// that have no tests, and parent tests that its JUnit XML has no cases for. pytest's leaves out
	// unexpected passes, and has the tests with a skipped subtest.
	StatedPasses int `json:"stated_passes,omitempty"`

	names, messages int
}

func (r *Report) add(test Test) error {
	test.Name = cut(test.Name, maxName)
	test.Scope = cut(test.Scope, maxName)
	test.File = cut(test.File, maxName)
	r.names += len(test.Name) + len(test.Scope) + len(test.File)
	test.Path = slices.Clone(test.Path)
	for i, name := range test.Path {
		test.Path[i] = cut(name, maxName)
		r.names += len(test.Path[i]) + stringHeader
	}
	if len(r.Tests) == MaxTests || r.names > maxNames {
		return fmt.Errorf("%w: the limit is %d tests, with %d MiB of names", ErrTooLarge, MaxTests, maxNames>>20)
	}
	test.Message = r.keep(test.Message)
	r.Tests = append(r.Tests, test)
	return nil
}

func (r *Report) addAll(tests []Test) error {
	for _, test := range tests {
		if err := r.add(test); err != nil {
			return err
		}
	}
	return nil
}

// stringHeader is what an element of a Path takes in memory besides its text.
const stringHeader = 16

// keep returns the message as it is stored.
func (r *Report) keep(message string) string {
	if r.messages > maxMessages {
		return ""
	}
	message = Excerpt(message)
	r.messages += len(message)
	return message
}

// Counts are the numbers of a run.
type Counts struct {
	Passed, Failed, Skipped int
	// TopLevel is Passed without the subtests.
	TopLevel int
}

func (c Counts) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped", c.Passed, c.Failed, c.Skipped)
}

// Counts counts the cases. A group counts only if it failed by itself.
func (r *Report) Counts() Counts {
	tests := map[string]bool{}
	for _, test := range r.Tests {
		if !test.Group {
			tests[test.ID()] = true
		}
	}
	var counts Counts
	for _, test := range r.Tests {
		switch {
		case test.Group:
		case test.Outcome == Passed:
			counts.Passed++
			if !test.Below(tests) {
				counts.TopLevel++
			}
		case test.Outcome == Failed:
			counts.Failed++
		default:
			counts.Skipped++
		}
	}
	for _, i := range r.Failures() {
		if r.Tests[i].Group {
			counts.Failed++
		}
	}
	return counts
}

// Failures returns the indexes of the failed tests, without those that failed because a subtest did.
func (r *Report) Failures() []int {
	explained := map[string]bool{}
	for _, test := range r.Tests {
		for depth := 1; test.Outcome == Failed && depth < len(test.Path); depth++ {
			explained[test.idOf(depth)] = true
		}
	}
	var failures []int
	for i, test := range r.Tests {
		if test.Outcome == Failed && !explained[test.ID()] {
			failures = append(failures, i)
		}
	}
	return failures
}
