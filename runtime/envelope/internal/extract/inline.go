package extract

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// span handles the backticks from start to content, which may open inline code. Inline code is a
// sample unless it is the whole answer, or is a fence that was written on one line.
func (s *scanner) span(start, content int) int {
	if isAt(s.text, start-1, `\`) {
		return start + 1
	}
	length := content - start
	end, closed := s.spanEnd(content, length)
	if !closed {
		s.budget -= end - content
		return content
	}
	wholeAnswer := start == s.answerStart && jsontree.SkipBlank(s.text, end+length) == len(s.text)
	if wholeAnswer || length >= fenceLength {
		first := jsontree.SkipBlank(s.text, wordEnd(s.text, content, ""))
		if objectEnd, whole := s.probe(first); whole && jsontree.SkipBlank(s.text, objectEnd) == end {
			return max(s.brace(first), end+length)
		}
	}
	return s.inlineSample(content, end) + length
}

// spanEnd finds the next run of exactly length backticks in the paragraph.
func (s *scanner) spanEnd(pos, length int) (end int, closed bool) {
	for pos < len(s.text) && !s.endsParagraph(pos) {
		if s.text[pos] != '`' {
			pos++
			continue
		}
		if end = runEnd(s.text, pos, "`"); end-pos == length {
			return pos, true
		}
		pos = end
	}
	return pos, false
}

// endsParagraph reports a line break that inline code does not cross. A line that starts an object
// or a tag counts, so that a stray backtick hides neither the envelope nor the end of the reasoning.
func (s *scanner) endsParagraph(pos int) bool {
	if s.text[pos] != '\n' {
		return false
	}
	first := runEnd(s.text, pos+1, " \t\r")
	startsMark := isAt(s.text, first, "<") || markAt(s.text[first:]).namesReasoning
	return startsMark || isAt(s.text, first, "\n") || isAt(s.text, pos+1, "{") || startsFence(s.text[first:])
}

func (s *scanner) inlineSample(start, end int) int {
	// A brace that is left open may be the envelope's, behind a backtick that opened nothing.
	if code := s.text[start:end]; startsAsData(code) || strings.Count(code, "{") > strings.Count(code, "}") {
		return s.sample(start, end, prose)
	}
	return s.sample(start, end, program)
}

// inQuotedLine reports whether pos is in a block quote or in indented code. The answer's first line
// is neither, since some agents print a prompt sign or a margin before their reply.
func (s *scanner) inQuotedLine(pos int) bool {
	line := s.lineAt(pos)
	if s.inFence || s.reasoning != "" || line.first <= s.answerStart {
		return false
	}
	return s.text[line.first] == '>' || line.first-line.start >= 4 || s.text[line.start] == '\t'
}

// quotedLine handles the { or [ at start, in a block quote or in indented code. It is a claim only
// if no other text shares its lines or the code block.
func (s *scanner) quotedLine(start int) int {
	line := s.lineAt(start)
	if start == line.first && s.text[start] == '[' {
		return s.bracket(start)
	}
	if start == line.first && !isAt(s.text, runStart(s.text, start, " \t\r\n")-1, "([,=") {
		end, whole := s.probe(start)
		if after := runEnd(s.text, end, " \t\r"); !whole || after == len(s.text) || s.text[after] == '\n' {
			return s.brace(start)
		}
	}
	return s.sample(start, line.end, prose)
}

// probe reads the object at start, if one starts there, without recording it.
func (s *scanner) probe(start int) (end int, whole bool) {
	if !isAt(s.text, start, "{") || !s.startsObject(start) {
		return start, false
	}
	end, err := s.reader.Try(s.text, start)
	s.budget -= end - start
	return end, err == nil
}

// sample skips text that is not the agent's own word, and returns its end.
func (s *scanner) sample(start, end int, sort passage) int {
	if s.fault != nil && s.fault.Reason == NoObject {
		if i := strings.Index(s.text[start:end], `{`); i >= 0 {
			s.refuse(OnlySample, start+i)
		}
	}
	s.review(end, sort)
	return end
}
