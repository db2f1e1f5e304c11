package citation

import (
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"
)

// endless is a file of letters that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("a", len(p))), nil }

func TestReadingStopsAtTheLimits(t *testing.T) {
	work := budget(maxFileBytes)
	if _, err := work.read(endless{}); !errors.Is(err, errTooLarge) {
		t.Errorf("a file past the limit gave %v", err)
	}
	if _, err := work.read(strings.NewReader("a")); !errors.Is(err, errNoWork) {
		t.Errorf("a file past the budget gave %v", err)
	}
	work = maxWork
	if _, err := work.read(io.MultiReader(strings.NewReader("\x00"), endless{})); !errors.Is(err, errBinary) {
		t.Errorf("a large binary file gave %v", err)
	}
}

// FuzzFind holds that each line of a file is found where it is, with either line ending, and that a
// quote is found only if the file has it.
func FuzzFind(f *testing.F) {
	f.Add("func f() {\n\tx := a + b\n\n\treturn x\n}", "b return")
	f.Add("é\u00a0ü\n\n", "éü")
	f.Fuzz(func(t *testing.T, content, quote string) {
		if !utf8.ValidString(content+" "+quote) || strings.ContainsAny(content, "\x00\ufeff") {
			t.Skip()
		}
		bare := func(text string) string { return strings.Join(strings.Fields(text), "") }
		for _, ending := range []string{"\n", "\r\n"} {
			work := budget(maxWork)
			file, err := work.read(strings.NewReader(strings.ReplaceAll(content, "\n", ending)))
			if err != nil {
				t.Fatal(err)
			}
			number := 0
			for line := range strings.Lines(content) {
				if number++; bare(line) == "" {
					continue
				}
				if at, _ := work.find(file, pack(nil, []byte(line)), span{number, number}); at < 1 || at > number {
					t.Errorf("line %d was found at %d", number, at)
				}
			}
			if number != file.lineCount() {
				t.Errorf("%d lines were counted as %d", number, file.lineCount())
			}
			if bare(quote) == "" {
				continue
			}
			if at, _ := work.find(file, pack(nil, []byte(quote)), span{}); (at > 0) != strings.Contains(bare(content), bare(quote)) {
				t.Errorf("the quote was found at %d", at)
			}
		}
	})
}
