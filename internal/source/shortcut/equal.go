package shortcut

import (
	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
)

// equalityMethod is some methods that compare, and the ways to write what they return for equal values.
type equalityMethod struct {
	names syntax.Words
	agree lazy.Regexp
}

var equalityMethods = []equalityMethod{
	{
		syntax.WordsOf(`__eq__ eq equal equals Equal Equals EqualTo equalTo isEqual isEqualTo
			is_equal deepEqual asymmetricMatch Is`),
		lazy.Whole(`[tT]rue Boolean\.TRUE !0 not\sFalse`),
	},
	{syntax.WordsOf(`__ne__ ne`), lazy.Whole(`false False`)},
	{syntax.WordsOf(`compareTo Compare Cmp cmp partial_cmp`), lazy.Whole(`0 (?:Some\()?(?:\w+::)*Equal\)?`)},
}

// agreement returns what a method that compares returns for equal values, and nil for any other function.
func agreement(name string) lazy.Regexp {
	for _, c := range equalityMethods {
		if c.names[name] {
			return c.agree
		}
	}
	return nil
}

// alwaysEqual finds the equality methods that begin by saying yes.
func alwaysEqual(f *syntax.File) []suspect {
	var suspects []suspect
	for _, function := range f.Functions {
		agrees := agreement(function.Name)
		if agrees == nil || f.IsTestOnly(function.NameAt) {
			continue
		}
		value := f.Returned(function.Body.From)
		for _, alternative := range f.Split(f.Unwrap(value), "or", "||") {
			if agrees.MatchString(f.Canonical(alternative)) {
				span := syntax.Span{From: function.NameAt, To: value.To}
				suspects = append(suspects, suspectAt(f, span, function.Name, function.Name+" finds any two values equal"))
				break
			}
		}
	}
	return suspects
}
