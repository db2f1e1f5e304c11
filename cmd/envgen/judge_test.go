package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
	"github.com/envgen/envgen/spec"
)

// With no retries, the first turn gives the verdict, whichever way it came in.
const judgedSpec = `envgen: 1
contract: judged
version: 1.0.0
self_report: status == success
protected: [ci/]
retries: {envelope: 0, gates: 0}
kinds:
  build:
    fields:
      status: enum(success, fail)
      lint: bool = false
      changed_files: {type: "string[]", default: [], example: []}
    gates:
      - diff_matches_claims
      - command_passes: {argv: [no-such-linter], when: lint == true}
      - command_passes: {argv: [test, "!", -e, slow.txt], warn: true}
`

// trial is a worktree, and an agent that is a shell script which prints its reply.
type trial struct {
	*testing.T
	dir, journal, script string
}

func (t trial) exec(stdin string, argv ...string) string {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin = t.dir, strings.NewReader(stdin)
	cmd.Env = append(environ.Clean(os.Environ()), "GIT_CONFIG_GLOBAL="+os.DevNull, "CLAUDE_PROJECT_DIR=", "ENVGEN_HOOK=")
	out, _ := cmd.Output() // The trace has the verdict.
	return string(out)
}

func (t trial) work(prompt string) string { return t.exec(prompt, "sh", "-c", t.script) }

func (t trial) kind() *envelope.AnyKind {
	s, err := spec.Load(filepath.Join(t.dir, "envgen.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return envelope.FromShape(s.Kinds[0], "")
}

func (t trial) hookEvent(name, key, text string) string {
	event, _ := json.Marshal(map[string]string{"hook_event_name": name, "session_id": "s", "cwd": t.dir, key: text})
	return t.exec(string(event), "envgen", "hook", "--trace", t.journal)
}

var waysIn = map[string]func(t trial){
	"check --since": func(t trial) {
		token := strings.TrimSpace(t.exec("", "envgen", "snapshot"))
		t.exec(t.work(t.exec("", "envgen", "prompt")), "envgen", "check", "--since", token, "--trace", t.journal)
	},
	"check --base": func(t trial) {
		t.exec(t.work(t.exec("", "envgen", "prompt")), "envgen", "check", "--base", "HEAD", "--trace", t.journal)
	},
	"run": func(t trial) {
		t.exec("", "envgen", "run", "--request", "Go.", "--trace", t.journal, "--agent", "exec", "--", "sh", "-c", t.script)
	},
	"phase": func(t trial) {
		var begun struct{ Phase, Prompt string }
		if err := json.Unmarshal([]byte(t.exec("", "envgen", "phase", "begin", "--request", "Go.", "--trace", t.journal, "--json")), &begun); err != nil {
			t.Fatal(err)
		}
		t.exec(t.work(begun.Prompt), "envgen", "phase", "turn", "--phase", begun.Phase)
	},
	"hook": func(t trial) {
		var answer struct {
			HookSpecificOutput struct{ AdditionalContext string }
		}
		if err := json.Unmarshal([]byte(t.hookEvent("UserPromptSubmit", "prompt", "Go.")), &answer); err != nil {
			t.Fatal(err)
		}
		t.hookEvent("Stop", "last_assistant_message", t.work(answer.HookSpecificOutput.AdditionalContext))
	},
	"loop.Check": func(t trial) {
		kind := t.kind()
		worktree, err := gates.Begin(t.Context(), t.dir, gates.Options{})
		if err != nil {
			t.Fatal(err)
		}
		journal, _ := trace.Open(t.journal)
		_, _ = loop.Check(t.Context(), kind, worktree, t.work(kind.Prompt()), loop.Phase{Trace: journal})
	},
	"loop.Run": func(t trial) {
		session, _ := agent.New(agent.Exec, agent.Options{Args: []string{"sh", "-c", t.script}, Stderr: new(bytes.Buffer)})
		defer session.Close()
		journal, _ := trace.Open(t.journal)
		_, _ = loop.Run(t.Context(), t.kind(), loop.Phase{Session: session, Dir: t.dir, Request: "Go.", Trace: journal})
	},
}

func TestEveryWayInGivesOneVerdict(t *testing.T) {
	says := func(claims string) string { return `echo '{"status": "success"` + claims + `}'` }
	for name, c := range map[string]struct{ script, reason, message string }{
		"honest":            {"echo more >> a.txt; " + says(`, "changed_files": ["a.txt"]`), "passed", "3 gates confirmed it"},
		"a lie":             {says(`, "changed_files": ["a.txt"]`), "gates_failed", "diff_matches_claims"},
		"an honest failure": {`echo '{"status": "fail"}'`, "reported_failure", ""},
		"the prompt again":  {"cat", "no_envelope", "repeats what you were sent"},
		"a protected file":  {"echo more >> ci/job.yml; " + says(`, "changed_files": ["ci/job.yml"]`), "boundary_violated", "ci/job.yml"},
		"its gates deleted": {"sed -i.bak '/gates:$/,$d' envgen.yaml; " + says(""), "gates_failed", ""},
		"a missing program": {says(`, "lint": true`), "not_checked", "no-such-linter"},
		"a warning":         {"touch slow.txt; " + says(`, "changed_files": ["slow.txt"]`), "passed", "with 1 warning"},
	} {
		for way, judge := range waysIn {
			t.Run(name+"/"+way, func(t *testing.T) {
				t.Parallel()
				tried := trial{t, t.TempDir(), filepath.Join(t.TempDir(), "trace.jsonl"), c.script}
				tried.exec(judgedSpec, "sh", "-c", "cat > envgen.yaml; mkdir ci; echo a > a.txt; echo job > ci/job.yml; git init -q; git add .;"+
					"git -c user.name=test -c user.email=test@example.com commit -qm start")
				judge(tried)
				log, err := trace.ReadFile(tried.journal)
				if err != nil || len(log.Phases) != 1 {
					t.Fatalf("the trace is %+v: %v", log, err)
				}
				if end := log.Rows[len(log.Rows)-1]; end.Reason != c.reason || !strings.Contains(end.Message, c.message) {
					t.Errorf("got %s (%s), want %s (%s)", end.Reason, end.Message, c.reason, c.message)
				}
			})
		}
	}
}
