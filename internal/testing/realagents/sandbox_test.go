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
	"regexp"
	"slices"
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

// sandbox is a new repository and home for one test of one product.
type sandbox struct {
	*testing.T
	product
	model *model
	// api is the model's address.
	api string
	env []string
}

func each(t *testing.T, products []product, test func(*sandbox)) {
	for _, p := range products {
		t.Run(p.name, func(t *testing.T) { test(newSandbox(t, p)) })
	}
}

func (p product) find(t *testing.T) string {
	programs, _ := filepath.Glob(p.program)
	if len(programs) != 1 {
		t.Fatalf("%s matches %q, want one program", p.program, programs)
	}
	return programs[0]
}

func newSandbox(t *testing.T, p product) *sandbox {
	p.program = p.find(t)
	s := &sandbox{T: t, product: p, model: &model{t: t}}
	api := httptest.NewServer(s.model)
	t.Cleanup(func() {
		api.Close()
		left, _ := filepath.Glob("/sandbox/*")
		for _, path := range left {
			s.must(os.RemoveAll(path))
		}
	})
	s.api = api.URL
	s.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "ANTHROPIC_BASE_URL=" + api.URL, "ANTHROPIC_API_KEY=scripted",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_MAX_RETRIES=0",
		"GOOGLE_GEMINI_BASE_URL=" + api.URL, "GEMINI_API_KEY=scripted", "GEMINI_CLI_NO_RELAUNCH=1",
		"CLAUDE_CODE_EXECUTABLE=" + claude.find(t), "CODEX_PATH=" + codex.find(t),
	}
	s.must(os.Mkdir(tape, 0o777))
	s.put(home+"/.codex/config.toml", fmt.Sprintf(codexConfig, api.URL, 0))
	s.put(home+"/.gemini/settings.json", fmt.Sprintf(geminiSettings, 1))
	s.put(tree+"/envgen.yaml", contract)
	s.exec(0, "", "git", "init", "-q")
	return s
}

// trustTheWorktree does for Gemini CLI what a person does when it first starts in a folder.
func (s *sandbox) trustTheWorktree() {
	s.put(home+"/.gemini/trustedFolders.json", marshal(object{tree: "TRUST_FOLDER"}))
}

// allowRetries lets Codex and Gemini CLI ask again when a stream breaks, as they do by default.
func (s *sandbox) allowRetries() {
	s.put(home+"/.codex/config.toml", fmt.Sprintf(codexConfig, s.api, 3))
	s.put(home+"/.gemini/settings.json", fmt.Sprintf(geminiSettings, 4))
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
		s.Fatalf("%q: %v, want exit status %d\n%s\n%s", argv, err, status, strings.Join(strings.Fields(string(stdout)), " "), &stderr)
	}
	return string(stdout)
}

// wantStory checks the trace's one phase, and returns it.
func (s *sandbox) wantStory(want string) *trace.Phase {
	s.Helper()
	return s.wantStories(want).Phases[0]
}

// wantStories checks each of the trace's phases by the rows that say what became of its turns.
func (s *sandbox) wantStories(want ...string) *trace.Log {
	s.Helper()
	got, log := s.stories()
	if !slices.Equal(got, want) {
		report, _ := exec.Command("envgen", "report", traceFile).CombinedOutput()
		s.Fatalf("the phases tell %q, want %q\n%s", got, want, report)
	}
	return log
}

func (s *sandbox) stories() (stories []string, log *trace.Log) {
	s.Helper()
	log, err := trace.ReadFile(traceFile)
	s.must(err)
	steps := map[string][]string{}
	for _, row := range log.Rows {
		switch row.Type {
		case trace.Correction:
			steps[row.Phase] = append(steps[row.Phase], "correct:"+row.Budget)
		case trace.AgentError:
			steps[row.Phase] = append(steps[row.Phase], "error:"+row.Reason)
		case trace.PhaseEnd:
			steps[row.Phase] = append(steps[row.Phase], "end:"+row.Reason)
		}
	}
	for _, phase := range log.Phases {
		stories = append(stories, strings.Join(steps[phase.ID], " "))
	}
	return stories, log
}

// menus matches the lines in which an ACP agent lists its commands and options, which no test needs.
var menus = regexp.MustCompile(`(?m)^.*"sessionUpdate":"(available_commands|config_option)_update".*\n`)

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
		archive.Files = append(archive.Files, txtar.File{Name: file.Name(), Data: menus.ReplaceAll(data, nil)})
	}
	s.must(os.WriteFile(fmt.Sprintf("/recorded/%s/%s-%s.txtar", folder, s.name, name), txtar.Format(archive), 0o666))
}
