//go:build unix

package hook_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func TestTheCommandAnchorsItsFolderAndNeverBlocks(t *testing.T) {
	top := filepath.Join(t.TempDir(), "my project")
	must(t, os.MkdirAll(filepath.Join(top, "nested"), 0o777))
	must(t, exec.Command("git", "init", "-q", top).Run())
	for _, agent := range hook.Agents() {
		host, err := hook.HostNamed(agent)
		must(t, err)
		for program, want := range map[string]int{"test -d nested": 0, "no-such-envgen": 1, "sh -c 'exit 2'": 1} {
			for event, groups := range host.Settings(program, nil, &shape.Kind{Contract: new(shape.Contract)}).Hooks {
				cmd := exec.Command("sh", "-c", groups[0].Handlers[0].Command)
				cmd.Dir = filepath.Join(top, "nested")
				cmd.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+top, "GEMINI_PROJECT_DIR="+top)
				if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
					t.Errorf("%s %s: %s gave %v, want status %d", agent, event, program, err, want)
				}
			}
		}
	}
}
