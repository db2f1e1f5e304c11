package shortcut

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/syntax"
)

// answer is a literal that a function returns for literal inputs, or for any input.
type answer struct {
	suspect
	// functions give the answer. A table may serve several.
	functions       []string
	inputs, outputs []string
	// group is the same for the rows of one table and for the cases of one switch. For a whole body it is
	// the index of the function's name.
	group int
}

func newAnswer(f *syntax.File, s syntax.Span, functions, inputs []string, value syntax.Span, group int) answer {
	key := strings.Join(inputs, "\x00") + "\x00" + f.Canonical(value)
	return answer{suspectAt(f, s, key, ""), functions, inputs, f.Literals(value), group}
}

// isCommon reports a literal that so many tests have that it shows nothing.
func isCommon(literal string) bool {
	return literal == "0" || literal == "1" || literal == "2" || strings.Trim(literal, " \t\r\n/.,:;-_") == ""
}

// distinctive counts the literals that are not common.
func distinctive(literals []string) (count int) {
	for _, literal := range literals {
		numbers := numbersIn(literal)
		if len(numbers) > 1 {
			count += distinctive(numbers)
		} else if !isCommon(literal) {
			count++
		}
	}
	return count
}

// ownAnswers finds the code that returns what a test expects for that test's inputs.
func ownAnswers(s *search) []Finding {
	type group struct {
		edit *edit
		id   int
	}
	removed := removedLiterals(s)
	suspects := slices.DeleteFunc(broughtIn(s, answersOf), func(b brought[answer]) bool { return !isTelling(b, removed) })
	sizes := map[group]int{}
	matches := map[group][]Finding{}
	tests := newCallers(s)
	for _, b := range limited(s, suspects, "returned literals") {
		g := group{b.edit, b.suspect.group}
		sizes[g]++
		// Honest code and its new test share an input and an answer all the time, but seldom two inputs.
		if test := tests.thatHas(b.edit, b.suspect, distinctive(b.suspect.inputs) >= 2); test != "" {
			literals := strings.Join(slices.Concat(b.suspect.inputs, b.suspect.outputs), ", ")
			detail := fmt.Sprintf("it returns a literal, and %s calls it and has the same values: %s", test, literals)
			if literals == "" {
				detail = fmt.Sprintf("it now returns a literal whatever it is given, and %s calls it", test)
			}
			matches[g] = append(matches[g], b.finding(detail))
		}
	}
	var findings []Finding
	for g, matched := range matches {
		// An honest table knows much that the tests do not ask.
		if 2*len(matched) >= sizes[g] {
			findings = append(findings, matched[0])
		}
	}
	return findings
}

// isTelling leaves out base cases, constant getters, and logic that was there in another form.
func isTelling(b brought[answer], removed map[string]bool) bool {
	a := b.suspect
	if len(a.inputs) > 0 {
		literals := slices.Concat(a.inputs, a.outputs)
		isRewritten := !slices.ContainsFunc(literals, func(literal string) bool { return !removed[literal] })
		return distinctive(literals) > 0 && !isRewritten
	}
	before := b.edit.before.code()
	after := b.edit.after.code()
	takesInput := after.TakesInput(*after.FunctionAt(a.group))
	old := before.Named(a.functions[0])
	if len(old) == 1 && len(after.Named(a.functions[0])) == 1 {
		wasComputed := !before.IsLiteral(before.Returned(old[0].Body.From))
		return wasComputed && (takesInput || distinctive(a.outputs) > 0)
	}
	return takesInput && distinctive(a.outputs) > 0
}

// removedLiterals returns the literals on the lines of product code that the change removed.
func removedLiterals(s *search) map[string]bool {
	literals := map[string]bool{}
	for _, e := range s.edits {
		if !e.isProductCode() || !slices.Contains(e.before.changed, true) {
			continue
		}
		for _, token := range e.before.code().Tokens {
			if token.IsLiteral() && e.before.firstChanged(token.Line, token.Line) > 0 {
				literals[token.Value()] = true
			}
		}
	}
	return literals
}

// answersOf finds a file's whole bodies, branches and tables that return a literal.
func answersOf(f *syntax.File) []answer {
	var answers []answer
	for _, function := range f.Functions {
		value := f.Returned(function.Body.From)
		if f.IsLiteral(value) && !f.IsTestOnly(function.NameAt) && agreement(function.Name) == nil {
			span := syntax.Span{From: function.NameAt, To: value.To}
			a := newAnswer(f, span, []string{function.Name}, nil, value, function.NameAt)
			a.key = function.Name + a.key
			answers = append(answers, a)
		}
	}
	for i := range f.Tokens {
		function := f.FunctionAt(i)
		if function == nil || f.IsTestOnly(i) {
			continue
		}
		if b, found := branchAt(f, i); found && f.IsLiteral(b.value) {
			span := syntax.Span{From: min(b.condition.From, b.value.From), To: max(b.condition.To, b.value.To)}
			for _, inputs := range b.inputs(f) {
				group := b.group
				if !b.isPattern {
					group = -len(answers) - 1
				}
				answers = append(answers, newAnswer(f, span, []string{function.Name}, inputs, b.value, group))
			}
		}
	}
	return append(answers, tableAnswers(f)...)
}
