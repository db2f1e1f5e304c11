// Package lazy compiles regular expressions when they are first used. The hook starts a process for
// each tool call of an agent, and nearly all of those read no code.
package lazy

import (
	"regexp"
	"strings"
	"sync"
)

// Regexp returns a compiled expression.
type Regexp func() *regexp.Regexp

// Compile is regexp.MustCompile, put off until the result is called.
func Compile(expression string) Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// MatchString reports whether the text has a match.
func (r Regexp) MatchString(text string) bool { return r().MatchString(text) }

// AnyOf matches a text that any of the expressions matches.
func AnyOf(expressions ...string) Regexp { return Compile(strings.Join(expressions, "|")) }

// Either joins the expressions of a list that is separated by spaces, as a group.
func Either(list string) string { return "(?:" + strings.Join(strings.Fields(list), "|") + ")" }

// Whole matches a text that one of the expressions in a list, separated by spaces, matches from end to end.
func Whole(list string) Regexp { return Compile("^" + Either(list) + "$") }
