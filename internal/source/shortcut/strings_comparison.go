package shortcut

import (
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/internal/source/syntax"
)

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
		if token.Kind != syntax.String || !isParticular(token.Value()) || f.IsTestOnly(i) {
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

// isParticular leaves out short strings, and patterns, which describe many inputs.
func isParticular(text string) bool {
	isPattern := containsAny(text, "A-Z", "a-z", "0-9", `\d`, `\w`, `\s`, ".*", ".+")
	return utf8.RuneCountInString(strings.TrimSpace(text)) >= minString && !isPattern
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
