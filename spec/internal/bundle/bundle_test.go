package bundle

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/envgen/envgen/spec/internal/yamltree"
)

func FuzzABundleKeepsEveryText(f *testing.F) {
	for _, text := range []string{
		"", "\n", "a", "a\n\n\n", "\n\n  a: 1\n b\n", "\t{}\n", "a\r\nb\rc", "---\na\n...\n", "a\n   ", "# \u2028\u0085\x7f\ufffe", "é😀",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return // The loader refuses such a file.
		}
		written := Write([]File{{`"a": b.yaml`, []byte(text)}, {"last", []byte(text)}})
		document := yamltree.Parse("bundle.yaml", string(written))
		if document.Faults != nil || !Is(document) {
			t.Fatalf("%v in\n%s", document.Faults, written)
		}
		for _, e := range document.Root.Entries[1].Value.Entries {
			if e.Value.Text != strings.ReplaceAll(text, "\r\n", "\n") {
				t.Errorf("got %q, want %q", e.Value.Text, text)
			}
		}
	})
}
