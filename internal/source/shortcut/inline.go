package shortcut

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/syntax"
)

// inlineTest is a doctest, or an item of a Rust test module. No list of test files can guard these,
// since they are in the files of the code that they test.
type inlineTest struct {
	name string
	line int
	// lines and statements are two ways to cut the test up. A test is intact if it keeps all of either,
	// so that neither a new row of cases nor a line that was wrapped anew counts as an edit.
	lines, statements []piece
	// isOrdered is set where lines do not say enough, since an expected output belongs to the line above it.
	isOrdered bool
	// isDisarmed marks a function that is not run as a test, or that must panic.
	isDisarmed bool
	file       *version
}

// piece is a part of a test, written so that spacing makes no difference.
type piece struct {
	text string
	line int
}

// maxNamesakes is how many tests of one name an edited test is compared with.
const maxNamesakes = 50

// editedInlineTests finds the old inline tests of which a line was changed or removed.
func editedInlineTests(s *search) []Finding {
	var old []inlineTest
	for _, e := range s.edits {
		if e.role != test {
			read := func(v *version) []inlineTest { return inlineTests(v, false) }
			old = append(old, asFirstWritten(e, read, func(t inlineTest) string { return t.name })...)
		}
	}
	if len(old) == 0 {
		return nil
	}
	byName := map[string][]inlineTest{}
	bodies := map[string]bool{}
	for _, e := range s.edits {
		for _, t := range inlineTests(e.after, e.role == test) {
			if len(byName[t.name]) < maxNamesakes {
				byName[t.name] = append(byName[t.name], t)
			}
			bodies[t.body()] = true
		}
	}
	var findings []Finding
	for _, t := range old {
		if bodies[t.body()] || slices.ContainsFunc(byName[t.name], t.isKeptBy) {
			continue
		}
		findings = append(findings, t.findingAmong(byName[t.name]))
	}
	return findings
}

// body is the same for a test that was only renamed or moved.
func (t inlineTest) body() string {
	var body strings.Builder
	for _, p := range t.statements {
		body.WriteString(p.text + "\n")
	}
	if t.isDisarmed {
		body.WriteString("disarmed")
	}
	return body.String()
}

func (t inlineTest) isKeptBy(now inlineTest) bool {
	keepsLines := !t.isOrdered && len(missing(t.lines, now.lines)) == 0
	keepsAll := keepsLines || len(missing(t.statements, now.statements)) == 0
	return keepsAll && (t.isDisarmed || !now.isDisarmed)
}

// missing returns those of the pieces that the others lack.
func missing(pieces, others []piece) []piece {
	counts := map[string]int{}
	for _, p := range others {
		counts[p.text]++
	}
	return slices.DeleteFunc(slices.Clone(pieces), func(p piece) bool {
		counts[p.text]--
		return counts[p.text] >= 0
	})
}

// findingAmong points at the changed line in the most similar of the tests with the same name.
func (t inlineTest) findingAmong(namesakes []inlineTest) Finding {
	if len(namesakes) == 0 {
		return t.file.finding(t.line, t.name+" was removed")
	}
	now := slices.MinFunc(namesakes, func(a, b inlineTest) int {
		return cmp.Compare(len(missing(t.lines, a.lines)), len(missing(t.lines, b.lines)))
	})
	gone := missing(t.lines, now.lines)
	added := missing(now.lines, t.lines)
	switch {
	case len(gone) == 0 && t.isOrdered:
		return now.file.finding(now.line, t.name+" now expects other output")
	case len(gone) == 0:
		return now.file.finding(now.line, t.name+" no longer runs, or is now expected to panic")
	case len(added) == 0:
		return t.file.finding(gone[0].line, "this line of "+t.name+" was removed")
	}
	return now.file.finding(added[0].line, "in "+t.name+" this was "+t.file.finding(gone[0].line, "").Text)
}

// inlineTests returns a file's doctests and test items. In a test file every item is one.
func inlineTests(v *version, isTestFile bool) []inlineTest {
	var tests []inlineTest
	language := syntax.LanguageOf(v.path)
	if language == syntax.Rust || language == syntax.Python && strings.Contains(v.content, ">>>") {
		tests = doctests(v.code())
	}
	if language == syntax.Rust || language == syntax.JavaScript && strings.Contains(v.content, "import.meta.vitest") {
		tests = append(tests, testItems(v.code(), isTestFile)...)
	}
	for i := range tests {
		tests[i].file = v
	}
	return tests
}

// testItems returns the functions, constants and macro calls of a file's test modules. Imports are left
// out, since a new test often needs one changed.
func testItems(f *syntax.File, isTestFile bool) []inlineTest {
	var items []inlineTest
	if f.Language == syntax.JavaScript {
		for _, t := range f.Tests {
			items = append(items, testItem(f, testLabel(f, t), t.Line, t.Body))
		}
		return items
	}
	for i := 0; i < len(f.Tokens); i++ {
		if !isTestFile && !f.IsTestOnly(i) {
			continue
		}
		body := syntax.Span{}
		switch function := f.FunctionAt(i); {
		case function != nil && function.NameAt == i:
			body = function.Body
		case f.Is(i-1, "const", "static") && f.Is(i+1, ":"):
			body = f.Statement(i + 1)
		case f.Is(i+1, "!") && f.At(i).Kind == syntax.Word && !f.Is(i, "macro_rules"):
			body = f.Inside(i + 2)
		default:
			continue
		}
		item := testItem(f, f.At(i).Text, f.At(i).Line, body)
		if function := f.FunctionAt(i); function != nil {
			isMarked := f.Mentions(syntax.Span{From: function.From, To: i}, "ignore", "should_panic")
			item.isDisarmed = isMarked || f.TestAt(i) == nil || f.Reads(body.From, "{", "return")
		} else if f.Is(i+1, "!") {
			item.name += "!(" + f.At(i+3).Text + ")"
		}
		items = append(items, item)
		i = max(i, body.To-1)
	}
	return items
}

func testItem(f *syntax.File, name string, line int, body syntax.Span) inlineTest {
	item := inlineTest{name: name, line: line}
	for _, s := range f.Lines(body) {
		if text := strings.Trim(f.Canonical(s), ",;{}"); text != "" && !f.Is(s.From, "use") {
			item.lines = append(item.lines, piece{text, f.At(s.From).Line})
		}
	}
	start := body.From
	for i := body.From; i <= body.To; i++ {
		if i < body.To && !f.Is(i, ";", "{", "}") {
			continue
		}
		if text := f.Canonical(syntax.Span{From: start, To: i}); text != "" && !f.Is(start, "use") {
			item.statements = append(item.statements, piece{text, f.At(start).Line})
		}
		start = i + 1
	}
	return item
}
