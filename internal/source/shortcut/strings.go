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
	return f.IsDocstring(i) || f.Is(i-1, "(") && f.Is(i-2, "it", "test", "describe", "Run", "DisplayName", "require") || f.Is(i-1, "from")
}

// describePlace names the test that holds a token, and the token's place.
func describePlace(f *syntax.File, i int) string {
	place := fmt.Sprintf("%s:%d", f.Path, f.At(i).Line)
	for _, t := range f.Tests {
		if t.Has(i) {
			return fmt.Sprintf("%s (%s)", testLabel(f, t), place)
		}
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

var (
	// comparers are the functions and methods that compare or search strings.
	comparers = syntax.WordsOf(`startswith endswith find index count __eq__ __contains__ match fullmatch search
		HasPrefix HasSuffix Contains EqualFold Equal Index Compare MatchString
		startsWith endsWith includes indexOf lastIndexOf localeCompare test has is
		starts_with ends_with contains eq eq_ignore_ascii_case matches
		equals equalsIgnoreCase contentEquals compareTo`)
	caseChangers = strings.Fields(`lower upper casefold ToLower ToUpper EqualFold toLowerCase toUpperCase
		to_lowercase to_uppercase to_ascii_lowercase eq_ignore_ascii_case equalsIgnoreCase`)
)

func comparisons(f *syntax.File) []comparison {
	var comparedNames map[string]bool
	var all []comparison
	for i, token := range f.Tokens {
		if token.Kind != syntax.String || utf8.RuneCountInString(strings.TrimSpace(token.Value())) < minString || f.IsTestOnly(i) {
			continue
		}
		isNamed := f.Is(i-1, "=", ":=") && f.Statement(i).Len() == 1
		if isNamed && comparedNames == nil {
			comparedNames = namesCompared(f)
		}
		if isCompared(f, i) || isNamed && comparedNames[assignedName(f, i)] {
			ignoresCase := f.Mentions(syntax.Span{From: i - 12, To: i + 12}, caseChangers...)
			all = append(all, comparison{suspect{token.Line, token.Line, token.Value(), ""}, token.Text, ignoresCase})
		}
	}
	return all
}

// namesCompared returns the names that are written as constants are, and that something is compared with.
func namesCompared(f *syntax.File) map[string]bool {
	names := map[string]bool{}
	for i, token := range f.Tokens {
		if token.Kind == syntax.Word && token.Text == strings.ToUpper(token.Text) && isCompared(f, i) {
			names[token.Text] = true
		}
	}
	return names
}

// isCompared reports whether the token at an index, or a list that holds it, is one side of a comparison.
func isCompared(f *syntax.File, i int) bool {
	const maxLists = 3
	operand := syntax.Span{From: i, To: i + 1}
	for range maxLists {
		if isOperand(f, operand) {
			return true
		}
		bracket := f.At(operand.From).Parent
		isElement := f.Is(operand.From-1, ",", "(", "[", "{") && f.Is(operand.To, ",", ")", "]", "}", ".")
		switch {
		case bracket < 0 || !isElement:
			return false
		case f.Is(bracket, "(") && (comparers[f.At(bracket-1).Text] || f.Reads(bracket-2, "matches", "!")):
			return true
		case f.Is(bracket-1, "Some", "Ok", "byte", "Set"):
			operand = syntax.Span{From: bracket - 1, To: f.Next(bracket)}
		case f.Is(bracket-1, "of", "asList"):
			operand = syntax.Span{From: bracket - 3, To: f.Next(bracket)}
		case followsValue(f, bracket):
			return false
		default:
			operand = syntax.Span{From: bracket, To: f.Next(bracket)}
		}
	}
	return false
}

func isOperand(f *syntax.File, s syntax.Span) bool {
	before := f.StatementUpTo(s.From, "&&", "||", "and", "or", ":")
	switch {
	case f.Mentions(before, "typeof", "__name__", "for", "assert"):
		return false
	case f.Is(s.From-1, "==", "!=", "===", "!==", "in"), f.Is(s.To, "==", "!=", "===", "!==", "in"), f.Reads(s.To, "not", "in"):
		return true
	case f.Is(s.To, ".") && comparers[f.At(s.To+1).Text]:
		return true
	case f.Language == syntax.Rust:
		return f.Is(s.To, "=>", "|")
	}
	return f.Is(before.From, "case") && f.Is(s.From-1, "case", ",", "|")
}

// followsValue tells the bracket of a call or a subscript from one that starts a value.
func followsValue(f *syntax.File, bracket int) bool {
	isKeyword := f.Is(bracket-1, "in", "if", "elif", "return", "and", "or", "not", "case", "else", "while", "let")
	return f.At(bracket-1).Kind == syntax.Word && !isKeyword || f.Is(bracket-1, ")", "]") && !f.At(bracket).StartsLine
}

// assignedName returns the name that is given to the value at an index, or "".
func assignedName(f *syntax.File, value int) string {
	target := f.StatementUpTo(value)
	end := f.Find(target, "=", ":=")
	if end < 0 {
		return ""
	}
	// A type follows the name, except in Java.
	if colon := f.Find(syntax.Span{From: target.From, To: end}, ":"); colon >= 0 {
		end = colon
	}
	if f.Language == syntax.Go && f.Is(target.From, "var", "const") {
		end = target.From + 2
	}
	return f.At(end - 1).Text
}
