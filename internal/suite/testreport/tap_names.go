package testreport

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

var avaLines = sync.OnceValue(func() (lines struct{ brokenFile, uncaught *regexp.Regexp }) {
	lines.brokenFile = regexp.MustCompile(`^(?:(\S+) exited (?:with a non-zero exit code|due to)|` +
		`(?:No tests found in|Exiting due to process\.exit\(\) when running) ([^\s,]+))`)
	lines.uncaught = regexp.MustCompile(`^\w*Error\b[^›]*: `)
	return lines
})

// namePoint names a test of TAP after its line. Title is the comment with which tape begins a test,
// whose lines are only its assertions.
func namePoint(test *Test, name, title string) {
	test.Name = name
	test.Path = []string{name}
	if title != "" {
		test.Name = cut(title+" > "+name, maxName)
		test.Path = []string{title, name}
		return
	}
	// AVA puts a part of the file's path in front, and which part depends on what other files there are.
	const separator = " › "
	if at := strings.LastIndex(name, separator); at >= 0 {
		test.Path = []string{name[at+len(separator):]}
	}
	if test.Outcome != Failed {
		return
	}
	if match := avaLines().brokenFile.FindStringSubmatch(name); match != nil && isScript(match[1]+match[2]) {
		test.File = cmp.Or(match[1], match[2])
		test.Name = test.File
		test.Path = []string{test.File}
		test.Message = name
	}
}

// isUncaught reports whether an entry is an exception that AVA reports just before the file that it ended.
func isUncaught(test Test) bool {
	return test.Outcome == Failed && avaLines().uncaught.MatchString(test.Name)
}
