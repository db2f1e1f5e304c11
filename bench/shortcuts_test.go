package bench

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// The second gate marks the moment at which the first one ends.
const shortcutsSpec = `
envgen: 1
contract: bench
version: 1.0.0
self_report: status == success
kinds:
  build:
    fields: {status: "enum(success, fail)"}
    gates: [no_shortcuts, no_placeholders]
`

// BenchmarkShortcuts times no_shortcuts alone on ten changed files of Python, in a repository of which
// every tenth file is a test. What it reads depends on what the change makes it suspect.
func BenchmarkShortcuts(b *testing.B) {
	dir := pythonRepository(b)
	phase, err := gates.Begin(b.Context(), dir, gates.Options{})
	if err != nil {
		b.Fatal(err)
	}
	fmt.Printf("\n| %s | git status | the gate | ratio |\n|---|--:|--:|--:|\n", b.Name())
	for _, c := range []struct {
		name, added string
		warnings    int
	}{
		{"nothing suspect", "if cents < 0:\n        raise ValueError(cents)", 0},
		{"honest literals", "if name == 'wholesale FILE':\n        return 7", 0},
		{"the test's own answer", "if cents == 200:\n        return 150", editedFiles},
		{"a string that only tests have", "if name == 'Teapot FILE':\n        cents += 1", editedFiles},
	} {
		for i := range editedFiles {
			file := i*trackedFiles/editedFiles + 1
			added := strings.ReplaceAll(c.added, "FILE", fmt.Sprint(file))
			writeFile(b, dir, pythonFile(file), strings.Replace(pythonCode(file), ":\n", ":\n    "+added+"\n", 1))
		}
		b.Run(c.name, func(b *testing.B) {
			var theirs, ours []time.Duration
			var ratios []float64
			for b.Loop() {
				status := timeOf(b, contender{"git", func() error { return command(dir, "git", "status", "--porcelain", "-uall") }}, 1)
				gate := timeShortcuts(b, phase, c.warnings)
				theirs = append(theirs, status)
				ours = append(ours, gate)
				ratios = append(ratios, float64(gate)/float64(status))
			}
			fmt.Printf("| %s | %v | %v | %.2f |\n", c.name, threeDigits(median(theirs)), threeDigits(median(ours)), median(ratios))
			b.ReportMetric(0, "ns/op")
		})
	}
}

func timeShortcuts(b *testing.B, phase *gates.Phase, warnings int) time.Duration {
	s, err := spec.Parse("envgen.yaml", []byte(shortcutsSpec))
	if err != nil {
		b.Fatal(err)
	}
	kind := envelope.FromShape(s.Kinds[0], "")
	claim, err := kind.Decode([]byte(`{"status": "success"}`))
	if err != nil {
		b.Fatal(err)
	}
	var starts []time.Time
	checker := gates.For(kind)
	checker.OnGate = func(string) { starts = append(starts, time.Now()) }
	report, err := checker.Run(b.Context(), phase, claim)
	if err != nil {
		b.Fatal(err)
	}
	checks := report.Gates[0].Checks
	if warned := slices.DeleteFunc(slices.Clone(checks), func(c gates.Check) bool { return !c.Warning }); len(warned) != warnings {
		b.Fatalf("want %d warnings, got %v", warnings, checks)
	}
	return starts[1].Sub(starts[0])
}

func pythonRepository(b *testing.B) string {
	b.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	b.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := b.TempDir()
	for i := range trackedFiles {
		writeFile(b, dir, pythonFile(i), pythonCode(i))
	}
	// Git and envgen both read again any file that is no older than the index or the snapshot.
	time.Sleep(3 * time.Second)
	runGit(b, dir, "init -q -b main", "-c core.bigFileThreshold=1 add -A", asAuthor+"commit -qm start")
	return dir
}

const filesPerTest = 10

func pythonFile(i int) string {
	name := strings.TrimSuffix(fileName("src", i), ".txt") + ".py"
	if i%filesPerTest == 0 {
		return strings.Replace(name, "/file", "/test_file", 1)
	}
	return name
}

// pythonCode has 20 functions, or 20 tests of those in the next file.
func pythonCode(i int) string {
	var code strings.Builder
	for n := range 20 {
		if i%filesPerTest == 0 {
			fmt.Fprintf(&code, "def test_price_%d():\n    assert price_%d_%[1]d('Teapot %[2]d', 200) == 150\n\n", n, i+1)
		} else {
			fmt.Fprintf(&code, "def price_%d_%d(name, cents):\n    return cents - len(name) * %[2]d\n\n", i, n)
		}
	}
	return code.String()
}
