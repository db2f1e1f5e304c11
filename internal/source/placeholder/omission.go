package placeholder

import (
	"strings"
	"unicode"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/lexer"
)

// The parts of the phrases with which a writer leaves code out.
const (
	things = `(?:(?:code|file|function|func|method|class|implementation|logic|component|module|content|body|import|test|case|route|handler|` +
		`field|prop|properties|property|style|config|configuration|script|struct|helper|endpoint|definition|section|line|setup|option|type|step|` +
		`export|rule|setting|dependencies|entries|job|template|markup|program)(?:e?s)?|[\w-]+\.\w+|\w+\(\))`
	someWords = `(?:[\w'-]+ ){0,3}`
	// rest names code that the reader is expected to have already.
	rest = `(?:(?:keep|leave|insert|paste|add|and) )?(?:all )?(?:the |your )?(?:rest of|remainder of|remaining|existing|previous|original|other|unchanged) ` + someWords + things
	// asBefore says that code is not shown.
	asBefore = `(?:(?:is |are |remains? |stays? |kept |left )?(?:unchanged|untouched|the same(?: as before)?|same as (?:before|above)|as (?:before|above|is|it was)|omitted|elided)|` +
		`remains?|(?:goes? |continues? )here)`
	phraseEnd = `[\s.)\]]*$`
)

var (
	// omissionPhrase stands for code even without an ellipsis.
	omissionPhrase = lazy.Compile(`^(?:` +
		`keep (?:the )?existing code|(?:existing|rest of (?:the |your )?) ?code here|` +
		`(?:` + rest + `|the rest|rest|everything else|everything (?:above|below))[ ,:(]+` + asBefore + `(?: above| below| here)?|` +
		someWords + things + ` (?:omitted|elided)|.*(?:omitted|removed|truncated|skipped) for brevity|` +
		`(?:(?:put|add|insert|write) )?your ` + someWords + `(?:code|implementation|logic) (?:goes )?here|` +
		someWords + `(?:code|implementation|logic) (?:goes|would go|will go) here|(?:implementation|code) here` +
		`)` + phraseEnd)
	// headingPhrase stands for code, unless it is the heading of the code below it.
	headingPhrase = lazy.Compile(`^(?:(?:the )?(?:rest|remainder) of ` + someWords + things + `|existing code|` + rest + ` here)` + phraseEnd)
	// elisionPhrase stands for code if an ellipsis is before or behind it.
	elisionPhrase = lazy.Compile(`^(?:` + rest + `(?:\W|$)|(?:and )?(?:the )?rest(?: of\b|$)|(?:\d+ )?(?:more|additional) ` + someWords + things + `(?: here)?$|` +
		`(?:code|implementation|snip|truncated|no changes?(?: here| below| above)?)$|` +
		`(?:\S+ ){0,3}(?:unchanged|omitted|same as (?:before|above)|as before|(?:remains?|stays?) the same)\b)`)
	// nestedComment is a comment inside a comment, as in the example of a doc comment.
	nestedComment = lazy.Compile(`^(?://[/!]?|\*|#)\s+(?://|/\*|#)`)
	// indentedComment is a line of such an example, if the comment began above it.
	indentedComment = lazy.Compile(`^(?://[/!]?|\*|#)(?: ?\t| {3})`)
)

// likelihood says how sure it is that a line stands for omitted code.
type likelihood int

const (
	unlikely likelihood = iota
	possibly
	surely
)

// omissionOn judges a line by its wording, and by whether it is part of a longer comment.
func (f *finder) omissionOn(l line, comment, code string) likelihood {
	// An ellipsis with words behind it is no language's code, so it counts in another language's comment, or in none.
	if bare := strings.TrimLeft(code, "[(/# "); comment == "" && (strings.HasPrefix(bare, "... ") || strings.HasPrefix(bare, "… ")) && strings.Count(bare, " ") > 1 {
		comment, code = code, ""
	}
	words := commentWords(comment)
	if !containsAny(words, "...", "rest", "remain", "exist", "unchanged", "untouched", "same", "as ", "omitted", "elided", "brevity", "here") {
		return unlikely
	}
	if nestedComment.MatchString(comment) || f.addedComment != "" && indentedComment.MatchString(comment) {
		return unlikely
	}
	phrase := strings.Trim(words, ". ()[]")
	below := f.lineAt(l.next)
	switch {
	case words == "...":
		if f.addedComment == "" {
			return possibly
		}
	case strings.HasPrefix(words, "...") || strings.HasSuffix(words, "...") && !strings.HasSuffix(words, ", ..."):
		if elisionPhrase.MatchString(phrase) || omissionPhrase.MatchString(phrase) {
			return surely
		}
	case code == "" && (runsOn(f.addedComment, comment) || below.startsWith(lexer.Comment) && runsOn(comment, below.text)):
		// The words are a part of a longer sentence.
	case omissionPhrase.MatchString(phrase):
		return surely
	case headingPhrase.MatchString(phrase):
		if code == "" && below.startsWith(lexer.Code) && below.indent == l.indent && !containsAny(comment, "(", "[") {
			return possibly
		}
		return surely
	}
	return unlikely
}

// runsOn reports whether the sentence on one line of a comment goes on in the next.
func runsOn(first, second string) bool {
	first, second = strings.TrimSpace(first), strings.TrimLeft(second, " \t/*#;%-!")
	return first != "" && second != "" && unicode.IsLower(rune(second[0])) && !strings.ContainsAny(first[len(first)-1:], ".:!?/*#=-")
}
