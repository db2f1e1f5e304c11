package testfiles

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

func TestWhichFilesWithTestsAlsoHoldCode(t *testing.T) {
	for _, c := range []struct {
		file, source, name string
		want               bool
	}{
		{"check_price.py", "def cart():\n    pass\ndef test_a():\n    pass\n", "test_a", false},
		{"rules.py", "@pytest.fixture\ndef cart():\n    pass\ndef holds_a():\n    pass\n", "holds_a", false},
		{"price.py", "def half():\n    pass\ndef test_a():\n    pass\n", "test_a", true},
		{"check.py", "def half():\n    '''\n    >>> half()\n    '''\n", "half", true},
		{"cases/price.js", "test('a', f)\n", "a", false},
		{"price.ts", "export const half = 1\nif (import.meta.vitest) {}\n", "a", true},
		{"src/lib.rs", "#[test]\nfn a() {}\n", "a", true},
	} {
		if got := HoldsCode(c.file, []byte(c.source), []string{c.name}); got != c.want {
			t.Errorf("%s: got %t", c.file, got)
		}
	}
}

func TestInputsAreReadAsOtherGlobsAre(t *testing.T) {
	files := strings.Fields("a.md a.go docs/a.md docs/a.go a.md/b web/a.js web/src/a.js .md")
	for _, globs := range []string{"** !**/*.md", "** !**/*.md docs/a.md", "**/*.go", "src docs/", "*.js !a.js"} {
		suite := shape.Suite{Dir: "web", Inputs: strings.Fields(globs)}
		for _, file := range files {
			if got := Inputs(suite)(file); got != Match(suite.Inputs, suite.Dir, file) {
				t.Errorf("%s of %s: got %t", file, globs, got)
			}
		}
	}
	if leaves := Inputs(shape.Suite{Inputs: []string{"!docs"}}); !leaves("a.go") || leaves("docs/a.go") {
		t.Error("a list of exclusions alone does not have what they leave")
	}
}
