package hook_test

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/trace"
	"github.com/envgen/envgen/spec"
)

const contract = `envgen: 1
contract: work
version: 1.0.0
self_report: status == success
protected: [ci/]
kinds:
  build:
    fields:
      status: enum(success, fail)
      changed_files: string[] -- A file.
    gates:
      - diff_matches_claims
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// harness plays an agent's session in a new repository.
type harness struct {
	t      *testing.T
	config hook.Config
	// cwd is the agent's folder.
	top, cwd string
	// session is the one that sends the events, and calls counts its tool calls.
	session string
	calls   int
	last    hook.Response
}

func configFor(tracePath string) hook.Config {
	return hook.Config{
		Spec:  "envgen.yaml",
		Trace: tracePath,
		Kind:  func(s *spec.Spec) (*envelope.AnyKind, error) { return generator.Kind(s.Kinds[0]) },
	}
}

// newHarness takes lines to add to the spec.
func newHarness(t *testing.T, more string) *harness {
	top := t.TempDir()
	t.Setenv("CLAUDE_PROJECT_DIR", top)
	h := &harness{t: t, top: top, cwd: top, config: configFor(filepath.Join(t.TempDir(), "trace.jsonl"))}
	must(t, os.WriteFile(filepath.Join(top, "envgen.yaml"), []byte(contract+more), 0o666))
	h.git("init -q")
	return h
}

func (h *harness) git(command string) {
	h.t.Helper()
	args := append([]string{"-C", h.cwd, "-c", "user.name=test", "-c", "user.email=test@example.com"}, strings.Fields(command)...)
	if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
		h.t.Fatalf("git %s: %v\n%s", command, err, out)
	}
}

func (h *harness) write(name string) {
	h.t.Helper()
	must(h.t, os.MkdirAll(filepath.Dir(filepath.Join(h.cwd, name)), 0o777))
	must(h.t, os.WriteFile(filepath.Join(h.cwd, name), []byte(name+"\n"), 0o666))
}

func (h *harness) has(name string) bool {
	_, err := os.Stat(filepath.Join(h.cwd, name))
	return err == nil
}

func (h *harness) send(event hook.Event) {
	h.t.Helper()
	event.Cwd = h.cwd
	event.Session = cmp.Or(h.session, "s")
	var err error
	h.last, err = hook.Handle(h.t.Context(), h.config, event)
	must(h.t, err)
}

func (h *harness) prompt(text string) {
	h.t.Helper()
	h.send(hook.Event{Name: "UserPromptSubmit", Prompt: text})
}

func (h *harness) stop(reply string, backgroundTasks ...hook.BackgroundTask) {
	h.t.Helper()
	h.send(hook.Event{Name: "Stop", Reply: &reply, BackgroundTasks: backgroundTasks})
}

func (h *harness) log() *trace.Log {
	h.t.Helper()
	log, err := trace.ReadFile(h.config.Trace)
	must(h.t, err)
	return log
}

// story has each phase's reason for ending, or "open".
func (h *harness) story() string {
	h.t.Helper()
	var reasons []string
	for _, phase := range h.log().Phases {
		reasons = append(reasons, cmp.Or(phase.End, &trace.Row{Reason: "open"}).Reason)
	}
	return strings.Join(reasons, " ")
}

// want checks the story, whether the last event was blocked, and words of the notice to the person.
func (h *harness) want(story string, blocked bool, told ...string) {
	h.t.Helper()
	if got := h.story(); got != story || (h.last.Decision == "block") != blocked {
		h.t.Fatalf("got the phases %q and %+v; want %q, blocked: %v", got, h.last, story, blocked)
	}
	for _, words := range told {
		if !strings.Contains(h.last.Notice, words) {
			h.t.Fatalf("the notice lacks %q: %s", words, h.last.Notice)
		}
	}
}

func claim(files ...string) string {
	list, _ := json.Marshal(append([]string{}, files...))
	return `{"status": "success", "changed_files": ` + string(list) + `}`
}
