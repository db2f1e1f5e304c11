package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// BenchmarkTestsCopy times the copy in which the old tests run: from the start of tests_intact to the
// moment at which the suite's command runs there. Neither side's time includes removing its copy.
func BenchmarkTestsCopy(b *testing.B) {
	dir, outside := largeRepository(b), b.TempDir()
	started, worktree := filepath.Join(outside, "started"), filepath.Join(outside, "worktree")
	checker, check := testsGates(b, dir, fmt.Sprintf("[sh, -c, '[ -e .git ] || echo > %s; echo 1..1; echo ok 1']", started))
	var began time.Time
	checker.OnGate = func(string) { began = time.Now() }
	writeFile(b, dir, "src/added_test.go", "package src\n")

	var theirs, ours []time.Duration
	var ratios []float64
	for b.Loop() {
		added := timeOf(b, contender{"git", func() error { return mustGit(dir, "worktree", "add", "-q", "--detach", worktree) }}, 1)
		timeOf(b, contender{"git", func() error { return mustGit(dir, "worktree", "remove", "--force", worktree) }}, 1)
		timeOf(b, contender{"envgen", check}, 1)
		stamp, err := os.Stat(started)
		if err != nil || !stamp.ModTime().After(began) {
			b.Fatalf("the suite did not run in a copy: %v", err)
		}
		copied := stamp.ModTime().Sub(began)
		theirs, ours, ratios = append(theirs, added), append(ours, copied), append(ratios, float64(copied)/float64(added))
	}
	fmt.Printf("\n| %s | time | ratio |\n|---|--:|--:|\n| git worktree add | %v | 1.00 |\n| the copy | %v | %.2f |\n",
		b.Name(), threeDigits(median(theirs)), threeDigits(median(ours)), median(ratios))
	b.ReportMetric(0, "ns/op")
}

// BenchmarkTestsTurn times a check with tests_pass and tests_intact after an edit of the code alone,
// against the suite by itself. The suite is go test on 10 packages with 1,000 tests.
func BenchmarkTestsTurn(b *testing.B) {
	const packages, testsEach = 10, 100
	dir := b.TempDir()
	writeFile(b, dir, "go.mod", "module example.com/sums\n\ngo 1.22\n")
	for p := range packages {
		var tests strings.Builder
		for i := range testsEach {
			fmt.Fprintf(&tests, "func Test%d(t *testing.T) { if Next(%[1]d) != %d { t.Fail() } }\n", i, i+1)
		}
		writeFile(b, dir, fmt.Sprintf("p%d/next.go", p), "package p\nfunc Next(n int) int { return n + 1 }\n")
		writeFile(b, dir, fmt.Sprintf("p%d/next_test.go", p), "package p\nimport \"testing\"\n"+tests.String())
	}
	for _, command := range []string{"init -q", "add -A", "-c user.name=bench -c user.email=bench@example.com commit -qm start"} {
		if err := mustGit(dir, strings.Fields(command)...); err != nil {
			b.Fatal(err)
		}
	}
	_, check := testsGates(b, dir, "[go, test, -json, -count=1, ./...]")
	writeFile(b, dir, "p0/next.go", "package p\nfunc Next(n int) int { return 1 + n }\n")
	compare(b, contender{"the suite alone", func() error {
		suite := exec.Command("go", "test", "-json", "-count=1", "./...")
		suite.Dir = dir
		_, err := suite.Output()
		return err
	}}, contender{"the whole check", check})
}

// testsGates begins a phase, and returns a function that checks it with tests_pass and tests_intact.
func testsGates(b *testing.B, dir, argv string) (*gates.Checker[envelope.Document], func() error) {
	loaded, err := spec.Parse("envgen.yaml", fmt.Appendf(nil, `{envgen: 1, contract: bench, version: 1.0.0, test_suites: {unit: {argv: %s}},
  kinds: {build: {fields: {summary: string}, gates: [tests_pass, tests_intact]}}}`, argv))
	if err != nil {
		b.Fatal(err)
	}
	checker := gates.For(envelope.FromShape(loaded.Kinds[0], ""))
	claim, err := checker.Kind.Decode([]byte(`{"summary": "Done."}`))
	if err != nil {
		b.Fatal(err)
	}
	before, err := gates.Begin(b.Context(), dir, gates.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return checker, func() error {
		phase, err := gates.Resume(dir, before.Token(), gates.Options{})
		if err != nil {
			return err
		}
		report, err := checker.Run(b.Context(), phase, claim)
		if err == nil && !report.Passed() {
			err = fmt.Errorf("the honest change failed: %s", report.Correction())
		}
		return err
	}
}

func mustGit(dir string, args ...string) error {
	if out, err := gitIn(dir, args...); err != nil {
		return fmt.Errorf("git %s: %w\n%s", args, err, out)
	}
	return nil
}
