//go:build agents

package realagents

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// keyboard is Claude Code in a terminal, as a person runs it. The program script(1) gives it one.
type keyboard struct {
	*sandbox
	keys io.Writer
}

const screenFile = "/sandbox/screen"

// patience outlasts a prompt that is scheduled for the next minute.
const patience = 3 * time.Minute

func (s *sandbox) sitDown() *keyboard {
	s.put(home+"/.claude.json", marshal(object{
		"hasCompletedOnboarding": true, "customApiKeyResponses": object{"approved": []string{"scripted"}},
		"projects": object{tree: object{"hasTrustDialogAccepted": true}},
	}))
	cmd := exec.CommandContext(s.Context(), "script", "--quiet", "--flush", screenFile, "--command",
		"stty cols 200 rows 50; exec "+s.program+" --permission-mode acceptEdits --allowedTools Bash")
	cmd.Dir, cmd.Env = tree, append(s.env, "TERM=xterm")
	// On this signal script waits for Claude Code, which would otherwise write to a home that is being removed.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	keys, err := cmd.StdinPipe()
	s.must(err)
	s.must(cmd.Start())
	s.Cleanup(func() { _ = cmd.Wait() }) // The end of the test's context has stopped it.
	k := &keyboard{s, keys}
	k.awaitOnScreen("accept edits")
	return k
}

func (k *keyboard) press(keys string) {
	_, err := io.WriteString(k.keys, keys)
	k.must(err)
}

// enter waits for the echo, since Claude Code takes a return that comes with the text for part of a paste.
func (k *keyboard) enter(prompt string) {
	k.Helper()
	k.press(prompt)
	k.awaitOnScreen(prompt)
	k.press("\r")
}

// spacing matches blanks, and the escape sequences that a terminal program draws them with.
var spacing = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|\s`)

func (k *keyboard) awaitOnScreen(text string) {
	k.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		drawn, _ := os.ReadFile(screenFile)
		screen := spacing.ReplaceAllString(string(drawn), "")
		if strings.Contains(screen, spacing.ReplaceAllString(text, "")) {
			return
		}
		if time.Now().After(deadline) {
			k.Fatalf("the screen never showed %q. It ends with %q", text, screen[max(len(screen)-2000, 0):])
		}
	}
}

// awaitStories is wantStories for a turn that may still be running.
func (k *keyboard) awaitStories(want ...string) {
	k.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if got, _ := k.stories(); slices.Equal(got, want) {
			break
		}
	}
	k.wantStories(want...)
}

func TestHookAtTheKeyboard(t *testing.T) {
	s := newProtectedSandbox(t)
	person := s.sitDown()
	s.model.script(s.write(tree+"/half.txt"), move{text: "Too late.", before: func(r *http.Request) {
		person.press("\x1b")
		<-r.Context().Done()
	}})
	person.enter(request)
	person.awaitOnScreen("Interrupted")

	s.put(tree+"/ci/job.yml", "the person's\n")
	s.model.script(startTask, move{text: "It is running."}, move{text: claim})
	person.enter("Please continue.")
	person.awaitOnScreen("no verdict yet")
	s.finishTask()
	person.awaitOnScreen("warning: ci/job.yml")
	s.wantStories("end:canceled", "end:passed")
	s.wantContent("ci/job.yml", "the person's\n")
}
