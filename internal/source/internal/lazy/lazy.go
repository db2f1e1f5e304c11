// Package lazy compiles regular expressions when they are first used. The hook starts a process for
// each tool call of an agent, and nearly all of those read no code.
package lazy

import (
	"regexp"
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
