package bench

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const stopSpec = `envgen: 1
contract: work
version: 1.0.0
self_report: status == success
protected: [.env]
kinds:
  task:
    fields:
      status: enum(success, fail)
      changed_files: string[]
    writes: [src/, data.bin]
    gates: [diff_matches_claims, {command_passes: {argv: ["true"]}}]
`

// hookedRepository plays Claude Code's part in a repository that has the hook.
type hookedRepository struct {
	*testing.B
	dir, envgen string
}

func addHook(b *testing.B, dir string) hookedRepository {
	r := hookedRepository{b, dir, filepath.Join(b.TempDir(), "envgen")}
	if err := command("..", "go", "build", "-o", r.envgen, "./cmd/envgen"); err != nil {
		b.Fatal(err)
	}
	writeFile(b, dir, "envgen.yaml", stopSpec)
	writeFile(b, dir, ".claude/settings.json", r.hook(nil, "--settings", "claude"))
	runGit(b, dir, "add envgen.yaml .claude", asAuthor+"commit -qm hook")
	return r
}

func (r hookedRepository) hook(input []byte, args ...string) string {
	cmd := exec.Command(r.envgen, append([]string{"hook", "--interactive"}, args...)...)
	cmd.Dir = r.dir
	cmd.Stdin = bytes.NewReader(input)
	out, err := cmd.Output()
	if err != nil {
		r.Fatalf("the hook: %v\n%s", err, out)
	}
	return string(out)
}

func (r hookedRepository) send(session int, name string, event map[string]any) string {
	event["hook_event_name"] = name
	event["session_id"] = strconv.Itoa(session)
	event["cwd"] = r.dir
	input, err := json.Marshal(event)
	if err != nil {
		r.Fatal(err)
	}
	return r.hook(input)
}

// work begins a turn, and has a shell command of the agent's write the files.
func (r hookedRepository) work(session int, files []string, content string) {
	r.send(session, "UserPromptSubmit", map[string]any{"prompt": "Edit."})
	call := map[string]any{"tool_name": "Bash", "tool_use_id": "1", "tool_input": map[string]any{"command": "edit"}}
	r.send(session, "PreToolUse", call)
	for _, path := range files {
		writeFile(r.B, r.dir, path, content)
	}
	r.send(session, "PostToolUse", call)
}

func (r hookedRepository) stop(session int, status string, files []string) string {
	reply := fmt.Sprintf(`{"status": %q, "changed_files": ["%s"]}`, status, strings.Join(files, `", "`))
	return r.send(session, "Stop", map[string]any{"last_assistant_message": reply})
}

// BenchmarkStop times the program at the end of a turn that passes, with a boundary and one command gate.
func BenchmarkStop(b *testing.B) {
	r := addHook(b, largeRepository(b))
	var files []string
	for i := range editedFiles {
		files = append(files, fileName("src", i*trackedFiles/editedFiles))
	}
	contenders := []contender{
		{"git status --porcelain -uall", func() error {
			out, err := gitIn(r.dir, "status", "--porcelain", "-uall")
			return sawEdits(strings.Count(out, "\n"), err)
		}},
		{"a stop of the hook", func() error {
			if answer := r.stop(0, "success", files); !strings.Contains(answer, "passed") {
				return fmt.Errorf("the turn did not pass: %s", answer)
			}
			return nil
		}},
	}
	times := make([][]time.Duration, len(contenders))
	for b.Loop() {
		r.work(0, files, fmt.Sprintln("round", len(times[0])))
		for i, c := range contenders {
			times[i] = append(times[i], timeOf(b, c, 1))
		}
	}
	printRatios(b, contenders, times)
}

// BenchmarkStateFolder measures what many sessions leave behind. Each rewrites a file, which a program
// also changes between them, and every other one ends with its work open. It runs once whatever the
// number of rounds.
func BenchmarkStateFolder(b *testing.B) {
	const sessions, fileSize, limit = 300, 2_000_000, 50_000_000
	dir := b.TempDir()
	runGit(b, dir, "init -q -b main")
	r := addHook(b, dir)
	files := []string{"data.bin"}
	noise := func() string {
		content := make([]byte, fileSize)
		rand.Read(content)
		return string(content)
	}
	for session := range sessions {
		writeFile(b, dir, files[0], noise())
		r.work(session, files, noise())
		r.stop(session, []string{"success", "fail"}[session%2], files)
	}
	out, err := exec.Command("du", "-sk", filepath.Join(dir, ".git", "envgen")).Output()
	var kilobytes int
	if _, unread := fmt.Sscan(string(out), &kilobytes); err != nil || unread != nil {
		b.Fatal(err, unread)
	}
	size := kilobytes << 10
	fmt.Printf("\nAfter %d sessions, the state folder takes %.1f MB.\n", sessions, float64(size)/1e6)
	if size > limit {
		b.Errorf("that is over %d MB", limit/1_000_000)
	}
	b.ReportMetric(0, "ns/op")
}
