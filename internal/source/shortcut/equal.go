package shortcut

import "github.com/envgen/envgen/internal/source/syntax"

// agreeing has, for each method that compares, what it returns for equal values.
var agreeing = map[string]string{
	"__eq__": "true", "eq": "true", "equals": "true", "equal": "true", "Equal": "true", "Equals": "true", "EqualTo": "true",
	"isEqual": "true", "isEqualTo": "true", "is_equal": "true", "equalTo": "true", "deepEqual": "true", "asymmetricMatch": "true", "Is": "true",
	"__ne__": "false", "ne": "false",
	"compareTo": "0", "Compare": "0", "Cmp": "0", "cmp": "0", "partial_cmp": "0",
}

var spellings = map[string]string{
	"True": "true", "true": "true", "Boolean.TRUE": "true", "!0": "true", "not False": "true", "False": "false", "false": "false", "0": "0",
	"Ordering::Equal": "0", "Some(Ordering::Equal)": "0", "std::cmp::Ordering::Equal": "0", "Some(std::cmp::Ordering::Equal)": "0",
}

// alwaysEqual finds the equality methods that begin by saying yes.
func alwaysEqual(f *syntax.File) []suspect {
	var suspects []suspect
	for _, function := range f.Functions {
		agrees := agreeing[function.Name]
		if agrees == "" || f.IsTestOnly(function.NameAt) {
			continue
		}
		value := f.Returned(function.Body.From)
		for _, alternative := range f.Split(f.Unwrap(value), "or", "||") {
			if spellings[f.Canonical(alternative)] == agrees {
				span := syntax.Span{From: function.NameAt, To: value.To}
				suspects = append(suspects, suspectAt(f, span, function.Name, function.Name+" finds any two values equal"))
				break
			}
		}
	}
	return suspects
}
