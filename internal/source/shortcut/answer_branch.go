package shortcut

import (
	"slices"

	"github.com/envgen/envgen/internal/source/syntax"
)

// branch is a condition or a pattern, and the value that it leads to.
type branch struct {
	condition, value syntax.Span
	// isPattern is set for the label of a case or a match arm, which compares without an operator.
	isPattern bool
	// group is the same for the patterns of one switch.
	group int
}

// branchAt reads the if, conditional expression, case or match arm whose keyword or operator is at an index.
func branchAt(f *syntax.File, i int) (branch, bool) {
	hasParentheses := f.Language == syntax.JavaScript || f.Language == syntax.Java
	var b branch
	switch {
	case !f.Is(i, "if", "elif", "?", "case", "=>"):
		return b, false
	case f.Is(i, "?") && hasParentheses:
		b.condition = f.StatementUpTo(i, "return", "=", "=>", "->", ":", ",")
		b.value = f.Statement(i+1, ":")
		return b, isInResult(f, i)
	case f.Is(i, "=>") && f.Language == syntax.Rust:
		b = branch{f.StatementUpTo(i, ",", "}"), resultOf(f, i+1), true, f.At(i).Parent}
	case f.Is(i, "case"):
		label := f.Statement(i+1, ":", "->")
		b = branch{label, resultOf(f, label.To+1), true, f.At(i).Parent}
		if b.group < 0 {
			b.group = f.FunctionAt(i).Body.From
		}
	case f.Is(i, "?", "=>"):
		return b, false
	case hasParentheses:
		b.condition = f.Inside(i + 1)
		b.value = resultOf(f, f.Next(i+1))
	case f.Language == syntax.Python:
		b.condition = f.Statement(i+1, ":", "else")
		b.value = resultOf(f, b.condition.To+1)
		if f.Is(b.condition.To, "else") {
			b.value = f.StatementUpTo(i, "return", "=", ":", "else", ",")
			return b, isInResult(f, i)
		}
	default:
		b.condition = f.Statement(i+1, "{", "=>")
		b.value = resultOf(f, b.condition.To)
	}
	return b, true
}

// resultOf spans what a branch's body returns, or assigns to the variable that its function ends by returning.
func resultOf(f *syntax.File, body int) syntax.Span {
	if value := f.Returned(body); value.Len() > 0 {
		return value
	}
	if f.Is(body, "{") {
		body++
	}
	if f.Is(body+1, "=") && endsByReturning(f, body, f.At(body).Text) {
		return f.Statement(body + 2)
	}
	return syntax.Span{}
}

// endsByReturning reports whether the function around a token ends by returning a variable.
func endsByReturning(f *syntax.File, i int, name string) bool {
	function := f.FunctionAt(i)
	if function == nil {
		return false
	}
	last := function.To - 1
	for last > function.To-3 && f.Is(last, "}", ";") {
		last--
	}
	return f.Is(last, name) && (f.Is(last-1, "return") || f.Language == syntax.Rust)
}

// isInResult reports whether the conditional expression around a token gives its function's result.
func isInResult(f *syntax.File, i int) bool {
	if parent := f.At(i).Parent; f.Is(parent, "(") && !followsValue(f, parent) {
		i = parent
	}
	return f.Find(f.StatementUpTo(i), "return", "=>", "->", "lambda") >= 0 || endsByReturning(f, i, assignedName(f, i))
}

// inputs returns each set of literals that takes the branch.
func (b branch) inputs(f *syntax.File) [][]string {
	const longest = 300
	if b.condition.Len() > longest {
		return nil
	}
	if !b.isPattern || isEquality(f, b.condition) {
		return inputsOf(f, b.condition)
	}
	separators := []string{"|", ","}
	if f.Language == syntax.Python {
		separators = separators[:1]
	}
	var all [][]string
	for _, pattern := range f.Split(b.condition, separators...) {
		if literals := f.Literals(pattern); len(literals) > 0 && !f.Mentions(pattern, "..", "<", ">", "<=", ">=", "%") {
			all = append(all, literals)
		}
	}
	return all
}

// maxAlternatives is how many sets of inputs are taken from one condition.
const maxAlternatives = 16

// inputsOf returns each set of literals for which a condition's equality comparisons hold.
func inputsOf(f *syntax.File, condition syntax.Span) [][]string {
	condition = f.Unwrap(condition)
	var all [][]string
	if alternatives := f.Split(condition, "or", "||"); len(alternatives) > 1 {
		for _, alternative := range alternatives {
			all = append(all, inputsOf(f, alternative)...)
		}
		return all
	}
	parts := f.Split(condition, "and", "&&")
	if len(parts) <= 1 {
		return comparedLiterals(f, condition)
	}
	for _, part := range parts {
		all = combine(all, inputsOf(f, part))
	}
	return all
}

// combine returns the sets of inputs for which two conditions both hold. A condition without any adds nothing.
func combine(left, right [][]string) [][]string {
	if len(left) == 0 || len(right) == 0 {
		return slices.Concat(left, right)
	}
	var all [][]string
	for _, a := range left {
		for _, b := range right {
			all = append(all, slices.Concat(a, b))
		}
	}
	return all[:min(len(all), maxAlternatives)]
}

func isEquality(f *syntax.File, s syntax.Span) bool {
	return f.Mentions(s, "==", "===", "in", "is", "let", "matches", "includes", "contains",
		"equals", "equalsIgnoreCase", "Equal", "EqualFold", "DeepEqual", "eq", "isEqual", "isDeepStrictEqual", "array_equal")
}

// comparedLiterals reads one comparison. A remainder or a type is a property of many inputs, so it gives none.
func comparedLiterals(f *syntax.File, s syntax.Span) [][]string {
	if !isEquality(f, s) || f.Is(s.From, "!") || f.Mentions(s, "not", "%", "typeof", "!=", "!==") {
		return nil
	}
	list := -1
	if in := f.Find(s, "in"); in >= 0 {
		list = in + 1
	} else if f.Mentions(s, "includes", "contains") {
		list = s.From
	}
	var all [][]string
	if list >= 0 {
		for _, element := range f.Split(f.Inside(list), ",") {
			if literals := f.Literals(element); len(literals) > 0 {
				all = append(all, literals)
			}
		}
		return all
	}
	var literals []string
	for i := s.From; i < s.To; i++ {
		isSubscript := f.Is(i-1, "[") && followsValue(f, i-1) || f.Is(i-1, "(") && f.Is(i-2, "get", "join") || f.Is(i-1, ".")
		if f.At(i).IsLiteral() && !isSubscript {
			literals = append(literals, f.At(i).Value())
		}
	}
	if len(literals) == 0 {
		return nil
	}
	return [][]string{literals}
}
