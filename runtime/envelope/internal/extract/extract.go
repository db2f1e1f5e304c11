// Package extract finds the last top-level JSON object of an agent's reply. It never settles for
// an earlier or a nested one.
package extract

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Options adjusts Last.
type Options struct {
	MaxDepth int
	// FenceOnly demands that the object be the content of the last json fence.
	FenceOnly bool
	// Fast is offered each object first. If it reads one whole, no tree is built for it.
	Fast func(text string, start int) (end int, ok bool)
}

// Block is an object that was read whole.
type Block struct {
	// Text[Start:End] is the object. Text is the reply, or the content of a reply that is one string.
	Text       string
	Start, End int
	// Value is nil if Options.Fast read the object.
	Value   *jsontree.Value
	Repairs []jsontree.Repair
}

// Fault says why a reply has no envelope.
type Fault struct {
	Reason Reason
	// Syntax is set for Broken.
	Syntax *jsontree.SyntaxError
	// Offset is where in Text the trouble starts.
	Text   string
	Offset int
}

// Reason is a sort of Fault.
type Reason int

// The reasons.
const (
	NoObject Reason = iota
	Broken
	ClosedEarly
	Nested
	EmptyFence
	NotInFence
	UnclosedThink
	Tangled
)

// Last returns the reply's envelope.
func Last(reply string, options Options) (Block, *Fault) {
	content, quoted := wholeString(reply)
	if !quoted {
		return scan(reply, options)
	}
	block, fault := scan(content, options)
	unquoted := jsontree.Repair{Code: "quoted_reply", Message: "read the reply out of the JSON string that held it"}
	block.Repairs = append([]jsontree.Repair{unquoted}, block.Repairs...)
	return block, fault
}

func wholeString(reply string) (content string, ok bool) {
	start := jsontree.SkipBlank(reply, 0)
	if !strings.HasPrefix(reply[start:], `"`) {
		return "", false
	}
	value, end, err := new(jsontree.Reader).Read(reply, start)
	if err != nil || jsontree.SkipBlank(reply, end) < len(reply) {
		return "", false
	}
	return value.Text, true
}

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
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
}

// found is all that the end of the reasoning wipes out.
type found struct {
	block Block
	fault *Fault
	// fenceContent is where the content of the last json fence starts, or 0.
	fenceContent int
	thinking     bool
	thinkStart   int
	// unbalanced is set once an object was abandoned at a fence: what follows may be part of it.
	unbalanced bool
}

func scan(text string, options Options) (Block, *Fault) {
	s := scanner{Options: options, text: text, budget: 8*len(text) + 1<<16}
	s.reader = jsontree.Reader{Lenient: true, MaxDepth: options.MaxDepth}
	s.refuse(NoObject, 0)
	marks := newMarks(text)
	for pos := marks.next(0); pos < len(text); pos = marks.next(pos) {
		switch text[pos] {
		case '{':
			pos = s.brace(pos)
		case '[':
			pos = s.bracket(pos)
		case '<':
			pos = s.tag(pos)
		default:
			pos = s.fence(pos)
		}
		if s.budget < 0 {
			return Block{}, &Fault{Reason: Tangled, Text: text, Offset: pos}
		}
	}
	switch {
	case s.thinking:
		s.refuse(UnclosedThink, s.thinkStart)
	case s.fault == nil && s.FenceOnly && !s.fillsFence(s.block.Start, s.block.End):
		s.refuse(NotInFence, s.block.Start)
	}
	return s.block, s.fault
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

func (s *scanner) tag(pos int) int {
	switch rest := s.text[pos:]; {
	case strings.HasPrefix(rest, thinkClose):
		s.found = found{}
		s.refuse(NoObject, pos)
	case strings.HasPrefix(rest, thinkOpen) && !s.thinking:
		s.thinking, s.thinkStart = true, pos
	}
	return pos + 1
}

// marks finds the next place where anything but prose can start. It keeps one answer for each
// needle, so the text is searched once for each, at the speed of strings.Index.
type marks struct {
	text string
	at   [len(needles)]int
}

var needles = [...]string{"{", "[", "<", "```", "~~~"}

func newMarks(text string) marks { return marks{text, [...]int{-1, -1, -1, -1, -1}} }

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
