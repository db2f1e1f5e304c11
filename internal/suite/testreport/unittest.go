package testreport

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var unittestLines = sync.OnceValue(func() (lines struct{ test, block, skip, doctest, late, ran, verdict *regexp.Regexp }) {
	// Python 3.11 and later repeat the method after the class.
	const test = `([\pL\pN_.\-]+) \(([^\s()]*)\)`
	lines.test = regexp.MustCompile(`^` + test + `(?:$| \.\.\.(?: |$))`)
	lines.block = regexp.MustCompile(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ` + test + `(.*)$`)
	lines.doctest = regexp.MustCompile(`^Doctest: (?:(\S+)\.)?(\S+) \.\.\.(?: |$)`)
	lines.late = regexp.MustCompile(`^\S.*? \((\S+)\.(\w+)\)(?:$| \.\.\.(?: |$))`)
	lines.skip = regexp.MustCompile(`(?:skipped ['"].*['"]|expected failure)$`)
	lines.ran = regexp.MustCompile(`^Ran (\d{1,9}) tests? in [\d.]+s$`)
	lines.verdict = regexp.MustCompile(`^(OK|FAILED|NO TESTS RAN)(?: \(.*\))?$`)
	return lines
})

// loader begins the class of a module that did not load, or that skipped itself.
const loader = "unittest.loader."

var (
	doubleRule = strings.Repeat("=", 70)
	singleRule = strings.Repeat("-", 70)
)

// unittestReader reads what python -m unittest -v and Django's test -v 2 print. A test may print in
// the middle of its own line, so the failures are taken from the blocks at the end of the run.
type unittestReader struct {
	report *Report
	seen   bool
	unittestRun
}

type unittestRun struct {
	pending Report
	// byID finds a pending test, and current is the one that is running, if there are any.
	byID    map[string]int
	current int
	// named counts the tests that began. A class that two modules import runs twice.
	named int
	// certain says that a line had the dots too, so that this is not some other program's output.
	certain bool
	// inSubtest says that an outcome on this line is only a subtest's.
	inSubtest bool
	// afterRule says that the line before was the rule that opens a block.
	afterRule, inBlock bool
	message            excerpt
	// ran is the stated number of tests, once hasRan is set.
	ran    int
	hasRan bool
}

func startsUnittest(c byte) bool { return c == 'R' || c == 'D' }

// isReading says that every line may matter.
func (u *unittestReader) isReading() bool { return len(u.pending.Tests) > 0 || u.hasRan }

func (u *unittestReader) read(line string) error {
	lines := unittestLines()
	afterRule := u.afterRule
	u.afterRule = u.isReading() && line == doubleRule
	if match := lines.ran.FindStringSubmatch(line); match != nil {
		u.ran, _ = strconv.Atoi(match[1]) // The pattern allows only a small number.
		u.hasRan = true
		return nil
	}
	if u.hasRan && line != "" {
		u.hasRan = false
		if match := lines.verdict.FindStringSubmatch(line); match != nil {
			return u.conclude(match[1] == "FAILED")
		}
	}
	if afterRule {
		if match := lines.block.FindStringSubmatch(line); match != nil {
			return u.openBlock(match[1], match[2], match[3], line)
		}
	}
	if !u.inBlock {
		return u.readProgress(line)
	}
	if line != singleRule && line != doubleRule {
		u.message.add(line + "\n")
	}
	return nil
}

// readProgress reads a line of the part in which the tests run.
func (u *unittestReader) readProgress(line string) error {
	lines := unittestLines()
	rest := strings.TrimPrefix(line, "  ")
	if method, class, ok := beginning(line); ok {
		u.inSubtest = false
		u.named++
		if err := u.turnTo(nameUnittestCase(method, class)); err != nil {
			return err
		}
	} else if len(u.pending.Tests) == 0 {
		return nil
	} else if rest != line && strings.HasPrefix(rest, u.pending.Tests[u.current].Defined()+" (") {
		u.inSubtest = true
	}
	u.certain = u.certain || strings.Contains(line, " ... ")
	test := &u.pending.Tests[u.current]
	switch {
	case !u.inSubtest && lines.skip.MatchString(line):
		test.Outcome = Skipped
	case line == "ok": // What looked like a skip was the test's own output.
		test.Outcome = Passed
	case strings.HasSuffix(line, " ... unexpected success"):
		test.Outcome = Failed
	}
	return nil
}

// beginning returns the test that a line begins.
func beginning(line string) (method, class string, ok bool) {
	if match := unittestLines().doctest.FindStringSubmatch(line); match != nil {
		return match[2], match[1], true
	}
	// What a class prints as it is set up may lack a line end, and so stand in front of its first test.
	late := unittestLines().late.FindStringSubmatch(line)
	if late != nil && strings.Contains(line, late[2]+" (") && !strings.HasPrefix(late[1], loader) {
		return late[2], late[1], true
	}
	match := unittestLines().test.FindStringSubmatch(line)
	if match == nil {
		return "", "", false
	}
	// The dots follow the test's docstring, if it has one. A test may also log a line of this form.
	isNamedAsATest := strings.HasPrefix(match[1], "test") && strings.Contains(match[2], ".")
	return match[1], match[2], isNamedAsATest || strings.Contains(line, " ...")
}

// turnTo makes a test the current one, and adds it if it is new.
func (u *unittestReader) turnTo(test Test) error {
	id := cut(test.ID(), 2*maxName)
	if index, known := u.byID[id]; known {
		u.current = index
		return nil
	}
	if u.byID == nil {
		u.byID = map[string]int{}
	}
	if err := u.pending.add(test); err != nil {
		return err
	}
	u.current = len(u.pending.Tests) - 1
	u.byID[id] = u.current
	return nil
}

// openBlock begins the account of one failure. A test has one for each subtest that failed.
func (u *unittestReader) openBlock(method, class, subtest, line string) error {
	u.closeBlock()
	u.inBlock = true
	if err := u.turnTo(nameUnittestCase(method, class)); err != nil {
		return err
	}
	u.pending.Tests[u.current].Outcome = Failed
	if subtest != "" || strings.HasPrefix(line, "UNEXPECTED") {
		u.message.add(line + "\n")
	}
	return nil
}

func (u *unittestReader) closeBlock() {
	if test := u.pending.Tests; u.inBlock && test[u.current].Message == "" {
		test[u.current].Message = u.pending.keep(causeFirst(u.message.String()))
	}
	u.message = excerpt{}
}

// causeFirst repeats the exception of a traceback at its start, since a view with little room shows only that.
func causeFirst(traceback string) string {
	lastFrame := strings.LastIndex(traceback, "\n  File \"")
	if lastFrame < 0 {
		return traceback
	}
	for line := range strings.Lines(traceback[lastFrame+1:]) {
		if !strings.HasPrefix(line, " ") {
			return line + traceback
		}
	}
	return traceback
}

func (u *unittestReader) conclude(failed bool) error {
	u.closeBlock()
	run := u.unittestRun
	u.unittestRun = unittestRun{}
	u.seen = true
	if err := u.report.addAll(run.pending.Tests); err != nil {
		return err
	}
	if run.named < run.ran {
		return fmt.Errorf("%w: unittest ran %d tests and names %d; run it with -v, or Django with -v 2",
			ErrCutOff, run.ran, run.named)
	}
	if failed && run.pending.Counts().Failed == 0 {
		return u.report.add(Test{
			Name: "the suite", Path: []string{""}, Whole: true, Outcome: Failed,
			Message: "unittest says FAILED, and names no test that failed.",
		})
	}
	return nil
}

func (u *unittestReader) finish(sawOther bool) error {
	if !u.certain || sawOther {
		return nil
	}
	name := u.pending.Tests[u.current].Name
	err := u.report.addAll(u.pending.Tests[:len(u.pending.Tests)-1])
	return cmp.Or(err, fmt.Errorf("%w before unittest's totals, at %s", ErrCutOff, name))
}

// nameUnittestCase names what unittest prints as "method (module.Class.method)".
func nameUnittestCase(method, class string) Test {
	class = strings.TrimSuffix(class, "."+method)
	var test Test
	parts := strings.SplitN(class, ".", maxDepth)
	last := len(parts) - 1
	switch {
	case strings.HasPrefix(class, loader):
		test = Test{Name: method, Scope: method, Path: []string{""}, Whole: true}
	case slices.Contains([]string{"setUpModule", "tearDownModule"}, method):
		test = Test{Name: class, Scope: class, Path: []string{""}, Whole: true}
	default:
		test.Name = strings.TrimPrefix(class+"."+method, ".")
		test.Scope = strings.Join(parts[:last], ".")
		test.Path = []string{parts[last], method}
	}
	test.Style = Unittest
	test.Outcome = Passed
	// The class may come from a module of helpers, and a doctest's is the code itself.
	module := test.Scope[strings.LastIndexByte(test.Scope, '.')+1:]
	if strings.HasPrefix(module, "test") || strings.HasSuffix(module, "_test") || strings.HasSuffix(module, "_tests") {
		test.File = strings.ReplaceAll(test.Scope, ".", "/") + ".py"
	}
	return test
}
