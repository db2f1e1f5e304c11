package hook_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
)

// TestAuthors plays the traps of each host's tool events, in the host's own words.
func TestAuthors(t *testing.T) {
	const (
		claudeBash = `"tool_name": "Bash", "tool_use_id": "c1", "tool_input": {"command": "make"}`
		codexBash  = `"turn_id": "t", ` + claudeBash
		geminiBash = `"tool_name": "run_shell_command", "tool_input": {"command": "make"}`
		patch      = `"turn_id": "t", "tool_name": "apply_patch", "tool_use_id": "p", "parent_tool_use_id": "c1",
			"tool_input": {"command": "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"}`
		// write stands for the moment at which a.py is written.
		write = ""
	)
	event := func(name, keys string) string { return `"hook_event_name": "` + name + `", ` + keys }
	for name, c := range map[string]struct {
		events []string
		want   string
	}{
		"in a command":     {[]string{event("PreToolUse", claudeBash), write, event("PostToolUse", claudeBash)}, "agent"},
		"a failed command": {[]string{event("PreToolUse", claudeBash), write, event("PostToolUseFailure", claudeBash)}, "agent"},
		"after a command":  {[]string{event("PreToolUse", claudeBash), event("PostToolUse", claudeBash), write}, "other"},
		"in a tool that only reads": {[]string{
			event("PreToolUse", `"tool_name": "AskUserQuestion"`), write, event("PostToolUse", `"tool_name": "AskUserQuestion"`),
		}, "other"},
		"in an unknown tool": {[]string{
			event("PreToolUse", `"tool_name": "mcp__db__put"`), write, event("PostToolUse", `"tool_name": "mcp__db__put", "tool_response": []`),
		}, "agent"},
		"a start with no end":  {[]string{event("PreToolUse", codexBash), write}, "unknown"},
		"an end with no start": {[]string{event("PreToolUse", claudeBash), event("PostToolUse", claudeBash), write, event("PostToolUse", codexBash)}, "unknown"},
		"after a denied command": {[]string{
			event("PreToolUse", claudeBash), event("PostToolBatch", `"tool_calls": [{`+claudeBash+`}]`), write,
		}, "other"},
		"at Codex's dialog": {[]string{
			event("PreToolUse", codexBash), event("PermissionRequest", codexBash), write, event("PostToolUse", codexBash),
		}, "unknown"},
		"at Gemini's dialog": {[]string{
			event("BeforeTool", geminiBash), event("Notification", `"notification_type": "ToolPermission"`), write, event("AfterTool", geminiBash),
		}, "unknown"},
		"just after Claude's dialog": {[]string{
			event("PreToolUse", claudeBash), event("PermissionRequest", claudeBash), write, event("PostToolUse", claudeBash+`, "duration_ms": 60000`),
		}, "agent"},
		"in the second of two equal calls": {[]string{
			event("BeforeTool", geminiBash), event("BeforeTool", geminiBash), event("AfterTool", geminiBash), write, event("AfterTool", geminiBash),
		}, "agent"},
		"while a task runs": {[]string{
			event("PreToolUse", claudeBash), event("PostToolUse", claudeBash+`, "tool_response": {"backgroundTaskId": "b1"}`), write,
		}, "unknown"},
		"after a task's notification": {[]string{
			event("PreToolUse", claudeBash), event("PostToolUse", claudeBash+`, "tool_response": {"backgroundTaskId": "b1"}`),
			event("UserPromptSubmit", `"prompt": "<task-notification><task-id>b1</task-id><status>completed</status>"`), write,
		}, "other"},
		"while a child may run": {[]string{
			event("PreToolUse", claudeBash),
			event("PostToolUse", `"tool_name": "Bash", "tool_use_id": "c1", "tool_input": {"command": "(sleep 1; make) &"}`), write,
		}, "unknown"},
		"after a command with && and a redirection": {[]string{
			event("PreToolUse", claudeBash),
			event("PostToolUse", `"tool_name": "Bash", "tool_use_id": "c1", "tool_input": {"command": "a && b 2>&1 &>log"}`), write,
		}, "other"},
		"after Esc in Claude Code":  {[]string{event("PreToolUse", claudeBash), event("Interrupt", `"via": "terminal"`), write}, "other"},
		"after Esc in Codex":        {[]string{event("PreToolUse", codexBash), event("Interrupt", `"turn_id": "t"`), write}, "unknown"},
		"in a patch":                {[]string{event("PreToolUse", codexBash), event("PreToolUse", patch), write, event("PostToolUse", patch)}, "agent"},
		"in a patch that broke off": {[]string{event("PreToolUse", patch), write}, "unknown"},
		"after an edit that was denied": {[]string{
			event("PreToolUse", `"tool_name": "Edit", "tool_use_id": "e", "tool_input": {"file_path": "a.py"}`),
			event("PostToolBatch", `"tool_calls": [{"tool_name": "Edit", "tool_use_id": "e"}]`), write,
		}, "other"},
		"in the file that Gemini really edited": {[]string{
			event("BeforeTool", `"tool_name": "replace", "tool_input": {"file_path": "b.py"}`), write,
			event("AfterTool", `"tool_name": "replace", "tool_input": {"file_path": "b.py"}, "tool_response": {"returnDisplay": {"filePath": "a.py"}}`),
		}, "agent"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newKeyboard(t)
			h.prompt("Do it.")
			for _, text := range c.events {
				if text == write {
					h.person("a.py", honest)
				} else {
					h.sendJSON("%s", text)
				}
			}
			h.stop(unfinished)
			if got := h.authors(); got != "a.py:"+c.want {
				t.Errorf("the authors are %q, want %s", got, c.want)
			}
		})
	}
}

func TestADeletionIsDatedAlthoughItsFolderChangesAgain(t *testing.T) {
	h := newKeyboard(t)
	for _, name := range []string{"agents", "persons", "stays"} {
		h.put("tests/"+name, honest)
	}
	h.prompt("Do it.")
	h.shell("tests/agents", "")
	h.person("tests/persons", "")
	h.shell("tests/new", honest)
	h.person("tests/newer", honest)
	h.stop(unfinished)
	if got, want := h.authors(), "tests/agents:agent tests/new:agent tests/newer:other tests/persons:other"; got != want {
		t.Errorf("the authors are %q, want %q", got, want)
	}
}

func TestTwoSessions(t *testing.T) {
	h := newKeyboard(t)
	as := func(session string, do func()) {
		h.session = session
		do()
		h.session = ""
	}
	h.prompt("Do it.")
	as("second", func() { h.prompt("Do more.") })
	h.during(h.call("Bash", nil), func() {
		h.person("alone.py", honest)
		as("second", func() {
			h.edit("edited.py", honest)
			h.shell("both.py", honest)
		})
	})
	h.stop(unfinished)
	if got, want := h.authors(), "alone.py:agent both.py:unknown edited.py:other"; got != want {
		t.Errorf("the authors are %q, want %q", got, want)
	}
}

func TestAnEditThroughALink(t *testing.T) {
	h := newKeyboard(t)
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(h.top, link); err != nil {
		t.Skip(err)
	}
	h.prompt("Do it.")
	h.during(h.call("Write", map[string]string{"file_path": filepath.Join(link, "a.py")}), func() { h.put("a.py", stub) })
	h.stop(claim())
	h.wantBlockFor("a.py")
}

func TestAHostThatSendsNoToolEventsIsTold(t *testing.T) {
	h := newKeyboard(t)
	h.prompt("Do it.")
	h.put("claimed.py", honest)
	h.put("left_out.py", stub)
	h.stop(claim("claimed.py"))
	h.want("passed", letGo, "warning: the host has sent no tool event")
}

func TestOtherHostsAreNeverBlocked(t *testing.T) {
	h := newKeyboard(t)
	for _, told := range []string{"NOT CHECKED", ""} {
		h.prompt("Do it.")
		h.shell("a.py", stub+told)
		h.sendJSON(`"hook_event_name": "Stop", "stop_reason": "end_turn"`)
		if (h.last.Notice == "") != (told == "") {
			t.Errorf("got the notice %q", h.last.Notice)
		}
	}
	h.want("not_checked not_checked", letGo)

	h.session = "cursor"
	event, err := hook.ParseEvent(`{"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c", "workspace_roots": []}`)
	must(t, err)
	h.send(event)
	h.want("not_checked not_checked not_checked", letGo, "does not know the event")
}

func FuzzParseEvent(f *testing.F) {
	f.Add(`{"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "apply_patch", "tool_input": {"command": "*** Move to: a"}}`)
	f.Add(`{"hook_event_name": "Stop", "session_id": "s", "session_crons": [{"prompt": 1}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if event, err := hook.ParseEvent(text); err == nil && (event.Name == "" || event.Session == "") {
			t.Errorf("accepted %+v", event)
		}
	})
}
