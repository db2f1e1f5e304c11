package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Each family of models sets its reasoning off with marks of its own. They have one form: a name in
// some sort of brackets, with a slash or a word such as "end" in the closing one.

// mark is one such name with its brackets. The zero value is no mark.
type mark struct {
	// name is the same in an opener and its closer. That of a special token, as in <|end|>, starts with a bar.
	name           string
	closes         bool
	length         int
	namesReasoning bool
	// mayBeProse is set for a form that text uses too, such as [THINKING] or <thought-bubble>.
	mayBeProse bool
}

// brackets is one way to enclose a mark's name.
type brackets struct {
	left, right                      string
	takesAttributes, isToken, closes bool
}

const (
	maxNameLength = 80
	// inName is what a name may hold besides letters.
	inName = "0123456789_:-"
	// anyTokenEnd is the name of <|end|>, which closes whatever a special token has opened.
	anyTokenEnd = "|"
	channel     = "|channel"
	innerVoice  = "|inner"
	triangle    = "◁"
	// tokenSpace stands between the words of some special tokens, as in <｜end▁of▁thinking｜>.
	tokenSpace = "▁"
	// A server that strips special tokens leaves these words of the marks around an analysis channel.
	strippedOpener = "analysis"
	strippedCloser = "assistantfinal"
)

var (
	allBrackets = [...]brackets{
		{left: "<", right: ">", takesAttributes: true},
		{left: "[", right: "]"},
		{left: triangle, right: "▷"},
		{left: "<|", right: "|>", isToken: true},
		{left: "<｜", right: "｜>", isToken: true},
		{left: "<|", right: ">", isToken: true},
		{left: "<", right: "|>", isToken: true, closes: true},
	}

	reasoningWords = []string{
		"think", "thinking", "thought", "thoughts", "reasoning", "reflection", "scratchpad", "scratch",
		"monologue", "deliberation", "cot",
	}

	// attributes end in a quote, and hold neither < nor >.
	attributes = regexp.MustCompile(`^(?: [ -;=?-~]*["'])? ?`)
	// finalChannel matches what follows <|channel|> where the answer starts.
	finalChannel = regexp.MustCompile(`^ ?final(?:[ -~]{0,40}?<\|message\|>)?`)
)

func mayStartMark(c byte) bool {
	return c == '<' || c == '[' || c == triangle[0] || c == strippedCloser[0]
}

// startsStrippedChannel reports a reply such as "analysisWe need to...", where a sentence or an object
// follows the channel's name with no space between them.
func startsStrippedChannel(reply string) bool {
	rest, named := strings.CutPrefix(reply, strippedOpener)
	return named && rest != "" && (rest[0] == '{' || 'A' <= rest[0] && rest[0] <= 'Z')
}

// markAt returns the mark that text starts with.
func markAt(text string) mark {
	if text == "" || !mayStartMark(text[0]) {
		return mark{}
	}
	if strings.HasPrefix(text, strippedCloser) {
		return mark{name: channel, closes: true, length: len(strippedCloser), namesReasoning: true}
	}
	for i := range allBrackets {
		pair := &allBrackets[i]
		if text[0] != pair.left[0] {
			continue
		}
		rest, opened := strings.CutPrefix(text, pair.left)
		rest, slash := strings.CutPrefix(rest, "/")
		if !opened || !isLetterAt(rest, 0) {
			continue
		}
		name := nameAt(rest[:min(len(rest), maxNameLength)])
		rest = rest[len(name):]
		if pair.takesAttributes && isAt(rest, 0, " ") {
			rest = rest[len(attributes.FindString(rest)):]
		}
		rest, closed := strings.CutPrefix(rest, pair.right)
		if !closed {
			continue
		}
		m := newMark(strings.ReplaceAll(name, tokenSpace, "_"), pair, slash)
		if m.name == channel && finalChannel.MatchString(rest) {
			m.closes = true
			rest = rest[len(finalChannel.FindString(rest)):]
		}
		m.length = len(text) - len(rest)
		return m
	}
	return mark{}
}

func nameAt(text string) string {
	end := wordEnd(text, 0, inName)
	for strings.HasPrefix(text[end:], tokenSpace) {
		end = wordEnd(text, end+len(tokenSpace), inName)
	}
	return text[:end]
}

func newMark(name string, pair *brackets, slash bool) mark {
	m := mark{closes: slash || pair.closes}
	isAnalysis := false
	for rest := strings.ToLower(name); rest != ""; {
		word := rest[:wordEnd(rest, 0, "")]
		rest = rest[runEnd(rest, len(word), inName):]
		switch word {
		case "end", "suffix":
			m.closes = true
		case "begin", "start", "prefix", "of":
		default:
			if m.name != "" {
				m.name += " "
			}
			m.name += word
			m.namesReasoning = m.namesReasoning || slices.Contains(reasoningWords, word)
			isAnalysis = word == "analysis"
		}
	}
	if pair.isToken {
		m.name = "|" + m.name
	}
	isReasoningToken := m.name == channel || m.name == innerVoice || m.name == anyTokenEnd && m.closes
	m.namesReasoning = m.namesReasoning || isAnalysis || isReasoningToken
	m.mayBeProse = isAnalysis || strings.Contains(name, "-") || pair.left == "["
	// Square brackets also hold links and the labels of a log, so few such names open reasoning.
	if pair.left == "[" && !m.closes && !strings.Contains(name, "THINK") {
		m.namesReasoning = false
	}
	return m
}

func (m mark) closesReasoning() bool { return m.namesReasoning && m.closes }

func closesReasoningLater(text string) bool {
	for i := range len(text) {
		if markAt(text[i:]).closesReasoning() {
			return true
		}
	}
	return false
}

// reasoningMark opens or ends the reasoning if a mark of it is at start, and reports whether one is.
func (s *scanner) reasoningMark(start int) bool {
	m := markAt(s.text[start:])
	switch {
	case !m.namesReasoning:
		return false
	case m.closes && s.isEndedBy(m):
		s.found = found{answerStart: jsontree.SkipBlank(s.text, start+m.length)}
		s.refuse(NoObject, start)
	case m.closes || s.reasoning != "":
	case !m.mayBeProse || start == s.answerStart || s.lineAt(start).first == start:
		s.reasoning = m.name
		s.reasoningStart = start
	}
	return true
}

// isEndedBy reports whether a closer ends the reasoning. One that nothing opened does too, since many
// hosts put the opener in the prompt.
func (s *scanner) isEndedBy(closer mark) bool {
	if closer.name == anyTokenEnd {
		return strings.HasPrefix(s.reasoning, anyTokenEnd)
	}
	return s.reasoning == "" || s.reasoning == closer.name
}

// behindAside returns where the answer goes on, if the envelope is only part of a sentence between two
// marks that lead the reply. Whatever their name, that is how a draft in reasoning looks.
func (s *scanner) behindAside() (pos int, ok bool) {
	opener := markAt(s.text[s.answerStart:])
	if opener.length == 0 || opener.closes || s.standing != inSentence {
		return 0, false
	}
	for pos = s.block.End; pos < len(s.text); pos++ {
		if m := markAt(s.text[pos:]); m.closes && m.name == opener.name {
			pos = jsontree.SkipBlank(s.text, pos+m.length)
			return pos, pos < len(s.text)
		}
	}
	return 0, false
}
