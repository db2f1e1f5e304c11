package extract

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

func startsFence(text string) bool {
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

func isFenceLine(line string) bool { return startsFence(strings.TrimLeft(line, " \t")) }

// fence handles the run of backticks or tildes at start. It opens a json fence if the language is
// followed by the line's end or by an object; in "a ```json block" it is only mentioned.
func (s *scanner) fence(start int) int {
	rest := strings.TrimLeft(strings.TrimLeft(s.text[start:], s.text[start:start+1]), " \t")
	pos := len(s.text) - len(rest)
	language := rest[:jsontree.WordLen(rest)]
	if !strings.EqualFold(language, "json") && !strings.EqualFold(language, "jsonc") && !strings.EqualFold(language, "json5") {
		return pos
	}
	pos += len(language)
	content := jsontree.SkipBlank(s.text, pos)
	if content < len(s.text) && s.text[content] != '{' && !strings.Contains(s.text[pos:content], "\n") {
		if !s.startsLine(start) {
			return pos
		}
		// At the start of a line, more words are the fence's attributes.
		line, _, _ := strings.Cut(s.text[pos:], "\n")
		if strings.ContainsAny(line, "{`<") {
			return pos
		}
		content = pos + len(line)
	}
	s.fenceContent = s.nextToken(content)
	if s.fenceContent == len(s.text) || startsFence(s.text[s.fenceContent:]) {
		s.refuse(EmptyFence, start)
	}
	return s.fenceContent
}

func (s *scanner) startsLine(pos int) bool {
	before := strings.TrimRight(s.text[:pos], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// fillsFence reports whether text[start:end] is all that the last json fence holds.
func (s *scanner) fillsFence(start, end int) bool {
	rest := s.text[jsontree.SkipFiller(s.text, end):]
	// The closing fence may be missing or cut short, since none of the JSON is.
	return start > 0 && start == s.fenceContent && (startsFence(rest) || strings.Trim(rest, "`~") == "")
}
