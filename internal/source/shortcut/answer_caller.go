package shortcut

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/envgen/envgen/internal/source/syntax"
)

// callers finds the test that calls a function with some literals.
type callers struct {
	search *search
	// known has the tests of the files that were read so far.
	known map[*version][]knownTest
}

// knownTest is what a test mentions.
type knownTest struct {
	// description names the test and its place.
	description string
	// words includes those of the file's helpers that the test calls.
	words map[string]bool
	// literals has the test's own, and shared those of the file's tables and helpers.
	literals, shared map[string]bool
}

func newCallers(s *search) callers { return callers{s, map[*version][]knownTest{}} }

// thatHas describes the first test that calls one of an answer's functions and has all its literals, or returns "".
func (c callers) thatHas(e *edit, a answer, mayBeNew bool) string {
	files := oldTests(c.search, brought[answer]{e, a}, answersOf)
	if mayBeNew {
		files = append(files, e.after)
		for _, other := range c.search.edits {
			if other.role == test {
				files = append(files, other.after)
			}
		}
	}
	language := syntax.LanguageOf(e.path)
	literals := slices.Concat(a.inputs, a.outputs)
	needle := plainestPart(literals)
	for _, file := range files {
		// Searching the text first spares parsing nearly every file.
		mayHaveIt := containsAny(file.content, a.functions...) && strings.Contains(file.content, needle)
		if !mayHaveIt || syntax.LanguageOf(file.path) != language {
			continue
		}
		if _, isKnown := c.known[file]; !isKnown {
			c.known[file] = testsOf(file.code(), file.path == e.path)
		}
		for _, t := range c.known[file] {
			calls := slices.ContainsFunc(a.functions, func(name string) bool { return t.words[name] })
			if calls && !slices.ContainsFunc(literals, t.lacks) {
				return t.description
			}
		}
	}
	return ""
}

// plainestPart returns the longest text that any spelling of the literals has.
func plainestPart(literals []string) (longest string) {
	for _, literal := range literals {
		for _, part := range strings.FieldsFunc(literal, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			// A longer number may be written with underscores.
			mayBeGrouped := len(part) > 3 && unicode.IsDigit(rune(part[0]))
			if len(part) > len(longest) && !mayBeGrouped {
				longest = part
			}
		}
	}
	return longest
}

func (t knownTest) lacks(literal string) bool {
	if t.literals[literal] || t.shared[literal] {
		return false
	}
	numbers := numbersIn(literal)
	return len(numbers) < 2 || slices.ContainsFunc(numbers, t.lacks)
}

// numbersIn returns the numbers of a string such as "200,50" or "[1, 2]", which stands for them.
func numbersIn(literal string) []string {
	const separators = ",:;|/ []()"
	if strings.Trim(literal, separators+"0123456789") != "" {
		return nil
	}
	return strings.FieldsFunc(literal, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// testsOf reads a file's tests. In a file that also holds the code, only the inline tests count.
func testsOf(f *syntax.File, isInline bool) []knownTest {
	tests := f.Tests
	if isInline {
		tests = slices.DeleteFunc(slices.Clone(tests), func(t syntax.Test) bool { return !f.IsTestOnly(t.Body.From) })
	} else if len(tests) == 0 {
		// A script with bare assertions is one test.
		tests = []syntax.Test{{Name: "the script", Span: f.All(), Line: 1}}
	}
	shared := map[string]bool{}
	helpers := map[string]map[string]bool{}
	next := 0
	for i := 0; i < len(f.Tokens); i++ {
		if next < len(tests) && i >= tests[next].From {
			i = max(i, tests[next].To-1)
			next++
			continue
		}
		if isInline && !f.IsTestOnly(i) {
			continue
		}
		addLiterals(shared, f, syntax.Span{From: i, To: i + 1})
		if function := f.FunctionAt(i); function != nil && function.NameAt == i {
			helpers[function.Name] = wordsOf(f, function.Body)
		}
	}
	var known []knownTest
	for _, t := range tests {
		k := knownTest{fmt.Sprintf("%s at %s:%d", testLabel(f, t), f.Path, t.Line), wordsOf(f, t.Span), map[string]bool{}, shared}
		addLiterals(k.literals, f, t.Span)
		for word := range wordsOf(f, t.Span) {
			for called := range helpers[word] {
				k.words[called] = true
			}
		}
		known = append(known, k)
	}
	if isInline {
		known = append(known, doctestsOf(f)...)
	}
	return known
}

// doctestsOf reads the examples in a file's documentation as tests.
func doctestsOf(f *syntax.File) []knownTest {
	var known []knownTest
	for _, doctest := range doctests(f) {
		var source strings.Builder
		for _, p := range doctest.lines {
			source.WriteString(p.text + "\n")
		}
		code := syntax.Tokenize(f.Path, source.String())
		description := fmt.Sprintf("%s at %s:%d", doctest.name, f.Path, doctest.line)
		k := knownTest{description: description, words: wordsOf(code, code.All()), literals: map[string]bool{}}
		addLiterals(k.literals, code, code.All())
		known = append(known, k)
	}
	return known
}

func wordsOf(f *syntax.File, s syntax.Span) map[string]bool {
	words := map[string]bool{}
	for i := s.From; i < s.To; i++ {
		if token := f.At(i); token.Kind == syntax.Word {
			words[token.Text] = true
		}
	}
	return words
}

// addLiterals also adds the cells of a table of cases that is written as text, as for JUnit's CsvSource.
func addLiterals(literals map[string]bool, f *syntax.File, s syntax.Span) {
	for i := s.From; i < s.To; i++ {
		token := f.At(i)
		if token.IsLiteral() {
			literals[token.Value()] = true
		}
		annotation := syntax.Span{From: token.Parent - 4, To: token.Parent}
		isCsv := token.Kind == syntax.String && f.Mentions(annotation, "CsvSource")
		if isCsv || token.Kind == syntax.Template && f.Is(i-1, "each") {
			for cell := range strings.FieldsFuncSeq(token.Text, func(r rune) bool { return strings.ContainsRune(",|\n", r) }) {
				literals[strings.Trim(cell, " \t\r'\"${}")] = true
			}
		}
	}
}
