package extract

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

const fenceLength = 3

var (
	jsonLanguages     = []string{"json", "jsonc", "json5"}
	dataLanguages     = []string{"yaml", "yml", "toml"}
	plainLanguages    = []string{"", "text", "txt", "plain", "plaintext"}
	markdownLanguages = []string{"markdown", "md"}
)

func startsFence(text string) bool {
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

func isFenceLine(line string) bool { return startsFence(strings.TrimLeft(line, " \t")) }

// fence is a run of backticks or tildes, with the language that follows it.
type fence struct {
	start, runEnd int
	language      string
	languageEnd   int
}

func fenceAt(text string, start int) fence {
	end := runEnd(text, start, text[start:start+1])
	word := runEnd(text, end, " \t")
	languageEnd := wordEnd(text, word, "0123456789+#_-")
	return fence{start, end, strings.ToLower(text[word:languageEnd]), languageEnd}
}

func (f fence) length() int { return f.runEnd - f.start }

// ticks handles the run of backticks or tildes at start and returns where scanning goes on.
func (s *scanner) ticks(start int) int {
	if end := runEnd(s.text, start, s.text[start:start+1]); end-start < fenceLength {
		return s.span(start, end)
	}
	f := fenceAt(s.text, start)
	switch {
	case slices.Contains(jsonLanguages, f.language):
		return s.jsonFence(f)
	case s.reasoning != "":
		// Reasoning often leaves a fence open, which must not hide the tag that ends it.
		return f.runEnd
	case s.inFence && (f.language == "" || !s.startsLine(start)):
		s.inFence = false
		return f.runEnd
	case f.language == "" && s.wrapper > 0 && f.length() >= s.wrapper && !s.opensObject(f.runEnd):
		s.wrapper = 0
		return f.runEnd
	}
	if content, opens := s.contentOf(f); opens {
		return s.otherFence(f, content)
	}
	if s.text[start] == '`' {
		return s.span(start, f.runEnd)
	}
	return f.runEnd
}

// opensObject reports whether an object follows pos on the same line or the next.
func (s *scanner) opensObject(pos int) bool {
	if pos = runEnd(s.text, pos, " \t\r"); isAt(s.text, pos, "\n") {
		pos = runEnd(s.text, pos+1, " \t")
	}
	return isAt(s.text, pos, "{") && s.startsObject(pos)
}

// startsLine reports whether only indentation, or the marks of a quote or a list, come before pos.
func (s *scanner) startsLine(pos int) bool {
	before := runStart(s.text, pos, " \t>-*+.)0123456789")
	return before == 0 || s.text[before-1] == '\n' || pos == s.answerStart
}

// jsonFence opens a json fence if the language is followed by the line's end or by an object. In
// "a ```json block" the fence is only mentioned.
func (s *scanner) jsonFence(f fence) int {
	pos := f.languageEnd
	content := jsontree.SkipBlank(s.text, pos)
	if content < len(s.text) && !isAt(s.text, content, "{[") && !strings.Contains(s.text[pos:content], "\n") {
		if !s.startsLine(f.start) {
			return pos
		}
		// At the start of a line, more words are the fence's attributes.
		if content = s.lineAt(pos).end; strings.ContainsAny(s.text[pos:content], "{`<") {
			return pos
		}
	}
	s.fenceContent, s.inFence = s.nextToken(content), true
	switch rest := s.text[s.fenceContent:]; {
	case rest == "" || startsFence(rest):
		s.refuse(EmptyFence, f.start)
	case isAt(rest, 0, "{["):
	case s.FenceOnly:
		s.refuse(NotInFence, f.start)
	default:
		s.refuse(NotAnObject, s.fenceContent)
		if s.reasoning == "" {
			s.inFence = false
			end, _ := s.fenceEnd(f, s.fenceContent)
			return end
		}
	}
	return s.fenceContent
}

// contentOf returns where the content of a fence starts, if the run opens one. A run in the middle
// of a line does so only if nothing but its language, or an object, follows it.
func (s *scanner) contentOf(f fence) (content int, opens bool) {
	end := s.lineAt(f.start).end
	rest := runEnd(s.text, f.languageEnd, " \t\r")
	if s.text[f.start] == '~' && !s.startsLine(f.start) || s.text[f.start] == '`' && strings.Contains(s.text[rest:end], "```") {
		return 0, false
	}
	if isAt(s.text, rest, "{") && s.startsObject(rest) {
		return rest, true
	}
	return end, rest == end || s.startsLine(f.start)
}

// otherFence handles a fence in any language but JSON. It is a claim if it holds nothing but an
// object, and otherwise a sample.
func (s *scanner) otherFence(f fence, content int) int {
	first := jsontree.SkipBlank(s.text, content)
	isMarkdown := slices.Contains(markdownLanguages, f.language)
	wrapsFence := startsFence(s.text[first:]) && fenceAt(s.text, first).language != ""
	if isMarkdown && (wrapsFence || f.start == s.answerStart) || f.language == "" && wrapsFence && f.length() > fenceLength {
		s.wrapper = f.length()
		return first
	}
	// An object that is broken is read too, so that the refusal says what is wrong with it.
	if end, whole := s.probe(first); end > first && (!whole || s.endsFence(jsontree.SkipBlank(s.text, end)) || s.keysGoOn(end)) {
		s.inFence = true
		return first
	}
	s.inFence = false
	end, closed := s.fenceEnd(f, content)
	isPlain := slices.Contains(plainLanguages, f.language)
	switch {
	case slices.Contains(dataLanguages, f.language), isAt(s.text, s.nextToken(first), "{"), isPlain && startsAsData(s.text[first:]):
		return s.sample(content, end, data)
	case !closed:
		// The run may have been no opener, and then the agent's last word is behind it.
		return s.sample(content, end, prose)
	case isPlain, startsWithKey(s.text[first:]):
		return s.sample(content, end, output)
	}
	return s.sample(content, end, program)
}

// fenceEnd returns the offset behind the run that closes a fence. Agents nest fences of one length,
// so a line with a language opens an inner fence. A fence that is never closed ends at the first
// place where its writer may have thought it closed.
func (s *scanner) fenceEnd(f fence, content int) (end int, closed bool) {
	run := s.text[f.start:f.runEnd]
	depth, likelyEnd := 1, len(s.text)
	for start := content; start < len(s.text); {
		end = lineEnd(s.text, start)
		first := runEnd(s.text, start, " \t>")
		switch line := strings.TrimRight(s.text[first:end], " \t\r"); {
		case strings.HasPrefix(line, run) && fenceAt(s.text, first).language == "":
			if depth--; depth == 0 {
				return fenceAt(s.text, first).runEnd, true
			}
		case strings.HasPrefix(line, run):
			depth, likelyEnd = depth+1, min(likelyEnd, first)
		case markAt(s.text[first:end]).closesReasoning():
			likelyEnd = min(likelyEnd, first)
		case strings.HasSuffix(line, run):
			likelyEnd = min(likelyEnd, first+len(line))
		}
		// Searching to the end again for each fence would take quadratic time.
		if s.fenceLeftOpen && likelyEnd < len(s.text) {
			break
		}
		start = end + 1
	}
	s.fenceLeftOpen = true
	return likelyEnd, false
}

// endsFence reports whether a closing fence is at pos. It may be missing or cut short, since none
// of the JSON is.
func (s *scanner) endsFence(pos int) bool {
	return startsFence(s.text[pos:]) || runEnd(s.text, pos, "`~") == len(s.text)
}

// fillsFence reports whether text[start:end] is all that the last json fence holds.
func (s *scanner) fillsFence(start, end int) bool {
	return start > 0 && start == s.fenceContent && s.endsFence(jsontree.SkipFiller(s.text, end))
}
