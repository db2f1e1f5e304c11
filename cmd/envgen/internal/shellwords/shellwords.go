// Package shellwords reads the calls in a line of POSIX shell, such as a hook's command or a
// package's test script, without running anything.
package shellwords

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxBytes bounds a line, and so the depth to which the parser recurses.
const maxBytes = 16 << 10

// Word is one word of a call.
type Word struct {
	// Text has no quotes. A variable or a substitution in it is as it was written.
	Text string
	// Start and End are the word's place in the line.
	Start, End int
}

// Call is one simple command.
type Call struct {
	// Env has the variables that are set in front of the program.
	Env map[string]string
	// Start is where the call begins in the line, with those variables.
	Start int
	// Words is never empty.
	Words []Word
}

// Calls returns a line's calls in order, but for those inside a substitution. A line that is not
// shell has none.
func Calls(line string) []Call {
	if len(line) > maxBytes {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	var calls []Call
	syntax.Walk(file, func(node syntax.Node) bool {
		expression, isCall := node.(*syntax.CallExpr)
		if isCall && len(expression.Args) > 0 {
			calls = append(calls, callOf(line, expression))
		}
		return !isCall
	})
	return calls
}

func callOf(line string, expression *syntax.CallExpr) Call {
	call := Call{Env: make(map[string]string)}
	call.Start, _ = span(line, expression)
	for _, assignment := range expression.Assigns {
		if assignment.Name != nil && assignment.Value != nil {
			call.Env[assignment.Name.Value] = unquoted(line, assignment.Value.Parts)
		}
	}
	for _, word := range expression.Args {
		start, end := span(line, word)
		call.Words = append(call.Words, Word{Text: unquoted(line, word.Parts), Start: start, End: end})
	}
	return call
}

func span(line string, node syntax.Node) (start, end int) {
	end = min(int(node.End().Offset()), len(line))
	return min(int(node.Pos().Offset()), end), end
}

func unquoted(line string, parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquoted(line, part.Parts))
		default:
			start, end := span(line, part)
			text.WriteString(line[start:end])
		}
	}
	return text.String()
}

// Texts returns the program and its arguments.
func (c Call) Texts() []string {
	texts := make([]string, len(c.Words))
	for i, word := range c.Words {
		texts[i] = word.Text
	}
	return texts
}

// Script returns the line that a call such as sh -c LINE runs.
func (c Call) Script() (line string, ok bool) {
	words := c.Texts()
	isShell := slices.Contains([]string{"sh", "bash", "dash", "zsh"}, path.Base(words[0]))
	if isShell && len(words) >= 3 && strings.HasPrefix(words[1], "-") && strings.HasSuffix(words[1], "c") {
		return words[2], true
	}
	return "", false
}

var plainWord = regexp.MustCompile(`^[\w./:=+@-]+$`)

// Quote makes text one word.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
