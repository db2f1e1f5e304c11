package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/internal/suite/testcopy"
	"github.com/envgen/envgen/internal/worktree"
)

// BenchmarkTestsCopy times the copy in which old tests run, with one file put back as it was. Each time
// includes listing what git ignores, and reading and writing the record of what is up to date.
func BenchmarkTestsCopy(b *testing.B) {
	b.Setenv(testcopy.Variable, b.TempDir())
	dir, err := filepath.EvalSymlinks(largeRepository(b))
	if err != nil {
		b.Fatal(err)
	}
	phase, err := worktree.Begin(b.Context(), dir, worktree.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for i := range editedFiles {
		writeFile(b, dir, fileName("src", i*trackedFiles/editedFiles), "edited\n")
	}
	scan, err := phase.Scan(b.Context(), worktree.Boundary{})
	if err != nil {
		b.Fatal(err)
	}
	defer scan.Close()
	update := func(keep bool) error {
		files, ignored, err := scan.Set().Listing(b.Context())
		if err != nil {
			return err
		}
		copied, err := testcopy.Open(dir, keep)
		if err != nil {
			return err
		}
		defer copied.Close()
		return copied.Update(b.Context(), testcopy.Plan{
			Listing: testcopy.Listing{Files: files, IgnoredFolders: ignored},
			Old:     []string{fileName("src", 0)}, Before: scan.Set().Before,
		})
	}
	b.Run("warm", func(b *testing.B) {
		compare(b, contender{"git status --porcelain -uall", func() error {
			out, err := gitIn(dir, "status", "--porcelain", "-uall")
			return sawEdits(strings.Count(out, "\n"), err)
		}}, contender{"bringing the copy up to date", func() error { return update(true) }})
	})
	b.Run("cold", func(b *testing.B) {
		target := filepath.Join(b.TempDir(), "copy")
		compare(b, contender{"cp -a, then rm -r", func() error {
			return exec.Command("sh", "-ec", `cp -a "$0" "$1"; rm -rf "$1"`, dir, target).Run()
		}}, contender{"making and removing a copy", func() error { return update(false) }})
	})
}

// BenchmarkTestsTurn times whole turns, from the prompt to the verdict, through envgen's hook with the
// spec that setup writes. The peer is the suite alone: go test on 20 packages with 2,000 tests.
func BenchmarkTestsTurn(b *testing.B) {
	s := newSumsSession(b)
	suite := func() error {
		cmd := exec.Command("go", "test", "-json", "./...")
		cmd.Dir = s.dir
		_, err := cmd.Output()
		return err
	}
	turn := func(file string) func() error {
		return func() error {
			s.prompt()
			s.edit(file)
			return s.finish("envgen: passed", file)
		}
	}
	question := func() error {
		s.prompt()
		return s.stop("It adds one.", "")
	}
	contenders := []contender{
		{"the suite alone", func() error { s.edit(sumsCode); return suite() }},
		{"a question", question},
		{"a README edit", turn("README.md")},
		{"a code edit", turn(sumsCode)},
		{"a test edit", turn(sumsTests)},
	}
	b.Run("turns", func(b *testing.B) { compare(b, contenders...) })

	// Only the second stop of a turn is timed, so this cannot go through compare.
	b.Run("a mended envelope", func(b *testing.B) {
		var times []time.Duration
		var ratios []float64
		for b.Loop() {
			alone := timeOf(b, contenders[0], 1)
			s.prompt()
			s.edit(sumsTests)
			if err := s.finish(`"block"`, sumsTests, "made_up.go"); err != nil {
				b.Fatal(err)
			}
			took := timeOf(b, contender{"the second stop", func() error { return s.finish("envgen: passed", sumsTests) }}, 1)
			times = append(times, took)
			ratios = append(ratios, float64(took)/float64(alone))
		}
		fmt.Printf("\n| %s | time | ratio |\n|---|--:|--:|\n", b.Name())
		fmt.Printf("| the second stop | %v | %.2f |\n", threeDigits(median(times)), median(ratios))
		b.ReportMetric(0, "ns/op")
	})
}

const (
	sumsCode  = "p0/next.go"
	sumsTests = "p0/next_test.go"
)

// sumsSession plays an agent's session in a Go module.
type sumsSession struct {
	b           *testing.B
	dir, envgen string
	edits       int
}

func newSumsSession(b *testing.B) *sumsSession {
	const packages = 20
	const testsEach = 100
	s := &sumsSession{b: b, dir: b.TempDir(), envgen: filepath.Join(b.TempDir(), "envgen")}
	build := exec.Command("go", "build", "-o", s.envgen, "./cmd/envgen")
	build.Dir = ".."
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	b.Setenv(testcopy.Variable, b.TempDir())
	// Without its cache of results, the suite costs the same in every run.
	b.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -count=1")
	writeFile(b, s.dir, "go.mod", "module example.com/sums\n\ngo 1.22\n")
	writeFile(b, s.dir, "README.md", "Sums.\n")
	for p := range packages {
		var tests strings.Builder
		for i := range testsEach {
			fmt.Fprintf(&tests, "func Test%d(t *testing.T) { if Next(%[1]d) != %d { t.Fail() } }\n", i, i+1)
		}
		writeFile(b, s.dir, fmt.Sprintf("p%d/next.go", p), "package p\nfunc Next(n int) int { return n + 1 }\n")
		writeFile(b, s.dir, fmt.Sprintf("p%d/next_test.go", p), "package p\nimport \"testing\"\n"+tests.String())
	}
	runGit(b, s.dir, "init -q", "add -A", asAuthor+"commit -qm start")
	s.run(nil, "setup", "--agent", "claude", "--command", s.envgen)
	runGit(b, s.dir, "add -A", asAuthor+"commit -qm setup")
	return s
}

func (s *sumsSession) run(stdin []byte, args ...string) string {
	cmd := exec.Command(s.envgen, args...)
	cmd.Dir = s.dir
	cmd.Stdin = bytes.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.b.Fatalf("envgen %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func (s *sumsSession) event(name, key, text string) string {
	event, err := json.Marshal(map[string]string{"hook_event_name": name, "session_id": "bench", "cwd": s.dir, key: text})
	if err != nil {
		s.b.Fatal(err)
	}
	return s.run(event, "hook", "--interactive", "--spec", filepath.Join(s.dir, "envgen.yaml"))
}

func (s *sumsSession) prompt() { s.event("UserPromptSubmit", "prompt", "Do it.") }

func (s *sumsSession) edit(file string) {
	content, err := os.ReadFile(filepath.Join(s.dir, file))
	if err != nil {
		s.b.Fatal(err)
	}
	s.edits++
	writeFile(s.b, s.dir, file, fmt.Sprintf("%sconst Edit%d = 1\n", content, s.edits))
}

// stop ends the turn with a message. The hook's answer must have the wanted text, and blocks only if that says so.
func (s *sumsSession) stop(message, wanted string) error {
	answer := s.event("Stop", "last_assistant_message", message)
	if !strings.Contains(answer, wanted) || wanted == "" && strings.Contains(answer, `"block"`) {
		return fmt.Errorf("the hook answered %s", answer)
	}
	return nil
}

func (s *sumsSession) finish(wanted string, files ...string) error {
	envelope, err := json.Marshal(map[string]any{"status": "success", "summary": "Done.", "changed_files": files})
	if err != nil {
		return err
	}
	return s.stop(string(envelope), wanted)
}
