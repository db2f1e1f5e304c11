package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

var reasoningTags = []string{"think", "thinking", "thought", "thoughts", "reasoning", "reflection", "scratchpad"}

// tagEnd matches what follows a tag's name. Attributes end in a quote, and hold neither < nor >.
var tagEnd = regexp.MustCompile(`^(?: [ -;=?-~]*["'])? ?>`)

// reasoningTag returns the name of the reasoning tag that text starts with, or "".
func reasoningTag(text string) (name string, closes bool) {
	rest, isTag := strings.CutPrefix(text, "<")
	rest, closes = strings.CutPrefix(rest, "/")
	if !isTag {
		return "", false
	}
	end := wordEnd(rest, 0, "")
	if name = strings.ToLower(rest[:end]); slices.Contains(reasoningTags, name) && tagEnd.MatchString(rest[end:]) {
		return name, closes
	}
	return "", false
}

func closesReasoningLater(text string) bool {
	for i := strings.Index(text, "</"); i >= 0; i = strings.Index(text, "</") {
		if _, closes := reasoningTag(text[i:]); closes {
			return true
		}
		text = text[i+2:]
	}
	return false
}

// tag handles the < at start and returns where scanning goes on.
func (s *scanner) tag(start int) int {
	rest := s.text[start:]
	switch name, closes := reasoningTag(rest); {
	case closes && (s.reasoning == "" || s.reasoning == name):
		s.found = found{answerStart: jsontree.SkipBlank(s.text, start+strings.IndexByte(rest, '>')+1)}
		s.refuse(NoObject, start)
	case s.reasoning != "":
	case name != "":
		s.reasoning, s.reasoningStart = name, start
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
