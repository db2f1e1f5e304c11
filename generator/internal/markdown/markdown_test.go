package markdown

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envgen/envgen/internal/testing/spectest"
	"github.com/envgen/envgen/spec"
)

var update = flag.Bool("update", false, "refresh the golden files")

func pageOf(t *testing.T, s *spec.Spec) string {
	t.Helper()
	files, err := Generate(s, spec.Target{})
	if err != nil {
		t.Fatal(err)
	}
	return string(files[s.Name+".md"])
}

func TestGolden(t *testing.T) {
	for _, source := range []string{"../../../gen/workflow/envgen.yaml", "testdata/rare.yaml"} {
		s, err := spec.Load(source)
		if err != nil {
			t.Fatal(err)
		}
		got, path := pageOf(t, s), "testdata/"+s.Name+".md"
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

func TestEscaping(t *testing.T) {
	for _, c := range []struct{ given, text, code string }{
		{"head_sha", "head_sha", "`head_sha`"},
		{"__proto__", `\_\_proto\_\_`, "`__proto__`"},
		{`a\|b`, `a\\\|b`, `<code>a\\\|b</code>`},
		{"`x`", "\\`x\\`", "<code>\\`x\\`</code>"},
		{"<b>&amp;[a](b)", `\<b\>\&amp;\[a\](b)`, "`<b>&amp;[a](b)`"},
		{"1. one\r\n# two", `1\. one<br>\# two`, `<code>1\. one<br>\# two</code>`},
		{"a\x1b\u202eb", `a\\u001b\\u202eb`, "`a\\u001b\\u202eb`"},
	} {
		if text(c.given) != c.text || code(c.given) != c.code {
			t.Errorf("%q: got %s and %s", c.given, text(c.given), code(c.given))
		}
	}
}

var (
	example  = regexp.MustCompile("(?s)\n```json\n.*?\n```\n")
	escaped  = regexp.MustCompile("\\\\[[:punct:]]|`[^`|\n]+`")
	ownHTML  = regexp.MustCompile(`<!-- .*? -->|</?code>|<br>|<a id="[^"]+"></a>`)
	linkedTo = regexp.MustCompile(`\]\(#([^)]+)\)`)
)

func TestHostileTextStaysText(t *testing.T) {
	for seed := range uint64(60) {
		whole := pageOf(t, spectest.SpecOrImporter(t, seed))
		markup := escaped.ReplaceAllString(example.ReplaceAllString(whole, ""), "x")
		for _, link := range linkedTo.FindAllStringSubmatch(markup, -1) {
			if strings.Count(markup, `<a id="`+link[1]+`">`) != 1 {
				t.Errorf("seed %d: the link to %s has no one target", seed, link[1])
			}
		}
		columns := 0
		for line := range strings.Lines(ownHTML.ReplaceAllString(markup, "")) {
			bars := strings.Count(line, "|")
			if strings.ContainsAny(line, "<`\x00\x1b\r") || columns > 0 && line != "\n" && bars != columns {
				t.Fatalf("seed %d: the line %q breaks out in\n%s", seed, line, whole)
			}
			columns = bars
		}
	}
}
