package extract

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// broken records a value that does not parse and returns where scanning goes on.
func (s *scanner) broken(start int, err *jsontree.SyntaxError) int {
	s.refuse(Broken, start)
	s.fault.Syntax = err
	// Behind a double quote that is never closed, a fence and an object are the string's content.
	if err.CutOff && err.OpenQuote == `"` && err.Path != "" && !closesReasoningLater(s.text[start:]) {
		return len(s.text)
	}
	end := s.reach(start+1, 1)
	s.budget -= max(0, err.Offset-end)
	return end
}

// reach returns where a broken value that is depth levels deep at pos ends: behind its balancing
// brace, or at the next fence line or end of reasoning, whichever is first.
func (s *scanner) reach(pos, depth int) int {
	text := s.text
	closer := ""       // of the string that pos is in
	tokenStart := true // an apostrophe opens a string only where a key or a value may start
	for ; pos < len(text); pos++ {
		c, rest := text[pos], text[pos:]
		switch {
		case c == '\n' && isFenceLine(rest[1:]):
			s.unbalanced = true
			return pos
		case mayStartMark(c) && s.endsAtMark(pos, closer != ""):
			return pos
		case c == '\\' && len(rest) > 1 && rest[1] != '\n':
			pos++
		case closer != "":
			if strings.HasPrefix(rest, closer) {
				closer = ""
			}
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return s.behindClosed(pos + 1)
			}
		case c == '"' || tokenStart:
			_, closer = jsontree.Quotes(rest)
		}
		if c > ' ' {
			tokenStart = closer == "" && strings.IndexByte("{[,:", c) >= 0
		}
	}
	return len(text)
}

func (s *scanner) behindClosed(end int) int {
	if s.keysGoOn(end) {
		s.unbalanced = true
	}
	return end
}

// endsAtMark reports a mark of reasoning that is not a string's content. A draft that was dropped inside
// a string leaves that string open, so there the mark counts if it closes reasoning or starts a line.
func (s *scanner) endsAtMark(pos int, inString bool) bool {
	m := markAt(s.text[pos:])
	return m.namesReasoning && (!inString || m.closes && (s.reasoning != "" || s.text[pos-1] == '\n'))
}
