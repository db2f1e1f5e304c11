package testreport

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// junitReader reads one document. It counts cases, because the totals in a suite's attributes are
// missing or wrong for several runners.
type junitReader struct {
	report  *Report
	scanner xmlScanner
	// title is the name of the testsuites element.
	title string
	// suites are the open testsuite elements.
	suites []tag
	// pytestCases finds a test that pytest lists twice.
	pytestCases map[string]int
	// attempt is the place of the last case, if it may be a failed attempt that Bun tries again.
	attempt string
	// statedFailures comes from the comments in which Node sums up.
	statedFailures int
	sawFailure     bool
}

func readJUnit(report *Report, in *bufio.Reader) error {
	j := junitReader{report: report, scanner: xmlScanner{in}, pytestCases: map[string]int{}}
	err := j.document()
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%w before the end of its XML", ErrCutOff)
	}
	if err == nil && j.statedFailures > 0 && !j.sawFailure {
		// Node writes a test that has subtests as a suite, and leaves out that it failed by itself.
		return report.add(Test{Name: "a test with subtests", Path: []string{""}, Whole: true, Outcome: Failed,
			Message: "The report's summary counts a failure that no case has. Node's TAP reporter names such a test."})
	}
	return err
}

func (j *junitReader) document() error {
	for depth := 0; ; {
		t, err := j.scanner.next(nil)
		switch {
		case err != nil:
		case t.name == "testsuites" || t.name == "testsuite":
			if t.opens {
				depth++
			}
			if t.closes {
				depth--
			}
			if depth <= 0 {
				return nil
			}
			err = j.nest(t, depth)
		case t.name == "testcase" && t.opens:
			err = j.testcase(t)
		case (t.name == "failure" || t.name == "error") && t.opens:
			err = j.suiteFailure(t)
		case len(j.suites) == 0:
			j.summary(t.comment)
		}
		if err != nil {
			return err
		}
	}
}

func (j *junitReader) nest(t tag, depth int) error {
	switch {
	case depth > maxDepth:
		return fmt.Errorf("%w: its suites are nested over %d deep", ErrTooLarge, maxDepth)
	case t.name == "testsuites" && t.opens:
		j.title = t.attributes["name"]
	case t.name != "testsuite" || t.opens == t.closes:
	case t.opens:
		j.suites = append(j.suites, t)
	case len(j.suites) > 0:
		j.suites = j.suites[:len(j.suites)-1]
		clear(j.pytestCases)
	}
	return nil
}

func (j *junitReader) summary(comment string) {
	word, number, _ := strings.Cut(comment, " ")
	count, err := strconv.ParseUint(number, 10, 24)
	switch {
	case err != nil:
	case word == "pass":
		j.report.StatedPasses += int(count)
	case word == "fail" || word == "cancelled":
		j.statedFailures += int(count)
	}
}

func (j *junitReader) suiteFailure(start tag) error {
	message, err := j.message(start)
	if err != nil {
		return err
	}
	name := "the suite"
	if len(j.suites) > 0 {
		name = cmp.Or(j.suites[len(j.suites)-1].attributes["name"], name)
	}
	j.sawFailure = true
	return j.report.add(Test{Name: name, Scope: name, Path: []string{""}, Whole: true, Outcome: Failed, Message: message})
}

// message reads an element to its end, and returns its message and its text.
func (j *junitReader) message(start tag) (string, error) {
	var body excerpt
	for closed := start.closes; !closed; {
		t, err := j.scanner.next(&body)
		if err != nil {
			return "", err
		}
		if t.name == "testcase" {
			return "", fmt.Errorf("%w: a %s element has no end", ErrCutOff, start.name)
		}
		closed = t.closes && t.name == start.name
	}
	summary := strings.TrimSpace(start.attributes["message"])
	text := strings.TrimSpace(withoutFrames(body.String()))
	cause, _, _ := strings.Cut(summary, "\n")
	switch opening, _, _ := strings.Cut(text, "\n"); {
	case text != "" && strings.Contains(opening, cause):
		return text, nil
	case strings.Contains(text, cause):
		// pytest gives the cause last, after the test's source. A view with little room shows only the start.
		summary = cause
	}
	return strings.TrimSpace(summary + "\n" + text), nil
}

func (j *junitReader) testcase(start tag) error {
	producer := producerOf(j.title, j.suites)
	test := nameCase(producer, start.attributes, j.suites)
	test.Outcome = Passed
	switch start.attributes["status"] {
	case "skipped", "disabled", "notrun":
		test.Outcome = Skipped
	case "failed", "fail":
		test.Outcome = Failed
	}
	todo := false
	for closed := start.closes; !closed; {
		t, err := j.scanner.next(nil)
		if err != nil {
			return err
		}
		closed = t.closes && t.name == "testcase"
		if !t.opens {
			continue
		}
		switch t.name {
		case "testcase":
			return fmt.Errorf("%w: a testcase element has no end", ErrCutOff)
		case "skipped":
			todo = todo || t.attributes["type"] == "todo"
			if test.Outcome != Failed {
				test.Outcome = Skipped
			}
		case "failure", "error", "flakyFailure", "flakyError", "rerun":
			message, err := j.message(t)
			if err != nil {
				return err
			}
			// PHPUnit 9 writes a test that asserts nothing as an error, and does not fail for it.
			if strings.HasSuffix(t.attributes["type"], "RiskyTestError") {
				continue
			}
			test.Message = cmp.Or(test.Message, message)
			if t.name == "failure" || t.name == "error" {
				test.Outcome = Failed
			} else {
				test.Flaky = true
			}
		}
	}
	if todo { // Node marks a failing todo as both skipped and failed, and does not count it as a failure.
		test.Outcome = Skipped
		test.Message = ""
	}
	test.Flaky = test.Flaky && test.Outcome == Passed
	j.sawFailure = j.sawFailure || test.Outcome == Failed
	// pytest.exit can end a run with the status 0. The test that it cut short is written without a name.
	if _, named := start.attributes["name"]; !named && test.Outcome == Passed {
		return fmt.Errorf("%w: the runner was ended in the middle of a test, which has no name", ErrCutOff)
	}
	if producer == bun {
		return j.addAttempt(test, start.attributes)
	}
	return j.add(test)
}

// addAttempt joins the cases that Bun 1.3 writes for a test that it tries again. It counts assertions
// only for the last attempt, which tells the others from the rows of a table that share one title.
func (j *junitReader) addAttempt(test Test, attributes map[string]string) error {
	place := test.ID() + "\x00" + attributes["line"]
	if place == j.attempt {
		j.report.Tests = j.report.Tests[:len(j.report.Tests)-1]
		test.Flaky = test.Outcome == Passed
	}
	j.attempt = ""
	if test.Outcome == Failed && test.Message == "" && attributes["assertions"] == "0" {
		j.attempt = place
	}
	return j.report.add(test)
}

// add joins the cases that a runner writes for one test. jest-junit has two for a file that did not
// load. pytest has a failure and then an error in its teardown, or an empty case for each rerun.
func (j *junitReader) add(test Test) error {
	last := len(j.report.Tests) - 1
	isRepeated := last >= 0 && j.report.Tests[last].Broken() && j.report.Tests[last].Name == test.Name
	if test.Broken() && isRepeated {
		return nil
	}
	if test.Style != Pytest {
		return j.report.add(test)
	}
	index, again := j.pytestCases[test.ID()]
	if !again {
		j.pytestCases[test.ID()] = len(j.report.Tests)
		return j.report.add(test)
	}
	if earlier := &j.report.Tests[index]; earlier.Outcome != Failed {
		earlier.Outcome = test.Outcome
		earlier.Flaky = test.Outcome == Passed
		earlier.Message = j.report.keep(test.Message)
	}
	return nil
}
