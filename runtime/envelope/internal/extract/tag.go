package extract

import "strings"

// tag handles the < at start, which is no mark of reasoning, and returns where scanning goes on.
func (s *scanner) tag(start int) int {
	switch rest := s.text[start:]; {
	case s.reasoning != "":
	case strings.HasPrefix(rest, "<!--"):
		return s.comment(start)
	case strings.HasPrefix(rest, "<code>"):
		return s.element(start, "<code>", "</code>")
	}
	return start + 1
}

// comment skips an HTML comment. One that starts a line may hold several paragraphs.
func (s *scanner) comment(start int) int {
	if s.lineAt(start).first != start {
		return s.element(start, "<!--", "-->")
	}
	if !s.noCommentCloser {
		if length := strings.Index(s.text[start:], "-->"); length >= 0 {
			return s.sample(start, start+length, prose)
		}
	}
	s.noCommentCloser = true
	return start + 1
}

// element skips inline HTML whose content is not the agent's own word. Without its closer in the
// same paragraph, the opener is only mentioned.
func (s *scanner) element(start int, opener, closer string) int {
	content := start + len(opener)
	pos := content
	for ; pos < len(s.text) && !s.endsParagraph(pos) && !strings.HasPrefix(s.text[pos:], opener); pos++ {
		if strings.HasPrefix(s.text[pos:], closer) {
			return s.inlineSample(content, pos)
		}
	}
	s.budget -= pos - content
	return start + 1
}
