package hostsettings

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

var (
	noGates     = &shape.Kind{Contract: new(shape.Contract)}
	interactive = []string{"hook", "--interactive", "--kind", "task"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runCommand runs a handler's command as an agent does that has moved to a folder below top.
func runCommand(t *testing.T, top, command string) (output string, status int) {
	t.Helper()
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = filepath.Join(top, "nested")
	cmd.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+top, "GEMINI_PROJECT_DIR="+top)
	text, _ := cmd.CombinedOutput()
	return string(text), cmd.ProcessState.ExitCode()
}

func TestTheCommandAnchorsItsFolderAndNeverBlocks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a POSIX shell")
	}
	top := filepath.Join(t.TempDir(), "my project")
	must(t, os.MkdirAll(filepath.Join(top, "nested"), 0o777))
	must(t, exec.Command("git", "init", "-q", top).Run())
	must(t, os.WriteFile(filepath.Join(top, "works"), []byte("#!/bin/sh\necho ran"), 0o777))
	must(t, os.WriteFile(filepath.Join(top, "crashes"), []byte("#!/bin/sh\necho oops >&2; exit 2"), 0o777))
	type outcome struct {
		output string
		status int
	}
	missing := [3]outcome{{missingNotice + "\n", 0}, {"", 0}, {"", 0}}
	works := [3]outcome{{"ran\n", 0}, {"ran\n", 0}, {"ran\n", 0}}
	for program, atPromptStopAndTool := range map[string][3]outcome{
		"./works":              works,
		`PATH=.:"$PATH" works`: works,
		"./crashes":            {{"oops\n", 1}, {"oops\n", 1}, {"", 0}},
		"no-such-envgen":       missing,
		"./.venv/bin/envgen":   missing,
	} {
		for _, host := range Hosts() {
			hook := NewHook(program, interactive)
			for i, event := range []string{host.promptEvent, host.stopEvents[0], host.toolEvents[0]} {
				output, status := runCommand(t, top, host.command(hook, event))
				if want := atPromptStopAndTool[i]; output != want.output || status != want.status {
					t.Errorf("%s %s: %s gave %q and status %d, want %v", host.Name, event, program, output, status, want)
				}
			}
		}
	}
}

func TestTheHookIsToldFromAMention(t *testing.T) {
	for command, program := range map[string]string{
		"envgen hook":                                           "envgen",
		"go tool envgen hook --kind a":                          "go tool envgen",
		"npx -y envgen@1.2 hook --interactive":                  "npx -y envgen@1.2",
		`"$HOME/my tools/envgen.exe" hook --kind a`:             `"$HOME/my tools/envgen.exe"`,
		". ./env && A=1 envgen hook 2>>log":                     ". ./env && A=1 envgen",
		"bash -lc 'envgen hook --interactive'":                  "envgen",
		"cd " + Claude.project + " && envgen hook || exit 1":    "envgen",
		"echo see the envgen hook report":                       "",
		"echo envgen hook --interactive":                        "",
		`notify-send "envgen hook --interactive" # envgen hook`: "",
		"envgen hook --settings claude":                         "",
		"envgen report --last; ./other hook --kind a":           "",
		"not-envgen hook":                                       "",
		strings.Repeat("$(", 1<<20):                             "",
	} {
		hook, ok := Claude.hookIn(command)
		if hook.Program != program || ok != (program != "") {
			t.Errorf("%.80s: got %+v, want the program %q", command, hook, program)
		}
	}
}

func TestEveryCommandReadsBack(t *testing.T) {
	for _, program := range []string{"envgen", "./check.sh", `PATH=/a:"$PATH" envgen`, ". ./env && envgen"} {
		if runtime.GOOS == "windows" && program == "./check.sh" {
			continue
		}
		want := NewHook(program, append(slices.Clone(interactive), "--marker", "it's"))
		for _, host := range Hosts() {
			for _, event := range host.events(want) {
				if got, _ := host.hookIn(host.command(want, event)); got.String() != want.String() {
					t.Errorf("%s %s: got %s, want %s", host.Name, event, got, want)
				}
			}
		}
	}
}
