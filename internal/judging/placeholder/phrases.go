package placeholder

import (
	"regexp"
	"slices"
	"strings"
)

// This file knows the wording of placeholders. Each test looks for a plain word before it runs a
// regular expression, since nearly all lines have none.

// maxPhrase is the length of the longest comment or message that is taken for a placeholder.
const maxPhrase = 160

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// commentWords returns a short comment in lower case, without its delimiters and brackets.
func commentWords(comment string) string {
	if len(comment) > maxPhrase {
		return ""
	}
	words := strings.Trim(strings.ToLower(comment), " \t/*#<!->{}[]()=_")
	return strings.ReplaceAll(words, "…", "...")
}

const (
	things = `(?:code|file|function|func|method|class|implementation|logic|component|module|content|body|import|test|case|route|handler|` +
		`field|prop|properties|property|style|config|configuration|script|struct|helper|endpoint|definition|section|line|setup|option|type|step)(?:e?s)?`
	someWords = `(?:[\w'-]+ ){0,3}`
	// rest names code that the reader is expected to have already.
	rest = `(?:(?:keep|leave|insert|paste|add) )?(?:all )?(?:the |your )?(?:rest of|remainder of|remaining|existing|previous|original|other|unchanged) ` + someWords + things
	// asBefore says that code is not shown.
	asBefore  = `(?:(?:is |are |remains? |stays? )?(?:unchanged|the same|same as (?:before|above)|as (?:before|above|is)|omitted|elided)|remains?|(?:goes? |continues? )?here)`
	phraseEnd = `[\s.)\]]*$`
)

var (
	// omission is a comment that stands for code even without an ellipsis.
	omission = regexp.MustCompile(`^(?:` +
		`(?:the )?(?:rest|remainder) of ` + someWords + things + `|(?:keep )?existing code|` +
		`(?:` + rest + `|the rest|rest|everything else)[ ,:(]+` + asBefore + `|` +
		someWords + things + ` (?:omitted|elided|truncated)|.*(?:omitted|removed|truncated|skipped) for brevity|` +
		`(?:(?:put|add|insert|write) )?your ` + someWords + `(?:code|implementation|logic) (?:goes )?here|` +
		someWords + `(?:code|implementation|logic) (?:goes|would go|will go) here|(?:implementation|code) here` +
		`)` + phraseEnd)
	// elision is a comment that stands for code if it begins or ends with an ellipsis.
	elision = regexp.MustCompile(`^(?:` + rest + `\b|(?:the )?rest(?: of\b|$)|(?:more|additional) ` + someWords + things + `(?: here)?$|` +
		someWords + `(?:unchanged|omitted|same as (?:before|above)|as before|remains? the same)\b)`)
)

// standsForCode reports a comment that takes the place of code. One that goes on from the line above
// may be the end of a sentence, so it needs an ellipsis.
func standsForCode(words string, goesOn bool) bool {
	if !containsAny(words, "...", "rest", "remain", "exist", "unchanged", "same", "as ", "omitted", "elided", "truncated", "brevity", "here") {
		return false
	}
	phrase := strings.Trim(words, ". ()[]")
	if strings.HasPrefix(words, "...") || strings.HasSuffix(words, "...") {
		return elision.MatchString(phrase) || omission.MatchString(phrase)
	}
	return !goesOn && omission.MatchString(phrase)
}

var (
	stubCode = regexp.MustCompile(`\b(?:raise|throw)[ (]+(?:new )?(?:\w+\.)*NotImplemented(?:Error|Exception)?\b|\b(?:todo|unimplemented)!\s*[({\[]|(?:^|[=\s{])TODO\(`)
	// failure is code that ends a function with the message that follows it.
	failure = regexp.MustCompile(`\b(?:raise|throw|die)\b|\b(?:panic!?|fatalError|error|reject)\(|\breturn\b.*\b(?:errors\.New|Errorf?|Err)\(`)
	// stubMessage has no place for a value: "mode %s is not implemented" refuses an input, and is no stub.
	stubMessage = regexp.MustCompile(`^[^%{]*\b(?:not (?:yet )?implemented|unimplemented|implement me)\b[^%{]*$|^todo\b`)
	stubComment = regexp.MustCompile(`^(?:stub\W+)?(?:not (?:yet )?implemented(?: yet)?|unimplemented)\W*$`)
)

// isStub reports a line that fails in place of doing the work. The call is the line that the
// statement began on, if that is another.
func isStub(l line, code, comment, call string) bool {
	if containsAny(code, "NotImplemented", "todo!", "unimplemented!", "TODO(") && stubCode.MatchString(code) {
		return true
	}
	if strings.Contains(comment, "implemented") && stubComment.MatchString(comment) {
		return true
	}
	if !containsAny(l.text, "mplement", "MPLEMENT", "TODO", "todo", "Todo") {
		return false
	}
	message := l.part(inString)
	// Only a to-do in capitals or on its own is a note. "Todo not found" is about an application's data.
	aboutData := strings.HasPrefix(message, "Todo ") || strings.HasPrefix(message, "todo ")
	return len(message) <= maxPhrase && !aboutData && stubMessage.MatchString(strings.ToLower(message)) && failure.MatchString(call+code)
}

var todoWord = regexp.MustCompile(`\b(?:TODO|FIXME|XXX|HACK)\b`)

func isTodo(comment, words string) bool {
	return containsAny(comment, "TODO", "FIXME", "XXX", "HACK") && todoWord.MatchString(comment) ||
		strings.HasPrefix(words, "todo:") || strings.HasPrefix(words, "fixme:")
}

func silencesLinter(comment, code string) bool {
	return containsAny(comment, "noqa", "NOQA", "nolint", "NOLINT", "lint:ignore", "nosec", "NOSONAR", "lint-disable", "lint:disable", "lint: disable", "lint-ignore",
		"@ts-ignore", "@ts-expect-error", "@ts-nocheck", "biome-ignore", "type: ignore", "type:ignore", "pyright: ignore", "mypy: ignore-errors",
		"rubocop:disable", "shellcheck disable", "phpcs:ignore", "@phpstan-ignore") ||
		containsAny(code, "#[allow(", "#![allow(", "@SuppressWarnings", "@Suppress(", "#pragma warning disable", "diagnostic ignored")
}
