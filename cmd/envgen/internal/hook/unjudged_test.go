package hook_test

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
)

// withSuite gives the spec a suite, which says which files are tests. No gate runs it.
func (h *harness) withSuite() *harness {
	h.put("envgen.yaml", keyboardContract+"test_suites: {unit: {argv: [git, status]}}\n")
	h.put("tests/test_a.py", honest)
	h.git("add -A")
	h.git("commit -qm tests")
	return h
}

func TestStatusNamesWhatAnInterruptedTurnChanged(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.during(h.call("Bash", nil), func() {
		h.put("a.py", stub)
		h.prompt("envgen status")
		h.wantAnswer("Changed since its prompt: a.py.")
	})
	// To ask while the command ran has not put its author in doubt.
	h.stop(claim())
	h.wantBlockFor("a.py")
}

func TestATestThatChangesAfterTheVerdict(t *testing.T) {
	for name, tasks := range map[string][]hook.BackgroundTask{"while a task runs": {task}, "while nothing runs": nil} {
		t.Run(name, func(t *testing.T) {
			h := newKeyboard(t).withSuite()
			h.prompt("Do it.")
			h.edit("tests/test_new.py", honest)
			h.stop(claim("tests/test_new.py"), tasks...)
			h.person("tests/test_a.py", "")
			h.person("notes.txt", honest)
			h.person("ci/job.yml", "second\n")
			h.prompt("Go on.")
			if tasks == nil {
				h.wantReceipt("")
			} else {
				h.want("passed open", letGo, "warning: ci/job.yml, tests/test_a.py changed after the last verdict")
			}
		})
	}
}

func TestAPersonsTestEditIsNamedWhenNoTestsRun(t *testing.T) {
	for _, reply := range []string{"It adds.", unfinished} {
		h := newKeyboard(t).withSuite()
		h.prompt("Look at it.")
		h.person("tests/test_a.py", "")
		h.person("notes.txt", honest)
		h.stop(reply)
		if strings.Count(h.last.Notice, "warning") != 1 || !strings.Contains(h.last.Notice, "warning: tests/test_a.py") {
			t.Errorf("after %q the receipt is %q", reply, h.last.Notice)
		}
	}
}

func TestALossIsToldThoughItsTurnGetsNoReceipt(t *testing.T) {
	for name, end := range map[string]func(*harness){
		"an API error": func(h *harness) {
			h.send(hook.Event{Name: "StopFailure", Error: "overloaded"})
			h.prompt("Go on.")
		},
		"Esc after a correction": func(h *harness) {
			h.stop(claim("made_up.py"))
			h.prompt("Go on.")
		},
		"no final message": func(h *harness) { h.send(hook.Event{Name: "Stop"}) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newKeyboard(t)
			h.put("mine.txt", "never committed\n")
			h.prompt("Do it.")
			h.shell("mine.txt", "")
			end(h)
			if !strings.Contains(h.last.Notice, "warning: mine.txt: uncommitted work") {
				t.Errorf("the notice is %q", h.last.Notice)
			}
		})
	}
}

func TestAWokenAgentDoesNotAnswerForThePerson(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.edit("a.py", honest)
	h.stop(claim("a.py"), task)
	h.person("notes.py", stub)
	h.prompt("<task-notification><task-id>b1</task-id><status>completed</status>")
	h.stop("The build is done.")
	h.want("passed", letGo, "1 by an unknown hand", "warning: notes.py")

	// Once it has used a tool, its old claim no longer serves.
	h.edit("b.py", honest)
	h.stop("I added one more.")
	h.wantBlockFor("b.py")
}

func TestAStopAfterAnAcceptance(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.shell("a.py", stub)
	h.stop(unfinished)
	h.prompt("envgen accept")
	h.stop("Your own command printed nothing.")
	h.wantReceipt("")
}

func TestOpenWorkUnderAnotherSessionsEdit(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.shell("a.py", stub)
	h.stop(unfinished)
	h.session = "second"
	h.prompt("Add the rate.")
	h.edit("a.py", stub+"\n\n"+honest)
	h.stop(claim("a.py"))
	h.want("reported_failure passed", letGo, "another session has open work in a.py")
}

func TestACommandInAnotherWorktreeCastsNoDoubt(t *testing.T) {
	h := newKeyboard(t)
	linked := t.TempDir()
	h.git("worktree add -q --detach " + linked)
	h.prompt("Do it.")
	h.session = "second"
	h.cwd = linked
	h.send(hook.Event{Name: "PreToolUse", ToolCall: h.call("Bash", nil)})
	h.session = ""
	h.cwd = h.top
	h.shell("a.py", stub)
	h.stop(claim())
	h.wantBlockFor("a.py")
}

func TestANewSessionAfterEsc(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.shell("a.py", stub)
	h.send(hook.Event{Name: "Interrupt"})
	h.session = "second"
	h.prompt("Add the rate.")
	h.edit("b.py", honest)
	h.stop(claim("b.py"))
	h.want("canceled passed", letGo, "another session has open work in a.py")

	h.session = ""
	h.prompt("Go on.")
	h.stop(claim())
	h.wantBlockFor("a.py")
}

func TestAnotherSessionsRunningTurn(t *testing.T) {
	h := newKeyboard(t).withSuite()
	h.prompt("Do it.")
	h.edit("a.py", honest)
	h.shell("tests/test_a.py", "")
	h.session = "second"
	h.prompt("Add the rate.")
	h.edit("b.py", honest)
	h.stop(claim("b.py"))
	h.want("open passed", letGo, "warning: another session has changed tests/test_a.py in a turn")

	h.session = ""
	h.stop(claim("a.py", "tests/test_a.py"))
	h.wantReceipt("envgen: passed. 2 files changed; no tests ran.")
}

func TestTheSecretOfARemovedEnvFile(t *testing.T) {
	h := newKeyboard(t)
	h.put(".gitignore", ".env\n")
	h.put("shop/.env", "SHOP_TOKEN=canary-9xQ2mZ7\n")
	h.prompt("Remove it.")
	h.shell("shop/.env", "")
	h.stop(`{"status": "in_progress", "summary": "It had canary-9xQ2mZ7."}`)
	h.want("reported_failure", letGo, "It had ***.")
}
