package pattern_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/internal/testing/nodetest"
)

// These are the places where Go's own reading differs from JavaScript's, and some where it does not.
var (
	patterns = []string{
		`^.$`, `^\s$`, `^\S$`, `^[\s]$`, `^[^\S]$`, `^\w$`, `^\d$`, `a$`, `^[^]$`, `^\u00e9$`, `^\u{1F600}$`, `^\uD83D\uDE00$`,
		`^[\b]$`, `\ba\b`, `^\cJ$`, `^\0$`, `^\p{Lu}$`, `^\P{Script=Greek}$`, `^(?<n>a|é){1,2}?$`, `^[a\-z[]$`, `^\/$`,
	}
	texts = []string{"", "a", "aé", "a\n", "\n", "\r", "\v", "\b", "\x00", "\u00a0", "\u2028", "\ufeff", "é", "Ω", "٣", "😀", "-", "[", "/"}
)

func TestGoMatchesWhatJavaScriptMatches(t *testing.T) {
	input, _ := json.Marshal([][]string{patterns, texts})
	var verdicts [][]bool
	if err := json.Unmarshal(nodetest.Eval(t, `const [patterns, texts] = JSON.parse(process.argv[1])
		console.log(JSON.stringify(patterns.map(p => texts.map(text => new RegExp(p, "u").test(text)))))`, nil, string(input)), &verdicts); err != nil {
		t.Fatal(err)
	}
	for i, source := range patterns {
		compiled, err := pattern.Compile(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		for j, text := range texts {
			if compiled.Matches(text) != verdicts[i][j] {
				t.Errorf("%s on %q: JavaScript says %v", source, text, verdicts[i][j])
			}
		}
	}
}

// FuzzCompile holds that the published spelling of a pattern means what the typed one does.
func FuzzCompile(f *testing.F) {
	for _, source := range patterns {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		compiled, err := pattern.Compile(source)
		if err != nil {
			return
		}
		if _, err := regexp.Compile(compiled.Go); err != nil {
			t.Fatal(err)
		}
		again, err := pattern.Compile(compiled.Source)
		if err != nil {
			t.Fatalf("%q became %q: %v", source, compiled.Source, err)
		}
		for _, text := range append(texts, source) {
			if again.Matches(text) != compiled.Matches(text) {
				t.Errorf("%q became %q, which differs on %q", source, compiled.Source, text)
			}
		}
	})
}
