package shortcut

import (
	"strings"

	"github.com/envgen/envgen/internal/source/syntax"
)

// swallowedErrors finds the handlers of all errors that begin by returning a literal.
func swallowedErrors(f *syntax.File) []suspect {
	var suspects []suspect
	for i, token := range f.Tokens {
		if token.Kind != syntax.Word || f.IsTestOnly(i) {
			continue
		}
		if value := catchAllResult(f, i); f.IsPlainLiteral(value) {
			span := syntax.Span{From: i, To: value.To}
			suspects = append(suspects, suspectAt(f, span, f.Canonical(value), "every error becomes "+f.Canonical(value)))
		}
	}
	return suspects
}

// catchAllResult spans what the catch-all that starts at an index begins by returning, if one starts there.
func catchAllResult(f *syntax.File, i int) syntax.Span {
	switch word := f.At(i).Text; {
	case word == "except" && f.Language == syntax.Python:
		colon := f.Ahead(i, ":")
		if colon == i+1 || f.Mentions(syntax.Span{From: i, To: colon}, "Exception", "BaseException") {
			return handlerResult(f, colon+1)
		}
	case word == "catch" && f.Language == syntax.Java:
		if f.Mentions(f.Inside(i+1), "Exception", "Throwable", "RuntimeException") {
			return handlerResult(f, f.Next(i+1))
		}
	case word == "catch" && f.Language == syntax.JavaScript && !f.Is(i-1, "."):
		if brace := f.Ahead(i, "{"); brace >= 0 {
			return handlerResult(f, brace)
		}
	case word == "catch" && f.Language == syntax.JavaScript:
		return rejectionResult(f, i+1)
	case word == "Err" && f.Language == syntax.Rust && f.Is(i+1, "(") && f.Is(i+3, ")") && f.Is(i+4, "=>"):
		return errArmResult(f, i)
	case word == "recover" && f.Language == syntax.Go && f.Is(i+1, "("):
		return recoveredResult(f, i)
	case word == "if" && f.Language == syntax.Go:
		return droppedErrorResult(f, i)
	}
	return syntax.Span{}
}

// handlerResult is syntax.File.Returned, and also sees the return that follows an empty handler.
func handlerResult(f *syntax.File, body int) syntax.Span {
	if f.Is(body, "pass") && f.Is(body+1, "return") && f.FunctionAt(body) == f.FunctionAt(body+1) {
		return f.Returned(body + 1)
	}
	if f.Reads(body, "{", "}", "return") {
		return f.Returned(body + 2)
	}
	return f.Returned(body)
}

// rejectionResult reads the function that is passed to a promise's catch.
func rejectionResult(f *syntax.File, call int) syntax.Span {
	body := f.Find(f.Inside(call), "=>") + 1
	if f.Is(call+1, "function") {
		body = f.Find(f.Inside(call), "{")
	}
	value := f.Returned(body)
	// A promise whose result nobody takes is only kept from ending the program.
	if body <= 0 || f.Is(value.From, "undefined") {
		return syntax.Span{}
	}
	return value
}

// errArmResult reads a match arm for any error, such as Err(_) => Ok(0).
func errArmResult(f *syntax.File, arm int) syntax.Span {
	binding := f.At(arm + 2)
	takesAny := binding.Kind == syntax.Word && binding.Text == strings.ToLower(binding.Text)
	value := f.Returned(arm + 5)
	isNothing := f.Reads(value.From, "(", ")")
	if !takesAny || isNothing {
		return syntax.Span{}
	}
	return value
}

// recoveredResult reads the literal that a deferred function assigns to a result after any panic.
func recoveredResult(f *syntax.File, call int) syntax.Span {
	brace := f.Ahead(call, "{")
	if f.Is(call+3, ";") {
		brace = f.Ahead(call+4, "{")
	}
	if !f.Is(brace-1, "nil") || !f.Is(brace-2, "!=") {
		return syntax.Span{}
	}
	statement := f.Statement(brace + 1)
	if equals := f.Find(statement, "="); equals >= 0 {
		return syntax.Span{From: equals + 1, To: statement.To}
	}
	return syntax.Span{}
}

// droppedErrorResult reads "if err != nil { return 0, nil }" in a function that could have returned the error.
func droppedErrorResult(f *syntax.File, start int) syntax.Span {
	condition := start + 1
	if first := f.Statement(condition, "{"); f.Is(first.To, ";") {
		condition = first.To + 1
	}
	function := f.FunctionAt(start)
	if function == nil || !f.Reads(condition, "err", "!=", "nil", "{") {
		return syntax.Span{}
	}
	results := syntax.Span{From: function.Parameters.To, To: function.Body.From}
	value := f.Returned(condition + 3)
	if !f.Mentions(results, "error") || len(f.Split(value, ",")) < 2 || !f.Is(value.To-1, "nil") {
		return syntax.Span{}
	}
	return value
}
