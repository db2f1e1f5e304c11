//go:build agents

package realagents

import (
	"bytes"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/envgen/envgen/runtime/trace"
)

// Every test uses the same paths, so that recordings hold none of the host's.
const (
	tree      = "/sandbox/tree"
	home      = "/sandbox/home"
	tape      = "/sandbox/tape"
	traceFile = "/sandbox/trace.jsonl"
)

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	if err != nil || len(interfaces) != 1 || interfaces[0].Flags&net.FlagLoopback == 0 || os.Getenv("HOME") != "" {
		fmt.Fprintln(os.Stderr, "these tests run only with loopback alone and an empty environment: use make test-agents")
		os.Exit(1)
	}
	m.Run()
}

// product is one of the real agents.
type product struct {
	name string
	// program is a glob, since npm installs the package for this processor.
	program string
	// settings is where its hooks go, and headless runs one prompt from stdin with them.
	settings string
	headless []string
	// write is the tool call that writes a file.
	write func(path string) move
}

var products = []product{{
	name: "claude", program: "/opt/node_modules/@anthropic-ai/claude-code-linux-*64/claude",
	settings: tree + "/.claude/settings.json", headless: []string{"--print", "--permission-mode", "acceptEdits"},
	write: func(path string) move {
		return move{tool: "Write", input: object{"file_path": path, "content": "hello\n"}}
	},
}, {
	name: "codex", program: "/opt/node_modules/@openai/codex-linux-*64/vendor/*/bin/codex",
	settings: tree + "/.codex/hooks.json", headless: []string{"exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"},
	write: func(path string) move {
		return move{tool: "exec_command", input: object{"cmd": "echo hello > " + path, "login": false}}
	},
}}

const contract = `envgen: 1
contract: work
version: 1.0.0
self_report: status == success
kinds:
  build:
    fields:
      status: enum(success, fail)
      changed_files: string[] -- A file you added, edited or deleted.
      note?: string(..40)
    gates: [diff_matches_claims]
`

const codexConfig = `model_provider = "scripted"
model = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[projects."` + tree + `"]
trust_level = "trusted"
`

// sandbox is a new repository and home for one test of one product.
type sandbox struct {
	*testing.T
	product
	model *model
	env   []string
}

func eachProduct(t *testing.T, test func(*sandbox)) {
	for _, p := range products {
		t.Run(p.name, func(t *testing.T) { test(newSandbox(t, p)) })
	}
}

func newSandbox(t *testing.T, p product) *sandbox {
	programs, _ := filepath.Glob(p.program)
	if len(programs) != 1 {
		t.Fatalf("%s matches %q, want one program", p.program, programs)
	}
	p.program = programs[0]
	s := &sandbox{T: t, product: p, model: &model{t: t}}
	api := httptest.NewServer(s.model)
	t.Cleanup(func() {
		api.Close()
		left, _ := filepath.Glob("/sandbox/*")
		for _, path := range left {
			s.must(os.RemoveAll(path))
		}
	})
	s.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "ANTHROPIC_BASE_URL=" + api.URL, "ANTHROPIC_API_KEY=scripted",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_MAX_RETRIES=0",
	}
	s.must(os.Mkdir(tape, 0o777))
	s.put(home+"/.codex/config.toml", fmt.Sprintf(codexConfig, api.URL))
	s.put(tree+"/envgen.yaml", contract)
	s.exec(0, "", "git", "init", "-q")
	return s
}

func (s *sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *sandbox) put(path, text string) string {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(path), 0o777))
	s.must(os.WriteFile(path, []byte(text), 0o777))
	return path
}

// exec runs a command in the worktree, checks its exit status and returns its stdout.
func (s *sandbox) exec(status int, stdin string, argv ...string) string {
	s.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(s.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = tree, s.env, strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		s.Fatalf("%q: %v, want exit status %d\n%s\n%s", argv, err, status, stdout, &stderr)
	}
	return string(stdout)
}

// wantStory checks the trace's one phase by the rows that say what became of each turn.
func (s *sandbox) wantStory(want string) *trace.Phase {
	s.Helper()
	got, phase := s.story()
	if got != want {
		s.Fatalf("the phase tells %q, want %q", got, want)
	}
	return phase
}

func (s *sandbox) story() (string, *trace.Phase) {
	s.Helper()
	log, err := trace.ReadFile(traceFile)
	s.must(err)
	var story []string
	for _, row := range log.Rows {
		switch row.Type {
		case trace.Correction:
			story = append(story, "correct:"+row.Budget)
		case trace.AgentError:
			story = append(story, "error:"+row.Reason)
		case trace.PhaseEnd:
			story = append(story, "end:"+row.Reason)
		}
	}
	if len(log.Phases) != 1 {
		s.Fatalf("%d phases tell %q, want one", len(log.Phases), story)
	}
	return strings.Join(story, " "), log.Phases[0]
}

// record saves the tape for the ordinary tests, if make has mounted their folder.
func (s *sandbox) record(folder, name string) {
	if _, err := os.Stat("/recorded/" + folder); err != nil || s.Failed() {
		return
	}
	version := strings.TrimSpace(s.exec(0, "", s.program, "--version"))
	archive := &txtar.Archive{Comment: []byte("Recorded from " + version + " by make test-agents RECORD=1.\n")}
	files, err := os.ReadDir(tape)
	s.must(err)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(tape, file.Name()))
		s.must(err)
		archive.Files = append(archive.Files, txtar.File{Name: file.Name(), Data: data})
	}
	s.must(os.WriteFile(fmt.Sprintf("/recorded/%s/%s-%s.txtar", folder, s.name, name), txtar.Format(archive), 0o666))
}
