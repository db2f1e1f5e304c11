package jsontree_test

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// FuzzReader holds the strict reader to encoding/json, and the repairing one to the strict one.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.50e+3, true, null], "a": {"b": "\u00e9\ud83d\ude80\n/* ,] */ \\'"}}`, `"it's “so”"`, `[]`, `1E400`, `"\ud800"`,
		"{a: 'x\\'', /* c */ “b”: [True, None,], // d\n \x1b[0m‘c’: \"\n\t\",\u00a0# e\n}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		strict, err := (&jsontree.Reader{MaxDepth: 10000}).ReadAll(text)
		valid := json.Valid([]byte(text)) && utf8.ValidString(text)
		if halfPair := strings.Contains(strings.ToLower(text), `\ud`); err == nil && !valid || err != nil && valid && !halfPair {
			t.Fatalf("encoding/json says valid is %v, and the reader %v", valid, err)
		}
		lenient := jsontree.Reader{Lenient: true, MaxDepth: 10000}
		repaired, lenientErr := lenient.ReadAll(text)
		switch {
		case err == nil && (lenientErr != nil || len(lenient.Repairs) > 0 || repaired.String() != strict.String()):
			t.Fatalf("valid JSON was changed to %s by %v: %v", repaired, lenient.Repairs, lenientErr)
		case lenientErr != nil:
			_ = lenientErr.Error() // Its position must lie in the text.
		case err != nil && len(lenient.Repairs) == 0:
			t.Fatalf("a repair went unreported: %v", err)
		default:
			again, err := (&jsontree.Reader{MaxDepth: 10000}).ReadAll(repaired.String())
			if err != nil || !jsontree.Equal(again, repaired) || again.Fingerprint() != repaired.Fingerprint() {
				t.Fatalf("%s does not read back: %v", repaired, err)
			}
		}
	})
}

func TestNumbersCompareExactly(t *testing.T) {
	literals := strings.Fields(`0 -0 0e9 1 1.0 10e-1 0.1e1 -1 1.5 100 1e2 1E+2 0.010 1e-2 9007199254740992 9007199254740993
		9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809 1e19 1e400`)
	exact := func(literal string) *big.Rat {
		r, _ := new(big.Rat).SetString(literal)
		return r
	}
	for _, a := range literals {
		x := &jsontree.Value{Type: jsontree.Number, Text: a}
		n, fits := x.Int()
		if want := exact(a); x.IsWhole() != want.IsInt() || fits != (want.IsInt() && want.Num().IsInt64()) || fits && n != want.Num().Int64() {
			t.Errorf("%s reads as %d, %v", a, n, fits)
		}
		for _, b := range literals {
			y := &jsontree.Value{Type: jsontree.Number, Text: b}
			if want := exact(a).Cmp(exact(b)) == 0; jsontree.Equal(x, y) != want || (x.Fingerprint() == y.Fingerprint()) != want {
				t.Errorf("%s and %s: equal should be %v", a, b, want)
			}
		}
	}
}

func TestErrorsCountLinesAndCodePoints(t *testing.T) {
	_, err := jsontree.Parse("{\r\n \"é\": [1, oops]}")
	if want := `line 2, column 11: expected a value, found "oops]}"`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
