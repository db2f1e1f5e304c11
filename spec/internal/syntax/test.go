package syntax

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Test is a test as it was written. Its fields are those of shape.Test.
type Test struct {
	Offset int
	Op     shape.Op
	Not    bool
	Tests  []*Test

	Quantifier shape.Quantifier
	Path       shape.Path
	PathOffset int
	Length     bool
	OpOffset   int
	// Values holds the operands, or the one pattern of Matches.
	Values []Operand
	Group  Word
}

// Operand is a JSON string, array or object, or else a bare word, whose meaning depends on the type
// that it is compared with.
type Operand struct {
	Word
	JSON *jsontree.Value
}

const operatorHint = "write == != < <= > >=, in, matches, is empty or is present"

// ParseTest reads a test.
func ParseTest(text string) (*Test, *Error) {
	s := &scanner{text: text}
	test := s.junction(shape.Or)
	switch {
	case s.sees("&&") || s.sees("||"):
		s.expected("a word between two tests", `write "and" for && and "or" for ||`)
	case s.rest() != "":
		s.expected(`"and", "or" or the end of the condition`, `put "double quotes" around a value that has spaces`)
	}
	if s.err != nil {
		return nil, s.err
	}
	return test, nil
}

// junction reads tests joined by op. And binds tighter than Or.
func (s *scanner) junction(op shape.Op) *Test {
	joined := &Test{Offset: s.offset(), Op: op}
	for more := true; more; more = s.acceptWord(string(op)) {
		if op == shape.Or {
			joined.Tests = append(joined.Tests, s.junction(shape.And))
		} else {
			joined.Tests = append(joined.Tests, s.primary())
		}
	}
	if len(joined.Tests) == 1 {
		return joined.Tests[0]
	}
	return joined
}

func (s *scanner) primary() *Test {
	start := s.offset()
	negated := s.keyword("not")
	if !s.accept("(") {
		if negated {
			s.expected("( after not", "write not (a == 1), or a != 1")
		}
		return s.leaf()
	}
	s.descend()
	if s.err != nil {
		return &Test{}
	}
	test := s.junction(shape.Or)
	s.depth--
	s.expect(")", "")
	if !negated {
		return test
	}
	// A leaf's own Not lies inside its quantifier, so it cannot stand for this one.
	if test.Tests == nil || test.Not {
		test = &Test{Offset: start, Op: shape.And, Tests: []*Test{test}}
	}
	test.Not = true
	return test
}

// keyword accepts a word unless what follows shows it to be a field's name.
func (s *scanner) keyword(word string) bool {
	start := s.offset()
	if !s.acceptWord(word) {
		return false
	}
	rest := s.rest()
	switch next := rest[:tokenLen(rest, "")]; {
	case next == "" || strings.ContainsAny(next[:1], ".[=!<>"), next == "is", next == "in", next == "not",
		next == "matches":
		s.pos = start
		return false
	}
	return true
}

func (s *scanner) leaf() *Test {
	test := &Test{Offset: s.offset()}
	if s.keyword("some") {
		test.Quantifier = shape.Some
	} else if s.keyword("every") {
		test.Quantifier = shape.Every
	}
	start := s.offset()
	test.Length = s.acceptWord("length") && s.accept("(")
	if !test.Length {
		s.pos = start
	}
	test.PathOffset = s.offset()
	path, rest := shape.CutPath(s.rest())
	if path == nil {
		s.expected("a field", "a condition starts with a path such as status or findings[].met")
		return test
	}
	test.Path = path
	s.pos = len(s.text) - len(rest)
	switch {
	case strings.HasPrefix(rest, "["):
		s.fail(s.pos, "a path cannot pick one item of a list", "write some or every before a path with []")
	case strings.HasPrefix(rest, "("):
		s.fail(test.PathOffset, "there is no function "+path.String(), "the only one is length(path)")
	case test.Length:
		s.expect(")", "")
	}
	s.operation(test)
	return test
}

func (s *scanner) operation(test *Test) {
	test.OpOffset = s.offset()
	if s.acceptWord("is") {
		test.Not = s.acceptWord("not")
		if s.acceptWord("empty") {
			test.Op = shape.Empty
		} else if s.acceptWord("present") {
			test.Op = shape.Present
		} else {
			s.expected("empty or present", "compare with a value by == or !=")
		}
		return
	}
	test.Not = s.acceptWord("not")
	switch {
	case s.acceptWord("in"):
		s.choices(test)
		return
	case s.acceptWord("matches"):
		test.Op = shape.Matches
		if !s.sees(`"`) {
			s.expected("a pattern as a JSON string", `write matches "^a\\d+$"`)
		}
	case s.sees("===") || s.sees("!=="):
		s.expected("an operator", operatorHint)
	case s.accept("!="):
		test.Op = shape.Equal
		test.Not = !test.Not
	default:
		for _, op := range []shape.Op{shape.Equal, shape.AtMost, shape.AtLeast, shape.Less, shape.Greater} {
			if test.Op == "" && s.accept(string(op)) {
				test.Op = op
			}
		}
	}
	switch {
	case test.Op != "":
		test.Values = []Operand{s.operand()}
	case s.sees("="):
		s.expected("an operator", "did you mean ==?")
	case s.rest() == "" || s.sees("and ") || s.sees("or ") || s.sees(")"):
		s.expected("an operator", "for a bool, write "+test.Path.String()+" == true")
	default:
		s.expected("an operator", operatorHint)
	}
}

func (s *scanner) choices(test *Test) {
	const hint = "write in [a, b], or name one of the enum's groups"
	test.Op = shape.Equal
	if !s.accept("[") {
		rest := s.rest()
		test.Group = (Word{s.pos, rest[:jsontree.WordLen(rest)]})
		if test.Group.Text == "" {
			s.expected("a group or a list", hint)
		}
		s.pos += len(test.Group.Text)
		return
	}
	for more := !s.sees("]"); more; more = s.accept(",") {
		test.Values = append(test.Values, s.operand())
	}
	s.expect("]", hint)
}

func (s *scanner) operand() Operand {
	operand := Operand{Word: Word{Offset: s.offset()}}
	if s.sees(`"`) || s.sees("[") || s.sees("{") || s.sees("'") {
		operand.JSON = s.json()
		return operand
	}
	rest := s.rest()
	operand.Text = rest[:tokenLen(rest, ",()]")]
	if operand.Text == "" {
		s.expected("a value", "")
	}
	s.pos += len(operand.Text)
	return operand
}
