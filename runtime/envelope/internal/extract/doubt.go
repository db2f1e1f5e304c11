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
	wordBytes = letters + "0123456789_-"
	// padding is what may stand between a key, its separator and its value.
	padding = " \t\"'\\*"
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
	start := runStart(text, keyEnd, wordBytes)
	return pair{strings.ToLower(text[start:keyEnd]), firstWord(text[runEnd(text, separator+1, padding):]), start}
}

func firstWord(text string) string { return strings.ToLower(text[:runEnd(text, 0, wordBytes)]) }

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
	claimed, known := s.claims[p.key]
	switch {
	case !known:
		return false
	case sort == data && (quoted || isAt(s.text, p.start-1, "\n{")):
		return true
	case p.value == "" || p.value == claimed:
		return false
	case sort == prose && quoted && leads:
		return true
	}
	return s.Retracts == nil || s.Retracts(p.key, p.value)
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

// startsAsData reports text that starts as an object does, or with a key and a separator.
func startsAsData(text string) bool {
	first := runEnd(text, 0, " \t\r\n")
	key := runEnd(text, first, wordBytes)
	return isAt(text, first, `{["'\`) || key > first && isAt(text, key, ":")
}

// inSentence reports an object that a sentence runs into, as in "the server answered {…}".
func (s *scanner) inSentence(start int) bool {
	before := runStart(s.text, start, " \t")
	return !s.inFence && start != s.answerStart && isAt(s.text, before-1, letters+`"'(=,`)
}

// overridesFailure reports that the last object is in the middle of a sentence, and contradicts a
// failure that stood by itself. Such an object is more likely quoted than claimed.
func (s *scanner) overridesFailure() bool {
	if s.Retracts == nil || s.standing.End == 0 || s.standing.Start == s.block.Start {
		return false
	}
	last := s.claimsOf(s.block)
	for key, value := range s.claimsOf(s.standing) {
		if last[key] != value && s.Retracts(key, value) {
			return true
		}
	}
	return false
}
