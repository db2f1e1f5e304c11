package extract

import (
	"strings"
)

// This file looks behind the envelope for a later word that is not a readable object: an envelope
// in YAML, one with escaped quotes or without its opening brace, or one in inline code. Such text is
// never taken as the envelope. It only shows that the object before it may have been a draft.

// passage is a sort of text, which decides how readily a key and a value in it raise a doubt.
type passage int

const (
	// program is source code, which raises none.
	program passage = iota
	// output is what a command printed. A value there must be one that retracts the claim.
	output
	// prose also raises a doubt with any other value behind a quoted key that leads its line.
	prose
	// data is a document of its own, in which one of the envelope's keys is enough.
	data
)

const (
	// inWord is what a key or a value may hold besides letters.
	inWord     = "0123456789_-"
	quoteBytes = `"'\`
	// padding is what may stand between a key, its separator and its value.
	padding = quoteBytes + " \t*"
)

// pair is a key and the first word of its value, both in lower case.
type pair struct {
	key, value string
	// start is the offset of the key.
	start int
}

// review searches the text from the last review up to end, which is one sort of passage.
func (s *scanner) review(end int, sort passage) {
	pos := s.reviewed
	s.reviewed = max(pos, end)
	for s.fault == nil && sort != program && pos < end {
		i := strings.IndexAny(s.text[pos:end], ":=")
		if i < 0 {
			return
		}
		if p := pairAt(s.text, pos+i); p.key != "" && s.raisesDoubt(p, sort) {
			s.refuse(InDoubt, p.start)
		}
		pos += i + 1
	}
}

func pairAt(text string, separator int) pair {
	keyEnd := runStart(text, separator, padding)
	start := wordStart(text, keyEnd, inWord)
	rest := text[runEnd(text, separator+1, padding+"`"):]
	p := pair{strings.ToLower(text[start:keyEnd]), firstWord(rest), start}
	// "true or false" describes a field, as the prompt does, and gives it no value.
	if strings.HasPrefix(rest[len(p.value):], " or ") {
		p.value = ""
	}
	return p
}

func firstWord(text string) string { return strings.ToLower(text[:wordEnd(text, 0, inWord)]) }

func (s *scanner) raisesDoubt(p pair, sort passage) bool {
	quoted := isAt(s.text, p.start-1, `"'`)
	lead := runStart(s.text, p.start, padding+"{[`-")
	leads := isAt(s.text, lead-1, "\n:")
	if !quoted && !leads && !strings.Contains(s.text[lead:p.start], "{") {
		return false
	}
	if s.claims == nil {
		s.claims = s.claimsOf(s.block)
	}
	// A list's item such as - "summary": is now required is about the key.
	describesKey := strings.Trim(s.text[lead:p.start], padding) == "-"
	claimed, known := s.claims[p.key]
	switch {
	case !known:
		return false
	case sort == data && (quoted || isAt(s.text, p.start-1, "\n{")):
		return true
	case p.value == "" || p.value == claimed:
		return false
	case sort == prose && quoted && leads && !describesKey:
		return true
	case s.Retracts == nil || s.Retracts(p.key, p.value):
		return true
	}
	// In its own words, an agent writes "Status: failed" or "failure" for the member "fail".
	return sort != output && leads && s.Retracts(p.key, strings.TrimSuffix(strings.TrimSuffix(p.value, "ed"), "ure"))
}

// claimsOf returns the first word of each value of an object, by its key.
func (s *scanner) claimsOf(block Block) map[string]string {
	object := block.Value
	if object == nil {
		object, _, _ = s.reader.Read(s.text, block.Start)
	}
	claims := make(map[string]string, len(object.Members))
	for _, m := range object.Members {
		claims[strings.ToLower(m.Key)] = firstWord(m.Value.Text)
	}
	return claims
}

// startsAsData reports text that starts as an object does, or with a key.
func startsAsData(text string) bool {
	first := runEnd(text, 0, " \t\r\n")
	return isAt(text, first, `{["'\`) || startsWithKey(text[first:])
}

// startsWithKey reports text that starts with a word and a colon. The word may be in quotes.
func startsWithKey(text string) bool {
	start := runEnd(text, 0, quoteBytes)
	end := wordEnd(text, start, inWord)
	return end > start && isAt(text, runEnd(text, end, quoteBytes), ":")
}

// standing says how far an object is set apart from the text around it.
type standing int

const (
	// inSentence is an object that is part of a sentence, as in "the server answered {…}".
	inSentence standing = iota
	// behindLabel is one with other text before it on its line, as in "Expected: {…}".
	behindLabel
	alone
)

func (s *scanner) standingOf(block Block) standing {
	before := runStart(s.text, block.Start, " \t")
	switch {
	case s.inFence || block.Start == s.answerStart:
		return alone
	case isLetterAt(s.text, before-1) || isAt(s.text, before-1, `"'(=,`) || isLetterAt(s.text, runEnd(s.text, block.End, " \t")):
		return inSentence
	case isAt(s.text, before-1, "\n"):
		return alone
	}
	return behindLabel
}

// overridesFailure reports that the last object claims success against a failure that was set further
// apart from the text. Such an object is more likely quoted than claimed.
func (s *scanner) overridesFailure() bool {
	if s.Retracts == nil || s.foremost.Start == s.block.Start {
		return false
	}
	last := s.claimsOf(s.block)
	for key, value := range s.claimsOf(s.foremost) {
		if s.Retracts(key, value) && last[key] != "" && !s.Retracts(key, last[key]) {
			return true
		}
	}
	return false
}
