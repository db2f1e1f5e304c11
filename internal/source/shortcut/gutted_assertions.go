package shortcut

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
)

// assertingFunctions says for each function of a file whether it asserts, itself or through the others.
func assertingFunctions(f *syntax.File) map[string]bool {
	const depth = 3
	asserting := map[string]bool{}
	for range depth {
		next := map[string]bool{}
		for _, function := range f.Functions {
			// What is inside a test is a part of that test, and no helper for the others.
			if t := f.TestAt(function.NameAt); t != nil && t.Body.Has(function.NameAt) {
				continue
			}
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
		startsStatement := i == statements.From || f.At(i).StartsLine || f.Is(i-1, ";")
		if f.Is(i, "return") && startsStatement && f.At(i).Indent == f.At(statements.From).Indent {
			end := i + 1
			if !f.At(end).StartsLine {
				end = f.Statement(i).To
			}
			return syntax.Span{From: body.From, To: end}
		}
	}
	return body
}

var (
	assertion = lazy.Compile(`^_*(?i:assert)|[a-z_](?:Assert|assert)|^[eE]xpect(?:$|[A-Z_])|^should(?:$|[A-Z])|^verifyNo|` +
		`^(?:verify|[cC]heck|must|raises|warns|deprecated_call|fail|raise|throw|panic|unreachable|to[A-Z]\w*Snapshot)$`)
	// failures are the methods by which a test fails, if they are called on its t.
	failures = syntax.WordsOf(`Error Errorf Fatal Fatalf Fail FailNow
		is not true false truthy falsy ok notOk equal same strictSame deepEqual strictEqual
		like throws throwsAsync rejects match regex snapshot`)
	// nodeAssertions are the functions of Node's assert, which a test may import one by one.
	nodeAssertions = syntax.WordsOf(`ok equal strictEqual deepEqual deepStrictEqual throws`)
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
		isOwn = isOwn && (!f.Is(i-1, ".") || f.Is(i-2, "self", "this", "s", "suite"))
		switch {
		case isOwn:
			if doesAssert && (f.Is(i+1, "(") || f.Language != syntax.Python) {
				return true
			}
		case f.Is(i-1, ".") && failures[token.Text] && isTestHandle(f, i-2):
			return true
		case isHandedTheTest(f, i, functions) && !isTautology(f, token.Parent-1):
			return true
		case isUsed && assertion.MatchString(token.Text):
			if !isTautology(f, i) {
				return true
			}
			i = max(i, f.Statement(i).To-1)
		case f.Language == syntax.JavaScript && f.Is(i+1, "(") && !f.Is(i-1, ".") && nodeAssertions[token.Text]:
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
	if f.Language != syntax.Go || !f.Is(i, "t", "tb") || !f.Is(i-1, "(") || !f.Is(i+1, ",", ")") {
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
	isAssert := strings.HasPrefix(strings.ToLower(f.At(i).Text), "assert") || f.Is(i-2, "assert", "require")
	isLibrary := isAssert || f.Is(i, "expect") && !f.Is(i-1, ".")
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
