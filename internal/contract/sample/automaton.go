package sample

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// readable lists the printable ASCII characters in the order that built strings prefer them. Regular
// expression engines also agree best on these.
const readable = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-_./:@+=,;!?#$%&*()[]{}<>^|~'`\"\\ "

// maxVisits bounds the pairs of a state and a length that one search for a string looks at.
const maxVisits = 2 << 20

// condition asks that a Go regular expression match somewhere in a string, or nowhere.
type condition struct {
	pattern string
	match   bool
}

// searchText returns a shortest string of an allowed length that meets all the conditions.
func (b *builder) searchText(conditions []condition, allowed span) (string, bool) {
	programs := make([]*syntax.Prog, len(conditions))
	for i, c := range conditions {
		parsed, err := syntax.Parse(`(?s:.*)(?:`+c.pattern+`)`, syntax.Perl)
		if err == nil {
			programs[i], err = syntax.Compile(parsed.Simplify())
		}
		if err != nil || !b.spend(1+len(programs[i].Inst)/4) {
			return "", b.giveUp()
		}
	}
	for _, characters := range []func([]*syntax.Prog) []rune{readableCharacters, allCharacters} {
		a := &automaton{builder: b, conditions: conditions, programs: programs, byKey: map[string]*state{}}
		a.alphabet = representatives(programs, characters(programs))
		if text, found := a.shortest(allowed); found {
			return text, true
		}
	}
	return "", false
}

func readableCharacters([]*syntax.Prog) []rune { return []rune(readable) }

// allCharacters returns at least one character from each range that the programs tell apart.
func allCharacters(programs []*syntax.Prog) []rune {
	edges := []rune{0, '\n', '\n' + 1, 0x7f, 0xe000}
	for _, program := range programs {
		for _, inst := range program.Inst {
			for _, r := range inst.Rune {
				edges = append(edges, r, r+1)
				for folded := unicode.SimpleFold(r); folded != r; folded = unicode.SimpleFold(folded) {
					edges = append(edges, folded, folded+1)
				}
			}
		}
	}
	slices.Sort(edges)
	edges = slices.DeleteFunc(slices.Compact(edges), func(r rune) bool { return !utf8.ValidRune(r) })
	return slices.Concat([]rune(readable+"é"), edges)
}

// representatives keeps the first of each set of characters that the programs treat alike.
func representatives(programs []*syntax.Prog, characters []rune) []rune {
	seen := map[string]bool{}
	var signature []byte
	return slices.DeleteFunc(characters, func(r rune) bool {
		signature = append(signature[:0], byte(classOf(r)))
		for _, program := range programs {
			for i := range program.Inst {
				if consumes(&program.Inst[i], r) {
					signature = binary.AppendUvarint(signature, uint64(i)+1)
				}
			}
			signature = append(signature, 0)
		}
		known := seen[string(signature)]
		if !known {
			seen[string(signature)] = true
		}
		return known
	})
}

// classOf returns a character that ^, $ and \b cannot tell from r.
func classOf(r rune) rune {
	switch {
	case r == '\n':
		return r
	case syntax.IsWordChar(r):
		return 'a'
	}
	return ' '
}

func consumes(inst *syntax.Inst, r rune) bool {
	switch inst.Op {
	case syntax.InstRune, syntax.InstRune1:
		return inst.MatchRune(r)
	case syntax.InstRuneAnyNotNL:
		return r != '\n'
	}
	return inst.Op == syntax.InstRuneAny
}

// automaton runs the conditions' programs side by side. A state follows one thread of a program that
// must match, and every thread of one that must not, so only the latter can multiply the states.
type automaton struct {
	*builder
	conditions []condition
	programs   []*syntax.Prog
	alphabet   []rune
	byKey      map[string]*state
}

type state struct {
	// threads holds each program's next instructions. It is empty once the program has matched.
	threads  [][]uint32
	previous rune
	accepts  bool
	moves    []move
	expanded bool
	// reached is one more than the greatest length that the search has come here with, counted up to
	// the least allowed one.
	reached int64
}

type move struct {
	character rune
	to        *state
}

// shortest searches breadth first.
func (a *automaton) shortest(allowed span) (string, bool) {
	type visit struct {
		move
		from   int
		length int64
	}
	start := make([][]uint32, len(a.programs))
	for i, program := range a.programs {
		start[i] = []uint32{uint32(program.Start)}
	}
	queue := []visit{{move: move{to: a.state(start, -1)}}}
	for at := 0; at < len(queue); at++ {
		v := queue[at]
		if v.to.accepts && v.length >= allowed.lo {
			text := make([]rune, v.length)
			for ; v.length > 0; v = queue[v.from] {
				text[v.length-1] = v.character
			}
			return string(text), true
		}
		if !a.expand(v.to) || len(queue) > maxVisits {
			return "", a.giveUp()
		}
		for _, m := range v.to.moves {
			if mark := min(v.length+1, allowed.lo) + 1; v.length < allowed.hi && m.to.reached < mark {
				m.to.reached = mark
				queue = append(queue, visit{m, at, v.length + 1})
			}
		}
	}
	return "", false
}

func (a *automaton) state(threads [][]uint32, previous rune) *state {
	key := []byte{byte(previous)}
	for _, own := range threads {
		for _, pc := range own {
			key = binary.AppendUvarint(key, uint64(pc)+1)
		}
		key = append(key, 0)
	}
	s := a.byKey[string(key)]
	if s == nil {
		s = &state{threads: slices.Clone(threads), previous: previous, accepts: true}
		for i, c := range a.conditions {
			_, matched := a.step(s, i, -1)
			s.accepts = s.accepts && matched == c.match
		}
		a.byKey[string(key)] = s
	}
	return s
}

// expand finds a state's moves, and reports whether the search may go on.
func (a *automaton) expand(s *state) bool {
	if s.expanded {
		return true
	}
	s.expanded = true
	threads := make([][]uint32, len(a.programs))
	var branch func(r rune, i int)
	branch = func(r rune, i int) {
		if i == len(threads) {
			s.moves = append(s.moves, move{r, a.state(threads, classOf(r))})
			return
		}
		next, matched := a.step(s, i, r)
		switch must := a.conditions[i].match; {
		case !a.spend(len(next) / 2):
		case must && !matched:
			for j := range next {
				threads[i] = next[j : j+1]
				branch(r, i+1)
			}
		case must == matched:
			threads[i] = next
			branch(r, i+1)
		}
	}
	for _, r := range a.alphabet {
		branch(r, 0)
	}
	return a.spend(1 + len(s.moves)/4)
}

// step feeds r, or -1 for the end of the text, to one program. If that has matched before r, there
// are no next instructions.
func (a *automaton) step(s *state, i int, r rune) (next []uint32, matched bool) {
	program, context := a.programs[i], syntax.EmptyOpContext(s.previous, r)
	pending := append(make([]uint32, 0, 32), s.threads[i]...)
	seen := map[uint32]bool{}
	for len(pending) > 0 {
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Arg, inst.Out)
		case syntax.InstNop, syntax.InstCapture:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			if r >= 0 && consumes(inst, r) {
				next = append(next, inst.Out)
			}
		}
	}
	slices.Sort(next)
	return slices.Compact(next), len(s.threads[i]) == 0
}
