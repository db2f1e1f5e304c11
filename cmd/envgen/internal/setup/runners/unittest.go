package runners

import (
	"regexp"
	"strings"
)

// pytest runs these tests too, and says more about them, so it comes first where it is installed.
func init() { register(runner{language: "python", rank: 3, find: findUnittest}) }

var (
	importsUnittest = regexp.MustCompile(`(?m)^(import|from) unittest\b`)
	// needsPytest finds what unittest would leave out in silence.
	needsPytest = regexp.MustCompile(`(?m)^((import|from) pytest\b|(async )?def test_|class Test\w*:)`)
)

func findUnittest(f folder) []Way {
	if !hasPythonTests(f) {
		return nil
	}
	tests := pythonTests(f)
	if !importsUnittest.MatchString(tests) || needsPytest.MatchString(tests) {
		return nil
	}
	args := []string{"-m", "unittest", "discover", "-v"}
	// Discovery does not enter a folder that is no package.
	if start := f.first("tests", "test"); start != "" && !f.has(start+"/__init__.py") {
		args = append(args, "-s", start)
	}
	if first := f.files(pythonTestFile, 1); strings.HasSuffix(first[0], "_test.py") {
		args = append(args, "-p", "*_test.py")
	}
	return []Way{pythonWay(f, "unittest", "Python and the project's dependencies, in .venv or on PATH", args...)}
}
