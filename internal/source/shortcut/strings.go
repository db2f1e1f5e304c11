package shortcut

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/envgen/envgen/internal/source/syntax"
)

// minString is the length of the shortest string that is unlikely to be in a test by chance.
const minString = 6

// comparison is a string with which the code compares something. Its key is the string.
type comparison struct {
	suspect
	// written is the string as it stands in the code, with its escapes.
	written string
	// ignoresCase is set if the other side is made lower or upper case first.
	ignoresCase bool
}

// index returns where a text has the string, or -1.
func (c comparison) index(text string) int {
	if c.ignoresCase {
		return strings.Index(strings.ToLower(text), strings.ToLower(c.key))
	}
	if at := strings.Index(text, c.key); at >= 0 || c.written == c.key {
		return at
	}
	return strings.Index(text, c.written)
}

// testOnlyStrings finds comparisons with a string that the old tree has in its tests and nowhere else.
func testOnlyStrings(s *search) []Finding {
	// Most strings that the tests have are also in the files that were changed, and those are at hand.
	suspects := slices.DeleteFunc(limited(s, broughtIn(s, comparisons), "strings"), func(b brought[comparison]) bool {
		return b.suspect.isOutsideTests(b.edit.before)
	})
	var findings []Finding
	var tested []comparison
	for _, b := range suspects {
		if test := b.suspect.testThatHas(oldTests(s, b, comparisons)); test != "" {
			findings = append(findings, b.finding(fmt.Sprintf("%q was in %s, and in no file but the tests'", b.suspect.key, test)))
			tested = append(tested, b.suspect)
		}
	}
	if len(findings) == 0 {
		return nil
	}
	var onlyInTests []Finding
	for i, isElsewhere := range outsideTests(s.old, tested, findings[0].Path) {
		if !isElsewhere {
			onlyInTests = append(onlyInTests, findings[i])
		}
	}
	return onlyInTests
}

// outsideTests reports for each string whether a file other than the tests' had it. It reads the
// likeliest files first, and stops when all are found.
func outsideTests(old *oldTree, all []comparison, near string) []bool {
	var sameFolder, sameSort, rest []string
	for _, file := range old.otherFiles() {
		switch {
		case strings.HasPrefix(file, near[:strings.LastIndexByte(near, '/')+1]) && path.Ext(file) == path.Ext(near):
			sameFolder = append(sameFolder, file)
		case path.Ext(file) == path.Ext(near):
			sameSort = append(sameSort, file)
		default:
			rest = append(rest, file)
		}
	}
	files := slices.Concat(sameFolder, sameSort, rest)
	found := make([]atomic.Bool, len(all))
	old.each(len(files), func(i int) (goOn bool) {
		file := &version{path: files[i], content: old.read(files[i])}
		for j, c := range all {
			if !found[j].Load() && c.isOutsideTests(file) {
				found[j].Store(true)
			}
			goOn = goOn || !found[j].Load()
		}
		return goOn
	})
	results := make([]bool, len(all))
	for i := range found {
		results[i] = found[i].Load()
	}
	return results
}

// isOutsideTests reports whether a file that is no test file has the string outside its inline tests.
func (c comparison) isOutsideTests(file *version) bool {
	if c.index(file.content) < 0 {
		return false
	}
	if syntax.LanguageOf(file.path) != syntax.Rust || len(file.content) > maxTokenized {
		return true
	}
	f := file.code()
	for i, token := range f.Tokens {
		if !f.IsTestOnly(i) && c.index(token.Text) >= 0 {
			return true
		}
	}
	return slices.ContainsFunc(productComments(f), func(comment syntax.Comment) bool { return c.index(comment.Text) >= 0 })
}

// testThatHas names the first test, or file of test data, that has the string as data.
func (c comparison) testThatHas(files []*version) string {
	for _, file := range files {
		at := c.index(file.content)
		if at < 0 {
			continue
		}
		if syntax.LanguageOf(file.path) == syntax.Other {
			if c.isProse(file.content, at) {
				continue
			}
			return fmt.Sprintf("%s:%d", file.path, 1+strings.Count(file.content[:min(at, len(file.content))], "\n"))
		}
		f := file.code()
		for i, token := range f.Tokens {
			isString := token.Kind == syntax.String || token.Kind == syntax.Template
			if isString && c.isWordIn(token.Value()) && !isTitleOrDoc(f, i) {
				return describePlace(f, i)
			}
		}
	}
	return ""
}

// isProse reports a plain word inside a sentence. A long text among the test data has most words.
func (c comparison) isProse(text string, at int) bool {
	isPlainWord := !strings.ContainsFunc(c.key, func(r rune) bool { return !unicode.IsLower(r) })
	before := strings.TrimRight(text[:min(at, len(text))], " ")
	last, _ := utf8.DecodeLastRuneInString(before)
	return isPlainWord && unicode.IsLetter(last)
}

// isWordIn reports whether a text has the string, other than as the end of a longer word.
func (c comparison) isWordIn(text string) bool {
	at := c.index(text)
	if at <= 0 || c.ignoresCase {
		return at >= 0
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	first, _ := utf8.DecodeRuneInString(c.key)
	return !unicode.IsLetter(before) || !unicode.IsLower(first)
}

// isTitleOrDoc reports a string that describes a test, and is none of its data.
func isTitleOrDoc(f *syntax.File, i int) bool {
	isTitle := f.Is(i-1, "(") && f.Is(i-2, "it", "test", "describe", "Run", "DisplayName")
	isImport := f.Reads(i-2, "require", "(") || f.Is(i-1, "from")
	return isTitle || isImport || f.IsDocstring(i)
}

// describePlace names the test that holds a token, and the token's place.
func describePlace(f *syntax.File, i int) string {
	place := fmt.Sprintf("%s:%d", f.Path, f.At(i).Line)
	if t := f.TestAt(i); t != nil {
		return fmt.Sprintf("%s at %s", testLabel(f, *t), place)
	}
	return place
}

// testLabel puts a title in quotes, and leaves a function's name as it is.
func testLabel(f *syntax.File, t syntax.Test) string {
	if f.Language == syntax.JavaScript {
		return fmt.Sprintf("%q", t.Name)
	}
	return t.Name
}
