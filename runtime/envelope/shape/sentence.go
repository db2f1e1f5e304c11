package shape

import (
	"strings"
	"unicode/utf8"
)

// Sentence readies a doc for other text to follow it. It ends the doc with a full stop, unless the
// doc is empty or has such a mark of its own, perhaps inside a closing bracket or quote.
func Sentence(doc string) string {
	doc = strings.TrimSpace(doc)
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(doc, `)"'”’`))
	if doc == "" || strings.ContainsRune(".!?…。！？", last) {
		return doc
	}
	return strings.TrimRight(doc, ",;: ") + "."
}

// Continue returns a doc with more text after it, so that the two read as sentences. If either is
// empty, the other comes back as it is.
func Continue(doc, more string) string {
	if doc == "" || more == "" {
		return doc + more
	}
	return Sentence(doc) + " " + more
}
