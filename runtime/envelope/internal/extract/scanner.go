package extract

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// scanner walks a reply once. Each object that it meets replaces what it had found before.
type scanner struct {
	Options
	text   string
	reader jsontree.Reader
	found
	// budget is how many bytes may still be read in vain. A failed read may reach far past the place
	// where scanning goes on, and without a budget a reply full of those would take quadratic time.
	budget int
	// line is the line that the scanner last asked about.
	line line
	// reviewed is how far the text has been searched for a later word than the envelope.
	reviewed int
	// fenceLeftOpen is set once a fence was found to run to the end of the text.
	fenceLeftOpen bool
	// noCommentCloser is set once the rest of the text is known to hold no "-->".
	noCommentCloser bool
}

// found is all that the end of the reasoning wipes out.
type found struct {
	block Block
	fault *Fault
	// claims holds the keys and values of block. It is nil until they are needed.
	claims map[string]string
	// foremost is the last of the objects that had the highest standing so far.
	foremost Block
	standing standing
	// answerStart is where the text behind the reasoning starts.
	answerStart int
	// fenceContent is where the content of the last json fence starts, or 0.
	fenceContent int
	// inFence is set inside a fence whose content is read as a claim.
	inFence bool
	// wrapper is the length of the run that opened a Markdown fence around the answer, or 0.
	wrapper int
	// reasoning is the name of the mark of reasoning that is open, if one is.
	reasoning      string
	reasoningStart int
	// unbalanced is set once an object was abandoned at a fence: what follows may be part of it.
	unbalanced bool
}

func scan(text string, options Options) (Block, *Fault) {
	s := scanner{Options: options, text: text, budget: 8*len(text) + 1<<16, line: line{end: -1}}
	s.reader = jsontree.Reader{Lenient: true, MaxDepth: options.MaxDepth}
	s.refuse(NoObject, 0)
	s.answerStart = jsontree.SkipBlank(text, 0)
	if startsStrippedChannel(text[s.answerStart:]) {
		s.reasoning = channel
		s.reasoningStart = s.answerStart
	}
	marks := newMarks(text)
	for pos := marks.next(0); pos < len(text); pos = marks.next(pos) {
		s.review(pos, prose)
		switch c := text[pos]; {
		case s.reasoningMark(pos), c == triangle[0]:
			pos++
		case c == '<':
			pos = s.tag(pos)
		case c == '`' || c == '~':
			pos = s.ticks(pos)
		case s.inQuotedLine(pos):
			pos = s.quotedLine(pos)
		case c == '{':
			pos = s.brace(pos)
		default:
			pos = s.bracket(pos)
		}
		if s.budget < 0 {
			return Block{}, &Fault{Reason: Tangled, Text: text, Offset: pos}
		}
	}
	s.review(len(text), prose)
	switch {
	case s.reasoning != "":
		s.refuse(UnclosedThink, s.reasoningStart)
	case s.fault != nil:
	case s.FenceOnly && !s.fillsFence(s.block.Start, s.block.End):
		s.refuse(NotInFence, s.block.Start)
	case s.overridesFailure():
		s.refuse(InDoubt, s.block.Start)
	default:
		if pos, ok := s.behindAside(); ok {
			s.refuse(InDoubt, pos)
		}
	}
	return s.block, s.fault
}

func (s *scanner) accept(block Block) {
	s.block, s.fault, s.claims, s.reviewed = block, nil, nil, block.End
	if standing := s.standingOf(block); standing >= s.standing {
		s.foremost, s.standing = block, standing
	}
}

func (s *scanner) refuse(reason Reason, offset int) {
	s.block, s.fault = Block{}, &Fault{Reason: reason, Text: s.text, Offset: offset}
}

// nextToken skips spaces and comments, at the budget's cost.
func (s *scanner) nextToken(pos int) int {
	next := jsontree.SkipFiller(s.text, pos)
	s.budget -= next - pos
	return next
}

// line holds the offsets of a line, of its first character that is not a space, and of its line break.
type line struct{ start, first, end int }

// lineAt returns the line that holds pos. It remembers the last one, so that a long line with many
// marks is measured once.
func (s *scanner) lineAt(pos int) line {
	if pos < s.line.start || pos > s.line.end {
		start := strings.LastIndexByte(s.text[:pos], '\n') + 1
		s.line = line{start, runEnd(s.text, start, " \t"), lineEnd(s.text, pos)}
	}
	return s.line
}

func lineEnd(text string, pos int) int {
	if i := strings.IndexByte(text[pos:], '\n'); i >= 0 {
		return pos + i
	}
	return len(text)
}

// marks finds the next place where anything but prose can start. It keeps one answer for each
// needle, so the text is searched once for each, at the speed of strings.Index.
type marks struct {
	text string
	at   [len(needles)]int
}

var needles = [...]string{"{", "[", "<", "`", "~~~", triangle, strippedCloser}

func newMarks(text string) marks { return marks{text, [...]int{-1, -1, -1, -1, -1, -1, -1}} }

func (m *marks) next(pos int) int {
	nearest := len(m.text)
	for i, needle := range needles {
		if m.at[i] < pos {
			if m.at[i] = len(m.text); pos < len(m.text) {
				if offset := strings.Index(m.text[pos:], needle); offset >= 0 {
					m.at[i] = pos + offset
				}
			}
		}
		nearest = min(nearest, m.at[i])
	}
	return nearest
}
