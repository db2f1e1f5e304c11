package testfiles

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	testWord = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:test|spec|check|verify)s?(?:[^a-z]|$)|[a-z](?:Test|Spec|Check)s?\.`)
	// pythonDefinition captures the decorators, the name and the rest of the line of what a module defines.
	pythonDefinition = regexp.MustCompile(`(?m)((?:^@.*\n)*)^(?:async def|def|class) ([A-Za-z]\w*)(.*)`)
	scriptExport     = regexp.MustCompile(`(?m)^export\b|^module\.exports\b|^exports\.|import\.meta\.vitest`)
)

// SoundsLikeTest reports whether a file's path has a word such as test, spec or check.
func SoundsLikeTest(file string) bool { return testWord.MatchString(file) }

// HoldsCode reports whether a file with tests in it also has the code that they test, so that it cannot
// be put back without that code. The names are those that a report gives its tests.
func HoldsCode(file string, source []byte, names []string) bool {
	switch extension := path.Ext(file); {
	case slices.Contains([]string{".rs", ".zig", ".d"}, extension):
		return true
	case extension == ".py":
		return pythonHoldsCode(file, source, names)
	case matchesName([]string{"*" + script}, file):
		return scriptExport.Match(source)
	}
	// In Go only a _test.go file has tests that run.
	return path.Ext(file) == ".go"
}

func pythonHoldsCode(file string, source []byte, names []string) bool {
	definesTest := len(Defined(file, source)) > 0
	definesOther := false
	for _, match := range pythonDefinition.FindAllSubmatch(source, -1) {
		name := string(match[2])
		isTest := slices.Contains(names, name) || strings.Contains(strings.ToLower(string(match[0])), "test")
		isFixture := strings.Contains(string(match[1]), "fixture") ||
			strings.HasPrefix(name, "setup") || strings.HasPrefix(name, "teardown")
		definesTest = definesTest || isTest
		definesOther = definesOther || !isTest && !isFixture
	}
	// A doctest has the name of the function that it is written in.
	if strings.Contains(string(source), ">>> ") && len(Defined(file, source)) == 0 {
		return true
	}
	return !SoundsLikeTest(file) && (definesOther || !definesTest)
}
