package loop_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
	"github.com/envgen/envgen/spec"
)

const original = "as it was\n"

// Steps for phases.BuildKind.
var (
	idle     = agent.Step{Text: claim("success")}
	givesUp  = agent.Step{Text: claim("fail")}
	prose    = agent.Step{Text: "All done."}
	lies     = agent.Step{Text: claim("success", "src/a.go")}
	works    = writing("src/a.go", lies)
	crashes  = agent.Step{Err: &agent.Error{Cause: agent.Failed}}
	srcAlone = []string{"src/"}
)

func claim(status string, changed ...string) string {
	text, _ := json.Marshal(map[string]any{"status": status, "summary": "Done.", "changed_files": append([]string{}, changed...)})
	return string(text)
}

func writing(path string, step agent.Step) agent.Step {
	step.Write = map[string]string{path: "by the agent\n"}
	return step
}

// newPhase returns a phase in a new folder that has src/a.go and docs/guide.md.
func newPhase(t testing.TB, steps ...agent.Step) loop.Phase {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "src/a.go", original)
	write(t, dir, "docs/guide.md", original)
	return loop.Phase{
		Session: agent.Script(steps...), Dir: dir, Request: "Tidy the helpers.",
		Snapshots: gates.Options{Backend: gates.CopyAll(), StateDir: t.TempDir()},
	}
}

func sent(p loop.Phase) []agent.Turn { return p.Session.(*agent.Scripted).Turns() }

// run runs the phase and checks how it ended.
func run[T any](t testing.TB, kind *envelope.Kind[T], p loop.Phase, reason loop.Reason, turns int, custom ...loop.CustomGate[T]) (*loop.Result[T], error) {
	t.Helper()
	result, err := loop.Run(t.Context(), kind, p, custom...)
	if result.Reason != reason || result.Turns != turns {
		t.Fatalf("got %s after %d turns, want %s after %d: %s", result.Reason, result.Turns, reason, turns, result.Message)
	}
	failure, _ := errors.AsType[*loop.Error](err)
	if passed := reason == loop.Passed; result.OK != passed || (err == nil) != passed || !passed && (failure == nil || failure.Reason != reason) {
		t.Fatalf("%s came with OK %v and the error %v", reason, result.OK, err)
	}
	return result, err
}

// ends is run for a test that has no use for the error.
func ends[T any](t testing.TB, kind *envelope.Kind[T], p loop.Phase, reason loop.Reason, turns int, custom ...loop.CustomGate[T]) *loop.Result[T] {
	t.Helper()
	result, _ := run(t, kind, p, reason, turns, custom...)
	return result
}

// kindOf returns the one kind of a spec, given without its first lines.
func kindOf(t testing.TB, text string) *envelope.AnyKind {
	t.Helper()
	s, err := spec.Parse("envgen.yaml", []byte("envgen: 1\ncontract: test\nversion: 1.0.0\n"+text))
	check(t, err)
	kind, err := generator.Kind(s.Kinds[0])
	check(t, err)
	return kind
}

func openTrace(t testing.TB, dir string) *trace.Writer {
	t.Helper()
	journal, err := trace.Open(filepath.Join(dir, "trace.jsonl"))
	check(t, err)
	return journal
}

func readTrace(t testing.TB, journal *trace.Writer) *trace.Log {
	t.Helper()
	log, err := trace.ReadFile(journal.Path())
	check(t, err)
	return log
}

func write(t testing.TB, dir, path, text string) {
	t.Helper()
	path = filepath.Join(dir, path)
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(text), 0o666))
}

// content is empty for a file that is not there.
func content(t testing.TB, dir, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, path))
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	return string(text)
}

func wantContent(t testing.TB, dir, path, want string) {
	t.Helper()
	if got := content(t, dir, path); got != want {
		t.Errorf("%s holds %q, want %s", path, got, cmp.Or(want, "nothing"))
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func git(t testing.TB, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(environ.Clean(os.Environ()), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v: %s", args, err, out)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
