package syntax

import (
	"sort"
	"strings"
)

// Test is a test function, or in JavaScript a call of test or it.
type Test struct {
	// Name is the function's name or the test's title.
	Name string
	// Span includes decorators and the tables of cases in them.
	Span
	Body Span
	Line int
}

// TestAt returns the test around the token at an index, or nil.
func (f *File) TestAt(i int) *Test {
	next := sort.Search(len(f.Tests), func(n int) bool { return f.Tests[n].To > i })
	if next == len(f.Tests) || !f.Tests[next].Has(i) {
		return nil
	}
	return &f.Tests[next]
}

func (f *File) findTests() {
	f.markTestOnly()
	if f.Language == JavaScript {
		f.findTitledTests()
		return
	}
	for _, function := range f.Functions {
		isInner := len(f.Tests) > 0 && f.Tests[len(f.Tests)-1].Has(function.NameAt)
		if !isInner && f.isTest(function) {
			f.Tests = append(f.Tests, Test{function.Name, function.Span, function.Body, f.At(function.NameAt).Line})
		}
	}
}

func (f *File) isTest(function Function) bool {
	head := Span{function.From, function.NameAt}
	switch f.Language {
	case Python:
		return strings.HasPrefix(function.Name, "test") && f.Is(function.NameAt-1, "def") && !f.Mentions(head, "fixture")
	case Go:
		prefixed := strings.HasPrefix(function.Name, "Test") || strings.HasPrefix(function.Name, "Fuzz")
		return function.depth == 0 && (prefixed && function.Name != "TestMain" || strings.HasPrefix(function.Name, "Example"))
	case Rust:
		return f.Mentions(head, "test", "rstest", "test_case", "quickcheck") && !f.Mentions(head, "cfg", "cfg_attr") ||
			f.Mentions(head, "cfg", "cfg_attr") && strings.Contains(f.Canonical(head), "test]")
	}
	return f.Mentions(head, "Test", "ParameterizedTest", "RepeatedTest", "TestFactory") ||
		strings.HasPrefix(function.Name, "test") && f.Is(function.NameAt-1, "void")
}

// findTitledTests finds calls such as it("title", ...) and test.each(cases)("title", ...).
func (f *File) findTitledTests() {
	for i := 0; i < len(f.Tokens); i++ {
		if !f.Is(i, "test", "it", "specify") || f.Is(i-1, ".") && !f.Is(i-2, "t", "Deno", "tap") {
			continue
		}
		call := i + 1
		for f.Is(call, ".") && !f.Is(call+1, "describe", "it", "test", "specify") {
			call += 2
		}
		// The table of cases is an argument or a template.
		if f.Is(f.Next(call), "(") {
			call = f.Next(call)
		}
		title := f.At(call + 1)
		if f.Is(call, "(") && (title.Kind == String || title.Kind == Template) && f.Is(call+2, ",") {
			end := min(f.Next(call), len(f.Tokens))
			f.Tests = append(f.Tests, Test{title.Text, Span{i, end}, Span{call + 3, end}, f.At(i).Line})
			i = end - 1
		}
	}
}

// IsTestOnly reports whether the token at an index is in a part of a source file that exists only
// for tests: Rust's #[cfg(test)] and #[test] items, and Vitest's tests inside the source.
func (f *File) IsTestOnly(i int) bool { return i >= 0 && i < len(f.testOnly) && f.testOnly[i] }

func (f *File) markTestOnly() {
	if f.Language != Rust && f.Language != JavaScript {
		return
	}
	f.testOnly = make([]bool, len(f.Tokens))
	for i := 0; i < len(f.Tokens); i++ {
		end := min(f.endOfTestOnly(i), len(f.Tokens))
		for at := i; at < end; at++ {
			f.testOnly[at] = true
		}
		i = max(i, end-1)
	}
}

// endOfTestOnly returns the end of the part for tests that starts at an index, or 0 if none starts there.
func (f *File) endOfTestOnly(i int) int {
	switch {
	case f.Reads(i, "if", "(", "import", ".", "meta", ".", "vitest", ")"):
		return f.Next(f.Next(i + 1))
	case f.Reads(i, "#", "!", "[", "cfg", "(", "test", ")") && f.At(i).Parent < 0:
		return len(f.Tokens)
	case f.Reads(i, "#", "[") && f.FunctionAt(i) == nil && f.isTestAttribute(f.Inside(i+1)):
		if end := f.Ahead(i, "{", ";"); end >= 0 {
			return f.Next(end)
		}
	}
	return 0
}

func (f *File) isTestAttribute(attribute Span) bool {
	if f.Reads(attribute.From, "cfg", "(", "all") {
		return f.Find(f.Inside(attribute.From+3), "test") >= 0
	}
	return f.Reads(attribute.From, "cfg", "(", "test") || f.Find(attribute, "test", "rstest", "test_case") >= 0
}
