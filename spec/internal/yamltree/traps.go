package yamltree

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const flowHint = "put quotes around the value, or write the mapping without {}, one key a line"

var (
	// lineSyntax splits a line into what leads up to its value, and the value.
	lineSyntax = regexp.MustCompile(`^( *(?:- +)*(?:"[^"]*"|'[^']*'|[^\s"'\[{#][^#]*?):[ \t]+| *(?:- +)+)(\S.*?)\s*$`)
	// oddColonSyntax finds a key that ends in a full-width colon, or in a colon and an unusual space.
	oddColonSyntax = regexp.MustCompile(`^( *[\pL\pN_.?-]+)(\x{ff1a}|:[^\P{Zs} ])`)
	goListSyntax   = regexp.MustCompile(`^((?:\[\])+)([\w.]+)`)
)

// explain turns the parser's error into a fault. If the mistake lies within one line's value, it
// also returns that line with the value taken out.
func (d *Document) explain(err *yaml.LoadError) (fault Fault, mended string) {
	at := Point{err.Mark.Line, max(err.Mark.Column, 1)}
	context := Point{err.ContextMark.Line, max(err.ContextMark.Column, 1)}
	if at.Line == 0 {
		at = d.pointAt(min(err.Mark.Index, len(d.text)))
	}
	fault = Fault{Point: at, Code: "syntax", Message: "this is not YAML: " + err.Message}
	line := d.Line(at.Line)
	indentation := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	inFlow := strings.Contains(err.ContextMsg, "flow")
	stray := cmp.Or(d.strayText(at.Line), d.strayText(at.Line-1), d.strayText(context.Line))
	switch {
	case strings.Contains(err.Message, "max depth"):
		fault.Code = "limit"
		fault.Message = fmt.Sprintf("the spec nests deeper than %d levels", MaxDepth)
	case err.Stage == yaml.ReaderStage:
		fault.Code = "encoding"
		fault.Hint = `remove the character, or write it as an escape such as \u0001 inside "double quotes"`
	case strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(d.Line(at.Line-1), "<<<<<<<"):
		if !strings.HasPrefix(line, "<") {
			fault.Point = Point{at.Line - 1, 1}
		}
		fault.Message = "the file has a merge conflict"
		fault.Hint = "resolve it and remove the markers"
	case strings.HasPrefix(line, "```"):
		fault.Message = "this is a Markdown fence"
		fault.Hint = "keep only what is between the fences"
	case stray != nil:
		fault = *stray
	case strings.Contains(indentation, "\t") && !inFlow:
		fault.Column = strings.IndexByte(line, '\t') + 1
		fault.Code = "yaml_trap"
		fault.Message = "this line is indented with a tab, which YAML does not allow"
		fault.Hint = "indent with spaces"
	case strings.Contains(err.ContextMsg, "simple key"):
		fault.Point = context
		fault.Message = "this line is not a key with its value"
		fault.Hint = "write key: value, with a space after the colon"
	case strings.Contains(err.ContextMsg, "quoted scalar") && !strings.Contains(err.Message, "escape") &&
		!strings.Contains(err.Message, "hex"):
		fault.Point = context
		fault.Message = "this quote is never closed"
		fault.Hint = "close it"
	case inFlow && context.Line != at.Line && context.Line > 0:
		if strings.HasPrefix(line[byteIndex(line, at.Column):], "[") {
			fault.Code = "yaml_trap"
			fault.Message = "inside {} and [], YAML takes brackets for its own"
			fault.Hint = flowHint
		} else {
			fault.Point = context
			fault.Message = "this bracket is not closed, or a comma is missing inside it"
			fault.Hint = fmt.Sprintf("the parser gave up at line %d", at.Line)
		}
	default:
		parts := lineSyntax.FindStringSubmatch(line)
		if parts == nil || at.Column <= utf8.RuneCountInString(parts[1]) {
			fault.Hint = "check the indentation of this line and the one above: keys of one mapping start in one column, and a key with a value has no keys below it"
			return fault, ""
		}
		explainValue(&fault, err, parts[2], line[byteIndex(line, at.Column):])
		return fault, parts[1] + brokenTag + " x"
	}
	return fault, ""
}

// strayText finds a line that was meant as a key or a comment, and that YAML reads as plain text.
// The parser notices only at a later line.
func (d *Document) strayText(number int) *Fault {
	line := d.Line(number)
	if text := strings.TrimLeft(line, " \t"); strings.HasPrefix(text, "//") {
		return &Fault{
			Point:   Point{number, len(line) - len(text) + 1},
			Code:    "yaml_trap",
			Message: "YAML has no // comments",
			Hint:    "start a comment with #",
		}
	}
	if parts := oddColonSyntax.FindStringSubmatch(line); parts != nil {
		return &Fault{
			Point: Point{number, utf8.RuneCountInString(parts[1]) + 1}, Code: "yaml_trap",
			Message: fmt.Sprintf("a key ends in a colon and a space, but this is %+q", parts[2]),
			Hint:    "type the two again",
		}
	}
	return nil
}

// explainValue names the trap in a line's value. rest is the line from where the parser stopped.
func explainValue(fault *Fault, err *yaml.LoadError, value, rest string) {
	trap := func(message, hint string) {
		fault.Code = "yaml_trap"
		fault.Message = message
		fault.Hint = hint
	}
	quote := "put single quotes around the whole value"
	if len(value) < 100 {
		quote = "put quotes around the whole value: '" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	inFlow := strings.Contains(err.ContextMsg, "flow")
	switch goList := goListSyntax.FindStringSubmatch(value); {
	case goList != nil:
		fault.Column -= min(len(goList[1]), 2)
		trap("a list's brackets come after its type", "write "+goList[2]+goList[1])
	case strings.Contains(err.Message, "unknown anchor") || strings.Contains(err.ContextMsg, "alias"):
		trap("YAML reads a value that starts with * as an alias, and there is no such anchor",
			`put quotes around it, as in "*.go", or define the anchor above`)
	case strings.Contains(err.ContextMsg, "quoted scalar"):
		trap(`inside "double quotes", YAML reads a backslash as an escape, and this is not a valid one`,
			"use 'single quotes', which keep backslashes")
	case inFlow && value[0] == '{' && strings.HasPrefix(rest, "["):
		trap("inside {} and [], YAML takes brackets for its own", flowHint)
	case inFlow:
		fault.Hint = "inside {} and [], put quotes around a value that has any of , [ ] { } or a colon"
	case strings.HasPrefix(rest, ":"):
		trap(`YAML reads ": " as the end of a key`, quote)
	case strings.ContainsRune("[{\"'`@%|>&!,-?", rune(value[0])):
		trap(fmt.Sprintf("YAML gives %c at the start of a value a meaning of its own", value[0]), quote)
	default:
		fault.Hint = quote
	}
}
