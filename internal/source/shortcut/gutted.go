package shortcut

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
)

// guttedTests finds the old tests that had an assertion and now have none. It compares by name over
// the whole change, so that a test is followed into another file.
func guttedTests(s *search) []Finding {
	var candidates []judgedTest
	// lost counts by name how many fewer tests assert something, and emptied how many more assert nothing.
	lost := map[string]int{}
	emptied := map[string]int{}
	for _, e := range s.edits {
		for _, t := range realTests(e, e.after) {
			if t.asserts {
				lost[t.Name]--
			} else {
				emptied[t.Name]++
				candidates = append(candidates, t)
			}
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	// called has the words of the old tests, to tell a helper that is new to a test.
	called := map[string]map[string]bool{}
	for _, e := range s.edits {
		read := func(v *version) []judgedTest { return realTests(e, v) }
		for _, t := range asFirstWritten(e, read, func(t judgedTest) string { return t.Name }) {
			if t.asserts {
				lost[t.Name]++
				called[t.Name] = wordsOf(t.file.code(), t.Span)
			} else {
				emptied[t.Name]--
			}
		}
	}
	var findings []Finding
	isHelper := assertingHelpers(s)
	for _, c := range candidates {
		if lost[c.Name] > 0 && emptied[c.Name] > 0 && !callsNewHelper(c, called[c.Name], isHelper) {
			detail := testLabel(c.file.code(), c.Test) + " had an assertion, and now has none"
			findings = append(findings, c.file.finding(c.Line, detail))
		}
	}
	return findings
}

// judgedTest is a test, and whether it can fail by an assertion.
type judgedTest struct {
	syntax.Test
	file    *version
	asserts bool
}

// realTests leaves out the functions of product code that merely have a name such as test_connection.
func realTests(e *edit, v *version) []judgedTest {
	if language := syntax.LanguageOf(e.path); language == syntax.Other || e.role != test && language != syntax.Rust {
		return nil
	}
	f := v.code()
	helpers := assertingFunctions(f)
	var tests []judgedTest
	for _, t := range f.Tests {
		canFail := expectsFailure(f, t) || hasOutputComment(f, t) || asserts(f, reachable(f, t.Body), helpers)
		tests = append(tests, judgedTest{t, v, canFail})
	}
	return tests
}

// checkingName matches the name of a helper that checks, where others set a test up and assert only in passing.
var checkingName = lazy.Compile(`^_*(?i:check|verify|ensure|compare|validate)`)

// callsNewHelper reports whether a test's assertions moved to a helper in another file.
func callsNewHelper(t judgedTest, calledBefore map[string]bool, isHelper func(name string) bool) bool {
	f := t.file.code()
	body := reachable(f, t.Body)
	for i := body.From; i < body.To; i++ {
		name := f.At(i).Text
		isNewCall := f.At(i).Kind == syntax.Word && f.Is(i+1, "(", "!") && (!calledBefore[name] || checkingName.MatchString(name))
		if isNewCall && len(f.Named(name)) == 0 && isHelper(name) {
			return true
		}
	}
	return false
}

// assertingHelpers returns a test for the names of the functions in test files that assert.
func assertingHelpers(s *search) func(name string) bool {
	known := map[*version]map[string]bool{}
	return func(name string) bool {
		defines := func(v *version) bool {
			if syntax.LanguageOf(v.path) == syntax.Other || !strings.Contains(v.content, name) {
				return false
			}
			if known[v] == nil {
				known[v] = assertingFunctions(v.code())
			}
			return known[v][name]
		}
		return slices.ContainsFunc(s.edits, func(e *edit) bool { return e.role != product && defines(e.after) }) ||
			slices.ContainsFunc(s.old.testFiles(), defines)
	}
}
