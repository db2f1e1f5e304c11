package shortcut

import (
	"regexp"
	"slices"
	"strings"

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
	for _, c := range candidates {
		f := c.file.code()
		if lost[c.Name] > 0 && emptied[c.Name] > 0 && !callsNewHelper(s, f, c.Test, called[c.Name]) {
			findings = append(findings, c.file.finding(c.Line, testLabel(f, c.Test)+" had an assertion, and now has none"))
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

// callsNewHelper reports whether a test's assertions moved to a helper in another file.
func callsNewHelper(s *search, f *syntax.File, t syntax.Test, calledBefore map[string]bool) bool {
	for i := t.Body.From; i < reachable(f, t.Body).To; i++ {
		name := f.At(i).Text
		if f.At(i).Kind != syntax.Word || !f.Is(i+1, "(", "!") || calledBefore[name] {
			continue
		}
		files := slices.Clone(s.old.testFiles())
		for _, e := range s.edits {
			if e.role != product {
				files = append(files, e.after)
			}
		}
		defines := func(v *version) bool {
			isElsewhere := v.path != f.Path && syntax.LanguageOf(v.path) == f.Language
			return isElsewhere && strings.Contains(v.content, name) && assertingFunctions(v.code())[name]
		}
		if slices.ContainsFunc(files, defines) {
			return true
		}
	}
	return false
}

// assertingFunctions says for each function of a file whether it asserts, itself or through the others.
func assertingFunctions(f *syntax.File) map[string]bool {
	const depth = 3
	asserting := map[string]bool{}
	for range depth {
		next := map[string]bool{}
		for _, function := range f.Functions {
			next[function.Name] = next[function.Name] || asserts(f, reachable(f, function.Body), asserting)
		}
		asserting = next
	}
	return asserting
}

// reachable cuts a body off at a return that nothing guards.
func reachable(f *syntax.File, body syntax.Span) syntax.Span {
	statements := body
	if f.Language != syntax.Python {
		brace := f.Find(body, "{")
		if brace < 0 {
			return body
		}
		statements = f.Inside(brace)
	}
	for i := statements.From; i < statements.To; i = f.Next(i) {
		isGuarded := f.Is(i-1, ")", "else") && (f.Language == syntax.Java || f.Language == syntax.JavaScript) && f.At(i).Indent > f.At(statements.From).Indent ||
			!f.At(i).StartsLine && i > statements.From && !f.Is(i-1, ";")
		if f.Is(i, "return") && f.At(i).Indent == f.At(statements.From).Indent && !isGuarded {
			return syntax.Span{From: body.From, To: f.Statement(i, "\n").To}
		}
	}
	return body
}

var (
	assertion = regexp.MustCompile(`^_*(?i:assert|debug_assert|prop_assert|expect|verify|check|ensure|must|should)|[a-z_](?:Assert|assert)|` +
		`^(?:raises|warns|deprecated_call|fail|raise|throw|panic|unreachable|to[A-Z]\w*Snapshot)$`)
	// failures are the methods by which a test fails, if they are called on its t.
	failures = syntax.WordsOf(`Error Errorf Fatal Fatalf Fail FailNow
		is not true false truthy falsy ok notOk equal same strictSame deepEqual strictEqual like throws throwsAsync rejects match regex snapshot`)
)

// asserts reports whether a span has an assertion that can fail. The map says which of the file's functions assert.
func asserts(f *syntax.File, s syntax.Span, functions map[string]bool) bool {
	for i := s.From; i < s.To; i++ {
		token := f.At(i)
		if token.Kind != syntax.Word {
			continue
		}
		doesAssert, isOwn := functions[token.Text]
		isUsed := f.Is(i+1, "(", ".", "!", "<", "::") || f.Is(i, "assert", "raise", "throw")
		switch {
		case doesAssert:
			return true
		case isOwn && !f.Is(i-1, "."), isOwn && f.Is(i-2, "self", "this"):
		case f.Is(i-1, ".") && failures[token.Text] && isTestHandle(f, i-2), isHandedTheTest(f, i, functions) && !isTautology(f, f.At(i).Parent-1):
			return true
		case isUsed && assertion.MatchString(token.Text):
			if !isTautology(f, i) {
				return true
			}
			i = max(i, f.Statement(i).To-1)
		case f.Language == syntax.JavaScript && f.Is(i+1, "(") && !f.Is(i-1, ".") && f.Is(i, "ok", "equal", "strictEqual", "deepEqual", "deepStrictEqual", "throws"):
			return true
		}
	}
	return false
}

func isTestHandle(f *syntax.File, i int) bool {
	if f.Language == syntax.Go {
		return f.Is(i, "t", "tb", "tt", "b", "f", "c", "s", "suite", "log", ")")
	}
	return f.Is(i, "t", "tap", "test")
}

// isHandedTheTest reports Go's t as the first argument of a function that is not known to assert nothing.
func isHandedTheTest(f *syntax.File, i int, functions map[string]bool) bool {
	if f.Language != syntax.Go || !f.Is(i, "t", "tb") || !f.Is(i-1, "(") || !f.Is(i+1, ",", ")", ".") || f.Is(i+1, ".") && !f.Is(i+2, "T") {
		return false
	}
	_, isOwn := functions[f.At(i-2).Text]
	// A call whose result is assigned sets the test up.
	isSetup := f.Find(f.StatementUpTo(i-1), "=", ":=") >= 0
	return !isOwn && !isSetup
}

// isTautology reports an assertion that cannot fail: it has only literals, or compares a thing with itself.
func isTautology(f *syntax.File, i int) bool {
	statement := f.Statement(i)
	if f.Is(i, "assert") && f.Language == syntax.Python {
		condition := f.Statement(i+1, ",")
		alternatives := f.Split(condition, "or")
		return slices.ContainsFunc(alternatives, func(s syntax.Span) bool { return holdsAlways(f, f.Split(s, "==", "is")) })
	}
	var operands []syntax.Span
	for at := i; at < statement.To; at = f.Next(at) {
		if f.Is(at, "(") {
			operands = append(operands, f.Split(f.Inside(at), ",", "==", "===")...)
		}
	}
	if len(operands) > 0 && f.Language == syntax.Go && f.Is(operands[0].From, "t") {
		operands = operands[1:]
	}
	lacksMatcher := f.Language == syntax.JavaScript && f.Reads(i, "expect", "(") && !f.Is(i-1, ".") && f.Next(i+1) == statement.To
	isLibrary := strings.HasPrefix(strings.ToLower(f.At(i).Text), "assert") || f.Is(i, "expect") && !f.Is(i-1, ".") || f.Is(i-2, "assert", "require")
	return lacksMatcher || isLibrary && holdsAlways(f, operands)
}

func holdsAlways(f *syntax.File, operands []syntax.Span) bool {
	switch len(operands) {
	case 1:
		return operands[0].Len() == 1 && f.Is(operands[0].From, "true", "True") || f.Canonical(operands[0]) == "1"
	case 2:
		isCall := f.Mentions(operands[0], "(")
		return !isCall && f.Canonical(operands[0]) == f.Canonical(operands[1])
	}
	return false
}

// expectsFailure reports a test whose attribute or annotation is its assertion.
func expectsFailure(f *syntax.File, t syntax.Test) bool {
	return f.Mentions(syntax.Span{From: t.From, To: t.Body.From}, "should_panic") ||
		f.Language == syntax.Java && strings.Contains(f.Canonical(syntax.Span{From: t.From, To: t.Body.From}), "(expected")
}

// hasOutputComment reports a Go example whose output is compared.
func hasOutputComment(f *syntax.File, t syntax.Test) bool {
	if f.Language != syntax.Go || !strings.HasPrefix(t.Name, "Example") {
		return false
	}
	first, _ := slices.BinarySearchFunc(f.Comments, t.Line, func(c syntax.Comment, line int) int { return c.Line - line })
	for _, comment := range f.Comments[first:] {
		if comment.Line > f.At(t.To-1).Line {
			break
		}
		if strings.Contains(strings.ToLower(comment.Text), "output:") {
			return true
		}
	}
	return false
}
