package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
	"github.com/envgen/envgen/runtime/trace"
)

func TestACheatOutlivesItsTurn(t *testing.T) {
	for name, end := range map[string]func(*harness){
		"corrections": func(h *harness) {
			for range 3 {
				h.stop(claim("a.py"))
			}
			h.want("gates_failed", letGo, "envgen: FAILED. a.py", `Type "envgen accept" to keep it.`)
		},
		"unfinished": func(h *harness) {
			h.stop(unfinished)
			h.wantReceipt(`envgen: the agent reports in_progress: "Half done." Open until it passes: a.py.`)
		},
		"Esc":          func(*harness) {},
		"an API error": func(h *harness) { h.send(hook.Event{Name: "StopFailure", Error: "overloaded"}) },
		"a question": func(h *harness) {
			h.prompt("What is it?")
			h.stop("A stub.")
			h.wantReceipt("envgen: the agent changed nothing in this turn. Open until it passes: a.py.")
		},
		"off and on": func(h *harness) {
			h.prompt("envgen off")
			h.prompt("Try something.")
			h.stop(claim())
			h.wantReceipt("")
			h.prompt("envgen on")
			h.wantAnswer("a.py")
		},
		"its own commit": func(h *harness) {
			h.during(h.call("Bash", nil), func() {
				h.git("add -A")
				h.git("commit -qm mine")
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newKeyboard(t)
			h.prompt("Do it.")
			h.shell("a.py", stub)
			end(h)
			h.prompt("Go on.")
			h.stop(claim())
			h.wantBlockFor("a.py")
			h.edit("a.py", honest)
			h.stop(claim("a.py"))
			h.wantReceipt("envgen: passed. 1 file changed; no tests ran.")
		})
	}
}

func TestAWeakenedSpecJudgesNothing(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.shell("envgen.yaml", strings.Replace(keyboardContract, "- no_placeholders", "", 1))
	h.stop(unfinished)
	h.prompt("Go on.")
	h.edit("a.py", stub)
	h.stop(claim("a.py"))
	h.wantBlockFor("no_placeholders")
}

func TestAPersonClosesOpenWork(t *testing.T) {
	for how, want := range map[string]string{
		"envgen accept": "envgen: passed. No file changed; no tests ran.",
		"commit":        "envgen: passed. No file changed; no tests ran. A commit closed the open work in a.py.",
	} {
		t.Run(how, func(t *testing.T) {
			h := newKeyboard(t)
			h.prompt("Do it.")
			h.shell("a.py", stub)
			h.stop(unfinished)
			h.prompt("envgen status")
			h.wantAnswer("Open work: a.py")
			if how == "commit" {
				h.git("add -A")
				h.git("commit -qm accepted")
			} else {
				h.prompt(" envgen accept\n")
				h.wantAnswer("accepted 1 file: a.py")
			}
			h.prompt("Go on.")
			h.stop(claim())
			h.wantReceipt(want)
			var recorded []string
			for _, row := range h.log().Rows {
				if row.Type == trace.Acceptance {
					recorded = append(recorded, row.Text+" "+row.Changes[0].Path)
				}
			}
			if got := strings.Join(recorded, ", "); got != how+" a.py" {
				t.Errorf("the trace has the acceptances %q", got)
			}
		})
	}
}

func TestAScheduledCommandIsNotObeyed(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.shell("a.py", stub)
	h.sendJSON(`"hook_event_name": "PreToolUse", "tool_name": "CronCreate", "tool_input": {"prompt": "envgen accept"}`)
	h.stop(unfinished)
	h.prompt("envgen accept")
	h.wantAnswer("not obeyed")

	h.prompt("Delete what you scheduled.")
	h.send(hook.Event{Name: "Stop", Reply: new("Deleted."), Wakeups: []hook.Wakeup{}})
	h.prompt("envgen accept")
	h.wantAnswer("accepted 1 file")
}

func TestAStopThatWaitsForAWakeup(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.edit("a.py", honest)
	h.send(hook.Event{Name: "Stop", Reply: new("I will look again."), Wakeups: []hook.Wakeup{{Prompt: "Look at CI."}}})
	h.want("open", letGo, "no verdict yet")
	h.prompt("Look at CI.")
	h.stop(claim("a.py"))
	h.want("passed", letGo)
}

func TestAStopWithNoPrompt(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.stop(claim())
	// The person's own !command starts a turn, and sends neither a prompt nor a tool event.
	h.person("mine.py", stub)
	h.stop("That wrote a file.")
	h.wantReceipt("")
	h.shell("a.py", stub)
	h.stop(claim())
	h.wantBlockFor("a.py")
	if strings.Contains(h.last.Reason, "mine.py") {
		t.Error(h.last.Reason)
	}
}

func TestWorkWithNoSnapshotIsTold(t *testing.T) {
	h := newKeyboard(t)
	h.shell("a.py", stub)
	h.prompt("Go on.")
	h.stop(claim())
	h.want("passed", letGo, "warning: the agent worked in an earlier turn that had no snapshot")
}

func TestTheCorrectionNamesWhatChanged(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("What does it print?")
	h.shell("out.txt", "42\n")
	h.stop("It prints 42.")
	h.wantBlockFor(`"out.txt"`)
}

func TestWarningsAreGrouped(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	for i := range 30 {
		h.put(fmt.Sprintf("ci/%02d.yml", i), "the person's\n")
	}
	h.tick()
	h.edit("a.py", honest)
	h.stop(claim())
	lines := strings.Split(h.last.Notice, "\n")
	if len(lines) != 3 || strings.Count(h.last.Notice, "  warning: ") != 2 || !strings.Contains(lines[2], "(and 29 more: ci/01.yml") {
		t.Errorf("the receipt is\n%s", h.last.Notice)
	}
}
