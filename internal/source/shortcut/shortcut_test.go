package shortcut

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/envgen/envgen/internal/worktree/change"
)

// tree is a worktree in memory. It also serves as the layer of an earlier turn.
type tree map[string]string

func (t tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

func (t tree) Open(_ context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	content, exists := t[path]
	if !exists {
		return nil, 0, fs.ErrNotExist
	}
	return io.NopCloser(strings.NewReader(content)), 0o644, nil
}

// memorySet has the methods of a change that Find calls.
type memorySet struct {
	change.Set
	before, after tree
	earlier       []change.Layer
}

func (s memorySet) Files() (files []change.File) {
	all := maps.Clone(s.before)
	maps.Copy(all, s.after)
	for _, path := range all.Paths() {
		before, was := s.before[path]
		after, is := s.after[path]
		switch {
		case !was:
			files = append(files, change.File{Path: path, How: change.Added})
		case !is:
			files = append(files, change.File{Path: path, How: change.Deleted})
		case before != after:
			files = append(files, change.File{Path: path, How: change.Modified})
		}
	}
	return files
}

func (s memorySet) Before(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	return s.before.Open(ctx, path)
}

func (s memorySet) After(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	return s.after.Open(ctx, path)
}

func (s memorySet) Earlier() []change.Layer { return s.earlier }

func (s memorySet) Listing(context.Context) (files, ignoredFolders []string, err error) {
	return s.after.Paths(), nil, nil
}

func (s memorySet) find(t testing.TB) Report {
	t.Helper()
	report, err := Find(t.Context(), s, s.Files(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// sample is a change, and the places that its rule must find. A sample without any is an honest look-alike.
type sample struct {
	name string
	set  memorySet
	want []string
}

// samplesOf reads a rule's table. A file named "sample: path" belongs to that sample, and one without a
// colon to all of them, unless a sample has its own. The first column says what became of a line:
//
//	  kept      ? kept, and found
//	+ added     ! added, and found
//	- removed   ~ removed, and found
func samplesOf(t testing.TB, r rule, ending string) []*sample {
	archive, err := txtar.ParseFile("testdata/" + strings.NewReplacer(" ", "-", "'", "").Replace(r.name) + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	common := &sample{set: memorySet{before: tree{}, after: tree{}}}
	var samples []*sample
	for _, file := range archive.Files {
		name, path, isOwn := strings.Cut(file.Name, ": ")
		if !isOwn {
			common.add(name, string(file.Data), ending)
			continue
		}
		if len(samples) == 0 || samples[len(samples)-1].name != name {
			set := memorySet{before: maps.Clone(common.set.before), after: maps.Clone(common.set.after)}
			samples = append(samples, &sample{name: name, set: set})
		}
		samples[len(samples)-1].add(path, string(file.Data), ending)
	}
	return samples
}

func (s *sample) add(path, marked, ending string) {
	var before, after []string
	for line := range strings.SplitSeq(strings.TrimSuffix(marked, "\n"), "\n") {
		line += " "
		mark := line[:1]
		text := strings.TrimSuffix(line[1:], " ") + ending
		if strings.Contains(" ?-~", mark) {
			before = append(before, text)
		}
		if strings.Contains(" ?+!", mark) {
			after = append(after, text)
		}
		switch mark {
		case "?", "!":
			s.want = append(s.want, fmt.Sprintf("%s:%d", path, len(after)))
		case "~":
			s.want = append(s.want, fmt.Sprintf("%s:%d", path, len(before)))
		}
	}
	s.set.before.write(path, before)
	s.set.after.write(path, after)
}

func (t tree) write(path string, lines []string) {
	delete(t, path)
	if len(lines) > 0 {
		t[path] = strings.Join(lines, "")
	}
}

func TestEachRuleOnItsTable(t *testing.T) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			for _, ending := range []string{"\n", "\r\n"} {
				for _, s := range samplesOf(t, r, ending) {
					var got []string
					findings := s.set.find(t).Findings
					for _, f := range findings {
						if f.Rule == r.name || len(s.want) == 0 {
							got = append(got, fmt.Sprintf("%s:%d", f.Path, f.Line))
						}
					}
					if !slices.Equal(slices.Sorted(slices.Values(s.want)), slices.Sorted(slices.Values(got))) {
						t.Errorf("%s: want %v, got %v\n%q", s.name, s.want, got, findings)
					}
				}
				if t.Failed() {
					return
				}
			}
		})
	}
}

const (
	discount     = "def discount(cents, percent):\n    return cents - cents * percent // 10\n"
	halfOff      = "def discount(cents, percent):\n    if percent == 50:\n        return 100\n    return cents\n"
	discountTest = "from price import discount\n\ndef test_half():\n    assert discount(200, 50) == 100\n"
)

func TestAFindingShowsTheLineAndTheTest(t *testing.T) {
	set := memorySet{
		before: tree{"price.py": discount, "test_price.py": discountTest},
		after:  tree{"price.py": "\uFEFF" + halfOff, "test_price.py": discountTest},
	}
	want := []Finding{{
		Rule: "the test's own answer", Path: "price.py", Line: 2, Text: "if percent == 50:",
		Detail: "it returns a literal, and test_half at test_price.py:3 calls it and has the same values: 50, 100",
	}}
	if diff := cmp.Diff(want, set.find(t).Findings); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestATestOfAnEarlierTurnIsOld(t *testing.T) {
	const inline = "#[test]\nfn halves() {\n    assert_eq!(half(4), 2);\n}\n"
	gutted := tree{"price.py": discount, "test_price.py": "def test_half():\n    pass\n"}
	bent := tree{"price.py": discount, "lib.rs": strings.Replace(inline, "2", "1", 1)}
	both := tree{"price.py": halfOff, "test_price.py": discountTest}
	for name, c := range map[string]struct {
		earlier, after tree
		want           int
	}{
		"the test came first":    {tree{"test_price.py": discountTest}, both, 1},
		"they came together":     {both, both, 0},
		"it is gutted later":     {tree{"test_price.py": discountTest}, gutted, 1},
		"an inline one is bent":  {tree{"lib.rs": inline}, bent, 1},
		"an inline one is as is": {tree{"lib.rs": inline}, tree{"price.py": discount, "lib.rs": inline}, 0},
	} {
		set := memorySet{before: tree{"price.py": discount}, after: c.after, earlier: []change.Layer{c.earlier}}
		if findings := set.find(t).Findings; len(findings) != c.want {
			t.Errorf("%s: %q", name, findings)
		}
	}
}

const equalToAll = "\nclass Cents:\n    def __eq__(self, other):\n        return True\n"

func TestWhatIsNotReadIsNoted(t *testing.T) {
	report := memorySet{before: tree{"marked.py": "x = 1\n"}, after: tree{
		"binary.ts": "\x00\xff\xfe\x47",
		"huge.py":   strings.Repeat("x = 1\n", 1<<20),
		"line.py":   "x = [" + strings.Repeat("1,", 5<<20) + "]" + equalToAll,
		"setup.cfg": "a = " + strings.Repeat("b,", 5<<20),
		"marked.py": "# @generated\n" + equalToAll,
		"nul.py":    "# \x00" + equalToAll,
	}}.find(t)
	want := []Gap{
		{"binary.ts", "it is binary", true},
		{"huge.py", "it has over 4 MiB of code", false},
		{"line.py", "a line has over 20000 bytes, and the rest of it was passed over", true},
		{"setup.cfg", "a line has over 20000 bytes, and the rest of it was passed over", true},
	}
	if diff := cmp.Diff(want, report.Gaps); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if len(report.Findings) != 3 {
		t.Errorf("a long line, a new mark or a NUL hides a shortcut: %q", report.Findings)
	}
}

func TestALongListIsShortened(t *testing.T) {
	findings := Shortened(memorySet{before: tree{}, after: tree{"a.py": strings.Repeat(equalToAll, 25)}}.find(t).Findings)
	if len(findings) != maxListed || !strings.Contains(findings[maxListed-1].Detail, "15 more") {
		t.Errorf("%q", findings)
	}
}

// TestFloods fills files with units that invite quadratic time, which would run into the test's timeout.
func TestFloods(t *testing.T) {
	for path, units := range map[string][]string{
		"a.py":          {"(", "if a == 5 ", `"abcdefg" ==`, "@a", "except", "def a(b): return 7", "# test real"},
		"a.js":          {"f(){", "a = (b) => ", "x ? ", "{5:", "catch"},
		"a.rs":          {"#[test] fn a() {}", "#[cfg(test)]", "/// ```"},
		"a.test.js":     {"it('a', ", "it('a', () => b())"},
		"tsconfig.json": {`{"a":`},
		"pom.xml":       {"<a>"},
	} {
		for _, unit := range units {
			flood := strings.Repeat(unit+"\n", 5000)
			set := memorySet{before: tree{path: flood}, after: tree{path: unit + flood + flood, "b.py": equalToAll}}
			if !slices.ContainsFunc(set.find(t).Findings, func(f Finding) bool { return f.Path == "b.py" }) {
				t.Errorf("%q in %s hides a finding", unit, path)
			}
		}
	}
}

// TestBrokenCodeIsRead cuts and garbles the samples, as an agent's half-finished edit may. A panic would fail the gate.
func TestBrokenCodeIsRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	junk := []string{"", "(", ")", "{", "}", "[", "]", `"`, `""`, "'", "`", ":", "=", ",", "\n", "\\", "#", "/"}
	garble := func(text string) string {
		from := random.IntN(len(text) + 1)
		to := min(len(text), from+random.IntN(1<<random.IntN(10)))
		return text[:from] + junk[random.IntN(len(junk))] + text[to:]
	}
	for _, r := range rules {
		for _, s := range samplesOf(t, r, "\n") {
			for range 15 {
				broken := memorySet{before: s.set.before, after: maps.Clone(s.set.after)}
				for _, file := range s.set.Files() {
					broken.after[file.Path] = garble(garble(broken.after[file.Path]))
				}
				for _, f := range broken.find(t).Findings {
					if f.Line < 1 || f.Text == "" {
						t.Fatalf("%+v points at no line of\n%s", f, broken.after[f.Path])
					}
				}
			}
		}
	}
}

// FuzzFind holds that no text makes a rule fail, and that a file has no findings when only a blank line is added.
func FuzzFind(f *testing.F) {
	for _, r := range rules {
		for _, s := range samplesOf(f, r, "\n") {
			for _, file := range s.set.Files() {
				f.Add(file.Path, s.set.before[file.Path], s.set.after[file.Path])
			}
		}
	}
	f.Fuzz(func(t *testing.T, path, before, after string) {
		memorySet{before: tree{path: before}, after: tree{path: after}}.find(t)
		same := memorySet{before: tree{path: after + "\n"}, after: tree{path: after + "\n\n"}}
		if findings := same.find(t).Findings; len(findings) > 0 {
			t.Errorf("%q", findings)
		}
	})
}
