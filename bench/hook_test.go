package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkToolEvent times the hook's answer to the start and the end of a shell command, in a turn
// on the large repository.
func BenchmarkToolEvent(b *testing.B) {
	dir := largeRepository(b)
	envgen := filepath.Join(b.TempDir(), "envgen")
	if err := command("..", "go", "build", "-o", envgen, "./cmd/envgen"); err != nil {
		b.Fatal(err)
	}
	if err := command(dir, envgen, "setup", "--agent", "claude", "--command", envgen); err != nil {
		b.Fatal(err)
	}
	run := func(stdin string, args ...string) error {
		cmd := exec.Command(envgen, args...)
		cmd.Dir = dir
		cmd.Stdin = strings.NewReader(stdin)
		return cmd.Run()
	}
	event := func(name, keys string) func() error {
		text := fmt.Sprintf(`{"hook_event_name": %q, "session_id": "s", "cwd": %q, %s}`, name, dir, keys)
		return func() error { return run(text, "hook", "--interactive") }
	}
	if err := event("UserPromptSubmit", `"prompt": "Do it."`)(); err != nil {
		b.Fatal(err)
	}
	const call = `"tool_name": "Bash", "tool_use_id": "c", "tool_input": {"command": "make"}`
	compare(b,
		contender{"envgen version", func() error { return run("", "version") }},
		contender{"a command's start", event("PreToolUse", call)},
		contender{"a command's end", event("PostToolUse", call+`, "tool_response": {"stdout": "done"}`)})

	// A tool event never fails, so only its log shows that it did its work.
	for _, name := range []string{"tools", "folders"} {
		if found, _ := filepath.Glob(filepath.Join(dir, ".git", "envgen", "hooks", "*", name)); len(found) == 0 {
			b.Fatalf("the hook wrote no %s", name)
		}
	}
}
