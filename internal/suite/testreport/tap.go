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
	tapPoint     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(not )?ok(?: +(\d+))?(?: +-)?(?: +(.*))?$`) })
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
	// afterPoint says that the line before was a test's. Its details are gathered in details.
	afterPoint, inStack bool
	blockIndent         int
	details, comments   excerpt
}

// startsTAP reports whether a line of TAP, outside a YAML block, can begin with the character.
func startsTAP(c byte) bool {
	return c == 'o' || c == 'n' || c == '1' || c == '#' || c == '-' || c == 'T' || c == 'B'
}

func (t *tapReader) read(raw []byte) error {
	trimmed := bytes.TrimLeft(raw, " ")
	if !t.inBlock && (len(trimmed) == 0 || !startsTAP(trimmed[0])) {
		return nil
	}
	indent, line := len(raw)-len(trimmed), string(bytes.TrimRight(trimmed, " \t\r\n"))
	if t.inBlock && (indent >= t.blockIndent || line == "") {
		t.blockLine(line, indent-t.blockIndent)
		return nil
	}
	afterPoint := t.afterPoint
	t.inBlock, t.afterPoint = false, false
	switch {
	case line == "---" && afterPoint:
		t.inBlock, t.blockIndent, t.inStack = true, indent, false
	case strings.HasPrefix(line, "# Subtest"):
	case strings.HasPrefix(line, "# pass ") && t.seen && t.points == 0:
		count, _ := strconv.ParseUint(strings.TrimSpace(line[len("# pass "):]), 10, 24) // Any other comment states nothing.
		t.report.StatedPasses += int(count)
	case strings.HasPrefix(line, "#"):
		t.comments.add(strings.TrimPrefix(line[1:], " ") + "\n")
	case strings.HasPrefix(line, "TAP version ") && indent == 0:
		err := t.finish(true)
		t.versioned = true
		return err
	case strings.HasPrefix(line, "Bail out!"):
		t.bailedOut = true
		return t.add(Test{Name: "Bail out!", Path: []string{""}, Whole: true, Outcome: Failed, Message: line}, 0)
	case strings.HasPrefix(line, "1.."):
		return t.plan(line, indent)
	case strings.HasPrefix(line, "ok") || strings.HasPrefix(line, "not ok"):
		return t.point(line, indent)
	}
	return nil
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
	if t.points > 0 { // A plan after the tests ends them.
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
	test, name := Test{Outcome: Passed}, match[3]
	if match[1] != "" {
		test.Outcome = Failed
	}
	if at := tapDirective().FindStringSubmatchIndex(name); at != nil {
		if test.Outcome == Passed || strings.EqualFold(name[at[4]:at[5]], "todo") {
			test.Outcome = Skipped
		}
		name = name[:at[0]]
	}
	name, _, _ = strings.Cut(name, " # time=")
	name = strings.TrimSuffix(strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(name), " {")
	if indent == 0 {
		t.points++
	}
	t.numbered = t.numbered || match[2] != ""
	test.Name = cut(cmp.Or(strings.TrimSpace(name), "test "+match[2]), maxName)
	test.Path = []string{test.Name}
	return t.add(test, indent)
}

func (t *tapReader) add(test Test, indent int) error {
	before := t.comments.String()
	t.endDetails()
	children := 0
	for i := len(t.indents) - 1; i >= 0 && t.indents[i] > indent; i-- {
		child := &t.pending.Tests[i]
		child.Path, child.Name = slices.Insert(child.Path, 0, test.Name), cut(test.Name+" > "+child.Name, maxName)
		t.indents[i] = indent
		children++
		if t.pending.names += 2*len(test.Name) + stringHeader; len(child.Path) > maxDepth || t.pending.names > maxNames {
			return fmt.Errorf("%w: its tests are nested over %d deep, or have over %d MiB of names", ErrTooLarge, maxDepth, maxNames>>20)
		}
	}
	if indent == 0 && isScript(test.Name) {
		test.File, test.Whole, test.Group = test.Name, children == 0, children > 0
		t.details.add(before) // Node prints why a file did not load before it reports the file.
	}
	if err := t.pending.add(test); err != nil {
		return err
	}
	t.indents, t.afterPoint = append(t.indents, indent), true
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
	t.details, t.comments = excerpt{}, excerpt{}
}

// finish ends a stream. With lenient, lines that only resemble TAP are taken for other output.
func (t *tapReader) finish(lenient bool) error {
	t.endDetails()
	stream := t.tapStream
	t.tapStream, t.inBlock = tapStream{}, false
	switch {
	case stream.versioned, stream.hasPlan && stream.points > 0:
	case lenient || t.seen || !stream.hasPlan && !stream.numbered && !stream.bailedOut:
		return nil
	}
	t.seen = true
	for _, test := range stream.pending.Tests {
		if err := t.report.add(test); err != nil {
			return err
		}
	}
	switch {
	case stream.bailedOut:
	case !stream.hasPlan:
		return fmt.Errorf("%w: its TAP has no plan, the line that says how many tests there are", ErrCutOff)
	case stream.points != stream.planned:
		return fmt.Errorf("%w: its TAP plans %d tests and has %d", ErrCutOff, stream.planned, stream.points)
	}
	return nil
}
