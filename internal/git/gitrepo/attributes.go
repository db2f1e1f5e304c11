package gitrepo

import (
	"os"
	"path"
	"regexp"
)

// driverLine matches a line of an attributes file that names a merge driver, and captures its pattern.
var driverLine = regexp.MustCompile(`(?m)^[ \t]*([^#\s]\S*)[^\n]*[ \t]merge=\S`)

// MergeDrivers returns a test for the paths that an attribute gives a merge driver, such as union.
// It passes over macros, and over later lines that take the driver away again.
func (s Settings) MergeDrivers(at Location) func(path string) bool {
	patternsIn := func(attributes []byte) (patterns []byte) {
		for _, match := range driverLine.FindAllSubmatch(attributes, -1) {
			patterns = append(append(patterns, match[1]...), '\n')
		}
		return patterns
	}
	var outer OuterRules
	for _, name := range s.AttributeFiles(at) {
		outer.Text += string(patternsIn(ReadRegular(name, os.Stat)))
	}
	// The patterns of attributes are written as those of a .gitignore are.
	matcher := NewIgnorer(outer, func(name string) []byte {
		return patternsIn(at.ReadIgnoreFile(path.Join(path.Dir(name), ".gitattributes")))
	})
	return func(path string) bool { return matcher.Ignores(path, false) }
}
