package testreport

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	tapPoint     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(not )?ok(?: +(\d+))?( +-)?(?: +(.*))?$`) })
	tapPlan      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^1\.\.(\d{1,9}) *(#.*)?$`) })
	tapDirective = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(^|\s)#\s*(skip\S*|todo)(\s.*)?$`) })
)

// tapReader reads TAP, in which a subtest is indented and comes before its parent. Other programs
// print "ok" too, so the tests count only once a version line or a plan shows that they are TAP.
type tapReader struct {
	report *Report
	// seen says that there was TAP, and inBlock that the lines belong to a test's YAML block.
	seen, inBlock bool
	tapStream
}

// tapStream is the output of one program.
type tapStream struct {
	pending Report
	// indents has the indentation of each pending test's line, or of its outermost known parent's.
	indents             []int
	versioned, numbered bool
	hasPlan, bailedOut  bool
	planned, points     int
	// numbers has those of the points that are not indented, and loose the indexes of the pending tests
	// that have none and passed. Those may be a test's own output.
	numbers, loose []int
	// planIsLate says that the plan came after some points, which were all loose.
	planIsLate bool
	// title is the last comment of a stream that may be tape's, and untitled says that it is not.
	title    string
	untitled bool
	// inMessage says that indented text explains the last test's failure, as Mocha's does.
	inMessage bool
	// afterPoint says that the line before was a test's. Its details are gathered in details.
	afterPoint, inStack bool
	blockIndent         int
	details, comments   excerpt
}

// startsTAP reports whether a line of TAP, outside a YAML block, can begin with the character.
func startsTAP(c byte) bool {
	return c == 'o' || c == 'n' || c == '1' || c == '#' || c == '-' || c == 'T' || c == 'B' || c == 'b'
}

func (t *tapReader) read(raw []byte) error {
	trimmed := bytes.TrimLeft(raw, " ")
	indent := len(raw) - len(trimmed)
	line := string(bytes.TrimRight(trimmed, " \t\r\n"))
	if t.inBlock && (indent >= t.blockIndent || line == "") {
		t.blockLine(line, indent-t.blockIndent)
		return nil
	}
	afterPoint := t.afterPoint
	t.inBlock = false
	t.afterPoint = false
	t.inMessage = t.inMessage && (indent > 0 || line == "")
	switch {
	case line == "---" && afterPoint:
		t.inBlock = true
		t.blockIndent = indent
		t.inStack = false
		t.inMessage = false
	case strings.HasPrefix(line, "# Subtest"):
		t.untitled = true
		t.inMessage = false
	case t.inMessage && !strings.HasPrefix(line, "#") && !isStructure(line):
		t.details.add(line + "\n")
	case strings.HasPrefix(line, "# pass ") && t.seen && t.points == 0:
		count, _ := strconv.ParseUint(strings.TrimSpace(line[len("# pass "):]), 10, 24) // Any other comment states nothing.
		t.report.StatedPasses += int(count)
	case strings.HasPrefix(line, "#"):
		t.comment(strings.TrimPrefix(line[1:], " "))
	case strings.HasPrefix(line, "TAP version ") && indent == 0:
		err := t.finish(true)
		t.versioned = true
		return err
	case isBailOut(line):
		t.bailedOut = true
		return t.add(Test{Name: "Bail out!", Path: []string{""}, Whole: true, Outcome: Failed, Message: line}, 0)
	case strings.HasPrefix(line, "1.."):
		return t.plan(line, indent)
	case strings.HasPrefix(line, "ok") || strings.HasPrefix(line, "not ok"):
		return t.point(line, indent)
	}
	return nil
}

func isBailOut(line string) bool {
	const words = "Bail out!"
	return strings.EqualFold(line[:min(len(line), len(words))], words)
}

// isStructure reports whether an indented line is a subtest's, and no part of a message.
func isStructure(line string) bool {
	return line != "ok" && tapPoint().MatchString(line) || tapPlan().MatchString(line) || isBailOut(line)
}

// comment takes a line that begins with #. tape has a version line, then each test's name as a
// comment, assertions without a dash, and the plan last.
func (t *tapReader) comment(text string) {
	if t.versioned && !t.untitled && !t.hasPlan {
		t.title = cut(text, maxName)
	}
	t.comments.add(text + "\n")
}

func (t *tapReader) plan(line string, indent int) error {
	match := tapPlan().FindStringSubmatch(line)
	if match == nil || indent > 0 {
		return nil
	}
	if t.hasPlan {
		if err := t.finish(true); err != nil {
			return err
		}
	}
	t.planned, _ = strconv.Atoi(match[1]) // The pattern allows only a small number.
	t.hasPlan = true
	t.untitled = true
	t.planIsLate = t.points > 0
	if t.points > len(t.loose) { // A plan after the tests ends them.
		return t.finish(false)
	}
	return nil
}

func (t *tapReader) point(line string, indent int) error {
	match := tapPoint().FindStringSubmatch(line)
	// Plain go test prints "ok", a tab and the package.
	if match == nil || match[2] == "" && strings.Contains(line, "\t") {
		return nil
	}
	number := match[2]
	if line == "ok" && indent > 0 && t.numbered {
		return nil
	}
	if number == "" && t.planIsLate && t.points == t.planned {
		if err := t.finish(false); err != nil {
			return err
		}
	}
	name, outcome := readDescription(match[4], match[1] != "")
	isLoose := number == "" && outcome == Passed
	if indent == 0 {
		t.count(number, name, isLoose)
	}
	t.numbered = t.numbered || number != ""
	hasDash := match[3] != ""
	t.untitled = t.untitled || hasDash || !isLoose && t.title == ""
	if t.untitled {
		t.title = ""
	}
	test := Test{Outcome: outcome}
	namePoint(&test, cut(cmp.Or(name, "test "+cmp.Or(number, strconv.Itoa(t.points))), maxName), t.title)
	t.inMessage = outcome == Failed && indent == 0
	return t.add(test, indent)
}

// readDescription takes the directive off what follows a point's number.
func readDescription(text string, failed bool) (name string, outcome Outcome) {
	outcome = Passed
	if failed {
		outcome = Failed
	}
	if at := tapDirective().FindStringIndex(text); at != nil {
		outcome = Skipped
		text = text[:at[0]]
	}
	text, _, _ = strings.Cut(text, " # time=")
	text = strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(text)
	return strings.TrimSpace(strings.TrimSuffix(text, " {")), outcome
}

// count notes a point that the plan counts.
func (t *tapReader) count(number, name string, isLoose bool) {
	t.points++
	if isLoose {
		t.loose = append(t.loose, len(t.pending.Tests))
	}
	// Node numbers a file among the files, and a test among the tests.
	if number != "" && !isScript(name) {
		value, _ := strconv.Atoi(number) // A number that is too large is out of any plan.
		t.numbers = append(t.numbers, value)
	}
}

func (t *tapReader) add(test Test, indent int) error {
	before := t.comments.String()
	t.endDetails()
	children := 0
	for i := len(t.indents) - 1; i >= 0 && t.indents[i] > indent; i-- {
		child := &t.pending.Tests[i]
		child.Path = slices.Insert(child.Path, 0, test.Name)
		child.Name = cut(test.Name+" > "+child.Name, maxName)
		t.indents[i] = indent
		children++
		t.pending.names += 2*len(test.Name) + stringHeader
		if len(child.Path) > maxDepth || t.pending.names > maxNames {
			return fmt.Errorf("%w: its tests are nested over %d deep, or have over %d MiB of names",
				ErrTooLarge, maxDepth, maxNames>>20)
		}
	}
	if indent == 0 && isScript(test.Name) {
		test.File = test.Name
		test.Whole = children == 0
		test.Group = children > 0
		t.details.add(before) // Node prints why a file did not load before it reports the file.
	}
	if last := len(t.pending.Tests) - 1; test.Broken() && last >= 0 && isUncaught(t.pending.Tests[last]) {
		test.Message = t.pending.Tests[last].Name
		t.pending.Tests = t.pending.Tests[:last]
		t.indents = t.indents[:last]
	}
	if err := t.pending.add(test); err != nil {
		return err
	}
	t.indents = append(t.indents, indent)
	t.afterPoint = true
	return nil
}

// blockLine takes what explains a failure from a YAML block, and what Node tells there about the test.
func (t *tapReader) blockLine(line string, indent int) {
	test := &t.pending.Tests[len(t.pending.Tests)-1]
	if indent == 0 && line != "" {
		key, value, _ := strings.Cut(line, ": ")
		t.inStack = key == "stack"
		switch {
		case line == "...":
			t.inBlock = false
			return
		case key == "type":
			test.Group = test.Group || strings.Contains(value, "suite")
			return
		case key == "duration_ms" || key == "failureType":
			return
		}
	}
	if !t.inStack {
		t.details.add(strings.Repeat(" ", max(indent, 0)) + line + "\n")
	}
}

// endDetails gives the last test its message: its YAML block, or else the comments after it.
func (t *tapReader) endDetails() {
	if last := len(t.pending.Tests) - 1; last >= 0 && t.pending.Tests[last].Outcome == Failed {
		test := &t.pending.Tests[last]
		test.Message = cmp.Or(test.Message, t.pending.keep(withoutFrames(cmp.Or(t.details.String(), t.comments.String()))))
	}
	t.details = excerpt{}
	t.comments = excerpt{}
}

// finish ends a stream. With lenient, lines that only resemble TAP are taken for other output.
func (t *tapReader) finish(lenient bool) error {
	t.endDetails()
	stream := t.tapStream
	t.tapStream = tapStream{}
	t.inBlock = false
	switch {
	case stream.versioned, stream.hasPlan && stream.points > 0:
	case lenient || t.seen || !stream.hasPlan && !stream.numbered && !stream.bailedOut:
		return nil
	}
	t.seen = true
	stream.dropOutput()
	return cmp.Or(t.report.addAll(stream.pending.Tests), stream.check())
}

// dropOutput takes out the lines that only begin with "ok", if the numbered ones fill the plan.
func (s *tapStream) dropOutput() {
	if !s.numbered || s.points-len(s.loose) < s.planned {
		return
	}
	var kept []Test
	for i, test := range s.pending.Tests {
		if _, isLoose := slices.BinarySearch(s.loose, i); !isLoose {
			kept = append(kept, test)
		}
	}
	s.pending.Tests = kept
	s.points -= len(s.loose)
}

// check holds the points against the plan.
func (s *tapStream) check() error {
	// Mocha and AVA report a failure outside any test as a point that they have not planned or numbered.
	hasFailure := slices.ContainsFunc(s.pending.Tests, func(test Test) bool { return test.Outcome == Failed })
	switch {
	case s.bailedOut:
		return nil
	case !s.hasPlan:
		return fmt.Errorf("%w: its TAP has no plan, the line that says how many tests there are", ErrCutOff)
	case s.points < s.planned, s.points > s.planned && !hasFailure:
		return fmt.Errorf("%w: its TAP plans %d tests and has %d", ErrCutOff, s.planned, s.points)
	case hasFailure:
		return nil
	}
	slices.Sort(s.numbers)
	for i, number := range s.numbers {
		if number < 1 || number > s.planned || i > 0 && number == s.numbers[i-1] {
			return fmt.Errorf("%w: its TAP plans the tests 1 to %d, and has a number %d in place of one of them",
				ErrCutOff, s.planned, number)
		}
	}
	return nil
}
