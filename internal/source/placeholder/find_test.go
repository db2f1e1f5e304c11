package placeholder

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

var sortNames = [sorts]string{"conflict", "omitted", "omitted?", "pattern", "stub", "stub?", "todo", "linter"}

func everyLine(int) bool { return true }

// sample is a file without its labels, and the findings that the labels ask for.
type sample struct {
	name, content string
	want          []string
}

func samples(t testing.TB) []sample {
	archive, err := txtar.ParseFile("testdata/lines.txtar")
	if err != nil {
		t.Fatal(err)
	}
	label := regexp.MustCompile(`^(` + strings.ReplaceAll(strings.Join(sortNames[:], "|"), "?", `\?`) + `)\|`)
	var all []sample
	for _, file := range archive.Files {
		s := sample{name: file.Name}
		for i, line := range strings.Split(string(file.Data), "\n") {
			if match := label.FindStringSubmatch(line); match != nil {
				line = line[len(match[0]):]
				s.want = append(s.want, fmt.Sprintf("%d %s: %s", i+1, match[1], strings.TrimSpace(line)))
			}
			s.content += line + "\n"
		}
		all = append(all, s)
	}
	return all
}

func found(name, content string) (lines []string) {
	for _, f := range find(name, content, nil, everyLine) {
		lines = append(lines, fmt.Sprintf("%d %s: %s", f.number, sortNames[f.sort], f.text))
	}
	return lines
}

func TestWhatIsFound(t *testing.T) {
	for _, s := range samples(t) {
		for _, ending := range []string{"\n", "\r\n"} {
			if diff := cmp.Diff(s.want, found(s.name, strings.ReplaceAll(s.content, "\n", ending))); diff != "" {
				t.Errorf("%s with %q (-want +got):\n%s", s.name, ending, diff)
			}
		}
	}
}

// TestFloods puts a marker behind a flood of each unit. Quadratic time would run into the test's timeout.
func TestFloods(t *testing.T) {
	for name, units := range map[string][]string{
		"a.js": {"(/", "/*", `"\`, `"\"`, "a=b+c;", " "},
		"a.rs": {`r#"`, "'", `#"`},
		"a.cc": {`R"a(`, `@"`, `#`},
		"a.sh": {"<<EOF\n", "<<"},
		"a.py": {"class A:\n def f():\n  raise NotImplementedError\n", "class A(B):\n def f():\n  if a:\n   raise NotImplementedError('{a}')\n", "# TODO\n", "# rest of the code\n", "@a\n", "\n"},
	} {
		for _, unit := range units {
			findings := find(name, strings.Repeat(unit, 1<<19/len(unit)/2*2)+"\n\n<<<<<<< HEAD\n", nil, everyLine)
			if len(findings) == 0 || findings[len(findings)-1].sort != conflictMarker {
				t.Errorf("%q in %s hides the marker", unit, name)
			}
		}
	}
}

// FuzzFind holds that no text makes the lexer fail, and that line ends change no finding.
func FuzzFind(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.name, s.content)
	}
	f.Fuzz(func(t *testing.T, name, content string) {
		content = strings.ReplaceAll(content, "\r", "")
		if diff := cmp.Diff(found(name, content), found(name, strings.ReplaceAll(content, "\n", "\r\n"))); diff != "" {
			t.Errorf("-LF +CRLF:\n%s", diff)
		}
	})
}
