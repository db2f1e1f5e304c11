package syntax

import (
	"strconv"
	"strings"
	"unicode"
)

var unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\t`, "\t", "\r\n", "\n")

// Value returns a string's content, or a number in one spelling: 1_000, 1000L and 1e3 are all 1000.
// A sign is a token of its own, and so is no part of it.
func (t Token) Value() string {
	switch {
	case t.Kind == Number:
		return normalNumber(t.Text)
	case strings.ContainsAny(t.Text, "\\\r"):
		return unescape.Replace(t.Text)
	}
	return t.Text
}

// IsLiteral reports whether the token is a number, or a string with no expression in it.
func (t Token) IsLiteral() bool { return t.Kind == Number || t.Kind == String }

func normalNumber(text string) string {
	if len(text) > 1 && text[0] == '0' {
		if value, err := strconv.ParseUint(text, 0, 64); err == nil {
			return strconv.FormatUint(value, 10)
		}
	}
	digits := strings.ReplaceAll(text, "_", "")
	if suffix := strings.IndexAny(digits, "iufFdDlLn"); suffix > 0 {
		digits = digits[:suffix]
	}
	if !strings.ContainsAny(digits, ".eE") {
		return digits
	}
	if value, err := strconv.ParseFloat(digits, 64); err == nil {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return text
}

// maxLiteral is how many tokens a literal value may have.
const maxLiteral = 400

// Words is a set of words.
type Words map[string]bool

// WordsOf returns the words of a text.
func WordsOf(text string) Words {
	words := Words{}
	for word := range strings.FieldsSeq(text) {
		words[word] = true
	}
	return words
}

var (
	// plainWords may stand anywhere in a literal.
	plainWords = WordsOf(`true false True False nil null None undefined NaN new as const
		int int32 int64 uint uint32 uint64 float32 float64 rune bool interface long double boolean
		String Object Integer Vec HashMap ArrayList Map Set Default`)
	// wrappers are the functions and methods that only give a literal its type.
	wrappers = WordsOf(`Ok Some vec format to_string to_owned to_vec into from of asList valueOf resolve default array
		empty emptyList emptyMap emptySet list dict set tuple frozenset str bytes float Decimal BigDecimal`)
	literalMarks = WordsOf(`( ) [ ] { } , : . :: - ! & = < >`)
)

// IsPlainLiteral reports whether a span is a value made of literals, such as 3, Ok(vec![]) or {"a": None}.
func (f *File) IsPlainLiteral(s Span) bool { return f.isLiteral(s, false) }

// IsLiteral is IsPlainLiteral, but also takes a value of the program's own type, such as Point(1, 2).
func (f *File) IsLiteral(s Span) bool { return f.isLiteral(s, true) }

func (f *File) isLiteral(s Span, ownTypes bool) bool {
	if s.Len() == 0 || s.Len() > maxLiteral {
		return false
	}
	for i := s.From; i < s.To; i++ {
		switch token := f.At(i); token.Kind {
		case Template:
			return false
		case String:
			// Rust's format! takes names from inside its string.
			if f.Is(i-3, "format") && strings.Contains(token.Text, "{") {
				return false
			}
		case Mark:
			if !literalMarks[token.Text] {
				return false
			}
		case Word:
			if !f.isPartOfLiteral(i, s, ownTypes) {
				return false
			}
		}
	}
	return true
}

func (f *File) isPartOfLiteral(i int, s Span, ownTypes bool) bool {
	word := f.At(i).Text
	isKey := f.At(i).Parent >= s.From && (f.Is(i+1, "=") || f.Is(i+1, ":") && f.Language != Python)
	isCapital := unicode.IsUpper(rune(word[0]))
	switch {
	case f.Is(i, "string", "map", "any", "byte", "char"):
		// These are types only beside a bracket. Elsewhere they are variables.
		return isKey || f.Is(i-1, "]", "[") || f.Is(i+1, "[", "(")
	case plainWords[word], isKey:
		return true
	case f.Is(i+1, ".", "::"):
		// The name is a type or a package, if what follows makes a value of it.
		return isCapital || f.Is(i, "np", "numpy", "decimal")
	case f.Is(i+1, "(", "!", "{"):
		isError := strings.HasPrefix(word, "Err") || strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")
		isGoCall := f.Language == Go && !f.Is(i+1, "{")
		return wrappers[word] || ownTypes && isCapital && !isError && !isGoCall || f.Is(i+1, "{") && f.Is(i+2, "}")
	}
	return false
}

// Literals returns the values of the numbers and strings in a span.
func (f *File) Literals(s Span) []string {
	var values []string
	for i := s.From; i < s.To; i++ {
		if token := f.At(i); token.IsLiteral() {
			values = append(values, token.Value())
		}
	}
	return values
}
