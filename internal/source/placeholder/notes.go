package placeholder

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
)

// maxPhrase is the length of the longest comment or message that is taken for a placeholder.
const maxPhrase = 160

// containsAny comes before each regular expression of this package, since it is faster and nearly all
// lines have none of the words.
func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// commentWords returns a short comment in lower case, without its delimiters and brackets.
func commentWords(comment string) string {
	if len(comment) > maxPhrase {
		return ""
	}
	words := strings.Trim(strings.ToLower(comment), " \t/*#<!->;%{}[]()=_")
	return strings.ReplaceAll(words, "…", "...")
}

var todoWord = lazy.Compile(`\b(?:TODO|FIXME|XXX|HACK)\b`)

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
