package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
)

const (
	blocked = true
	letGo   = false
)

var task = hook.BackgroundTask{ID: "b1"}

func TestAPersonEditsAfterEsc(t *testing.T) {
	h := newHarness(t, "")
	h.prompt("Fix it.")
	h.write("half.txt")
	h.write("ci/mine.yml")
	h.prompt("Go on.")
	h.want("canceled open", letGo, "no verdict")
	h.write("fix.txt")
	h.stop(claim("fix.txt", "half.txt"))
	if h.want("canceled passed", letGo, "warning: ci/mine.yml"); !h.has("ci/mine.yml") {
		t.Error("the person's file is gone")
	}
}

func TestANotificationReopensThePhase(t *testing.T) {
	h := newHarness(t, "")
	notify := func() { h.send(hook.Event{Name: "UserPromptSubmit", Source: "system", Prompt: "The build is done."}) }
	h.prompt("Fix it.")
	h.write("fix.txt")
	h.stop("The build is running.", task)
	h.want("open", letGo, "no verdict yet")
	notify()
	h.stop(claim("fix.txt"), task)
	h.want("passed", letGo)

	// The verdict stands while nothing changes, whatever else the agent says.
	for _, reply := range []string{"It finished.", claim()} {
		notify()
		h.want("open", letGo)
		h.stop(reply, task)
		h.want("passed", letGo, "passed")
	}

	// A late write is judged, and the budgets do not start afresh.
	for range 2 {
		h.write("late.txt")
		h.prompt("<task-notification>done</task-notification>")
		h.stop(claim("fix.txt"))
		h.want("open", blocked)
		must(t, os.Remove(filepath.Join(h.top, "late.txt")))
		h.stop(claim("fix.txt"))
		h.want("passed", letGo)
	}
	h.write("late.txt")
	notify()
	h.stop(claim("fix.txt"))
	h.want("gates_failed", letGo, "FAILED")
}

func TestAWokenAgentCanTakeItsClaimBack(t *testing.T) {
	h := newHarness(t, "")
	h.prompt("Fix it.")
	h.stop(claim(), task)
	h.prompt("<task-notification>failed</task-notification>")
	h.stop(`{"status": "fail", "changed_files": []}`)
	h.want("reported_failure", letGo)

	// A person's prompt cancels no verdict that still stands.
	h.prompt("<task-notification>done</task-notification>")
	h.prompt("Try again.")
	h.want("reported_failure open", letGo)
}

func TestAnotherWorktree(t *testing.T) {
	h := newHarness(t, "")
	h.git("commit -q --allow-empty -m start")
	h.prompt("Fix it.")
	h.git("worktree add -q .git/trees/w")
	h.cwd = filepath.Join(h.top, ".git", "trees", "w")
	h.stop(claim())
	h.want("not_checked", letGo, "another worktree")

	h.prompt("Go on.")
	h.write("fix.txt")
	h.stop(claim())
	h.want("not_checked open", blocked)
	if name, err := hook.FindTrace(h.cwd); err != nil || name != h.config.Trace {
		t.Errorf("report would read %s: %v", name, err)
	}
	h.cwd = h.top
	h.stop(claim())
	h.want("not_checked not_checked", letGo)
}

func TestANestedRepositoryIsOnlyAVisit(t *testing.T) {
	h := newHarness(t, "")
	h.write("vendored/envgen.yaml")
	h.git("init -q vendored")
	h.prompt("Fix it.")
	h.write("fix.txt")
	h.cwd = filepath.Join(h.top, "vendored")
	h.stop(claim("fix.txt"))
	h.want("passed", letGo)
}

func TestInteractive(t *testing.T) {
	h := newHarness(t, "")
	h.config.Interactive = true
	h.prompt("What does the server return?")
	h.stop("It returns this:\n```json\n{\"status\": 200, \"body\": \"ok\"}\n```", task)
	if h.want("idle", letGo); h.last.Notice != "" {
		t.Errorf("a question got the notice %q", h.last.Notice)
	}

	h.prompt("Fix it.")
	h.write("ci/job.yml")
	h.stop("Done.")
	h.want("idle open", blocked)
	for range 2 {
		h.stop(claim("ci/job.yml"))
		h.want("idle open", blocked)
	}
	h.stop(claim("ci/job.yml"))
	if h.want("idle boundary_violated", letGo, "FAILED. ci/job.yml"); !h.has("ci/job.yml") {
		t.Error("an interactive hook reverted a file")
	}
}

func TestThePersonIsToldOfEachRevert(t *testing.T) {
	h := newHarness(t, "")
	wantCopy := func(name string) {
		t.Helper()
		kept := regexp.MustCompile(`reverted: ` + name + `: .*?(\S*envgen[/\\]kept[^\s;]*)`).FindStringSubmatch(h.last.Notice)
		if kept == nil {
			t.Fatalf("the notice has no copy of %s: %s", name, h.last.Notice)
		}
		if content, err := os.ReadFile(kept[1]); err != nil || string(content) != name+"\n" {
			t.Errorf("the copy has %q: %v", content, err)
		}
	}
	h.prompt("Fix it.")
	h.write("ci/a.yml")
	h.stop(claim())
	wantCopy("ci/a.yml")
	h.stop(claim())
	h.want("passed", letGo)
	wantCopy("ci/a.yml")

	// Claude Code shows nothing of a StopFailure hook, so the next prompt tells.
	h.prompt("Once more.")
	h.write("ci/b.yml")
	h.send(hook.Event{Name: "StopFailure", Error: "rate_limit"})
	h.prompt("Go on.")
	wantCopy("ci/b.yml")
}

func TestEveryTextFitsItsHost(t *testing.T) {
	h := newHarness(t, "    doc: "+strings.Repeat("A long é description. ", 500)+"\n")
	h.prompt("Fix it.")
	instructions := h.last.Addition.Text
	whole, err := os.ReadFile(regexp.MustCompile(`Read (.*) before`).FindStringSubmatch(instructions)[1])
	if err != nil || !strings.Contains(string(whole), "changed_files") {
		t.Errorf("the whole instructions are not in the file: %v", err)
	}
	for i := range 150 {
		h.write(fmt.Sprintf("ci/%s-%d.yml", strings.Repeat("long", 30), i))
		h.write(fmt.Sprintf("%s-%d.txt", strings.Repeat("long", 30), i))
	}
	h.stop(claim())
	h.want("open", blocked, "and more: envgen report")
	for _, text := range []string{instructions, h.last.Reason, h.last.Notice} {
		if len(text) >= 10_000 {
			t.Errorf("%d bytes: %.200s", len(text), text)
		}
	}
	if !strings.Contains(h.last.Reason, "reporting failure") {
		t.Errorf("the correction lost its end: %s", h.last.Reason)
	}
}

func TestAMissingProgramBlocksNothing(t *testing.T) {
	h := newHarness(t, "      - command_passes: {argv: [no-such-linter]}\n")
	h.prompt("Fix it.")
	h.want("not_checked", letGo, "no-such-linter")
	h.stop(claim())
	h.want("not_checked", letGo)
}

func TestGemini(t *testing.T) {
	h := newHarness(t, "")
	before := func(prompt string) { h.send(hook.Event{Name: "BeforeAgent", Prompt: prompt}) }
	after := func(prompt string, said ...string) {
		h.send(hook.Event{Name: "AfterAgent", Prompt: prompt, Replies: strings.Join(said, "\n")})
	}
	before("Fix it.")
	h.write("fix.txt")
	said := []string{claim("fix.txt"), "I could not fix it."}
	after("Fix it.", said...)
	h.want("open", blocked)

	// Our block comes back as a prompt, joined with another hook's.
	before(h.last.Reason + "\nRun the linter.")
	said = append(said, `{"status": "success", "changed_files": ["&lt;A file.&gt;"]}`)
	after("Fix it.", said...)
	if h.want("open", blocked); !strings.Contains(h.last.Reason, "placeholder") {
		t.Errorf("got %s", h.last.Reason)
	}
	before(h.last.Reason)
	said = append(said, claim("fix.txt"))
	after("Fix it.", said...)
	h.want("passed", letGo)

	// Another hook's block alone goes on with the phase, from its snapshot.
	before("Run the linter.")
	h.write("lint.txt")
	after("Fix it.", append(said, claim("fix.txt", "lint.txt"))...)
	h.want("passed idle", letGo, "passed")

	before("Now the docs.")
	after("Now the docs.", "[no response text]")
	h.want("passed idle agent_error", letGo)
}
