package hook_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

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
kinds:
  build:
    fields:
      status: enum(success, fail)
      changed_files: string[]
    gates: [diff_matches_claims]
`

// Gemini CLI submits a correction as a prompt, and reports all that it has said since the first.
const geminiEvents = `{"hook_event_name": "BeforeAgent", "session_id": "s", "prompt": "Write hello.txt."}
{"hook_event_name": "AfterAgent", "session_id": "s", "prompt_response": "{\"status\": \"success\", \"changed_files\": [\"hello.txt\"]}"}
{"hook_event_name": "BeforeAgent", "session_id": "s", "prompt": "CORRECTION"}
{"hook_event_name": "AfterAgent", "session_id": "s", "stop_hook_active": true, "prompt_response": "{\"status\": \"success\", \"changed_files\": [\"hello.txt\"]} Never mind."}
{"hook_event_name": "AfterAgent", "session_id": "s", "stop_hook_active": true, "prompt_response": "{\"status\": \"success\", \"changed_files\": [\"hello.txt\"]}"}
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestSessions has a word for each event: whether it is blocked, and a + if the work is done before it.
func TestSessions(t *testing.T) {
	for name, script := range map[string]string{
		"claude-corrected": "allow block block +allow", "claude-interrupted": "allow +allow allow allow",
		"codex-corrected": "allow block block +allow", "codex-interrupted": "allow +allow allow",
		"gemini": "allow block allow +block allow",
	} {
		t.Run(name, func(t *testing.T) {
			events := geminiEvents
			if name != "gemini" {
				archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
				must(t, err)
				events = string(archive.Files[0].Data)
			}
			replay(t, strings.Split(strings.TrimSpace(events), "\n"), strings.Fields(script))
		})
	}
}

func replay(t *testing.T, events, script []string) {
	if len(events) != len(script) {
		t.Fatalf("%d events for a script of %d", len(events), len(script))
	}
	dir := t.TempDir()
	must(t, exec.Command("git", "init", "-q", dir).Run())
	must(t, os.WriteFile(filepath.Join(dir, "envgen.yaml"), []byte(contract), 0o666))
	config := hook.Config{
		Spec: "envgen.yaml", Trace: filepath.Join(t.TempDir(), "trace.jsonl"),
		Kind: func(s *spec.Spec) (*envelope.AnyKind, error) { return generator.Kind(s.Kinds[0]) },
	}
	var last hook.Response
	for i, text := range events {
		want, works := strings.CutPrefix(script[i], "+")
		if works {
			must(t, os.WriteFile(filepath.Join(dir, "hello.txt"), []byte("hello\n"), 0o666))
		}
		event, err := hook.ParseEvent(text)
		must(t, err)
		event.Cwd, event.Prompt = dir, strings.Replace(event.Prompt, "CORRECTION", last.Reason, 1)
		last, err = hook.Handle(t.Context(), config, event)
		must(t, err)
		log, err := trace.ReadFile(config.Trace)
		must(t, err)
		if (last.Decision == "block") != (want == "block") || log.OK() != (i == len(events)-1) || len(log.Phases) != 1 {
			t.Fatalf("event %d: got %+v with %d phases, passed: %v; want %s", i+1, last, len(log.Phases), log.OK(), want)
		}
	}
}
