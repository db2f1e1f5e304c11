package syntax_test

import (
	"testing"

	"github.com/envgen/envgen/spec/internal/syntax"
)

// checkOutcome holds a parser to giving a result or else a mistake that lies in the text.
func checkOutcome(t *testing.T, text string, parsed bool, err *syntax.Error) {
	if parsed != (err == nil) || err != nil && (err.Offset < 0 || err.Offset > len(text) || err.Message == "") {
		t.Errorf("%q: parsed: %v, with %+v", text, parsed, err)
	}
}

func FuzzParseField(f *testing.F) {
	for _, seed := range []string{
		`string(1..72)[..3] | null = ["a"] -- A doc.`, `enum(a, "b c", <)`, `const(1, "one", null)`, `map((int | Name)[])`, `number(0<..<1e3)`, `[]string`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		field, err := syntax.ParseField(text)
		checkOutcome(t, text, field != nil && field.Type != nil, err)
	})
}

func FuzzParseTest(f *testing.F) {
	for _, seed := range []string{
		`some a[].b == "x y" or not (c is not empty and d in [1, e])`, `length(tags) >= 1`, `every "odd key"[] not matches "^a"`, `a in group`, `a = 1 && b`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		test, err := syntax.ParseTest(text)
		if checkOutcome(t, text, test != nil, err); err != nil || len(text) > syntax.MaxDepth {
			return
		}
		if grouped, err := syntax.ParseTest("(" + text + " )"); err != nil || grouped.Op != test.Op {
			t.Errorf("brackets change %q: %+v", text, err)
		}
	})
}
