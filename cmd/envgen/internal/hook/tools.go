package hook

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/worktree/activity"
)

// The events of a tool call. This file turns what each host sends into the log's own events.
const (
	preToolUse         = "PreToolUse"
	postToolUse        = "PostToolUse"
	postToolUseFailure = "PostToolUseFailure"
	postToolBatch      = "PostToolBatch"
	permissionRequest  = "PermissionRequest"
	interrupt          = "Interrupt"
	beforeTool         = "BeforeTool"
	afterTool          = "AfterTool"
	notification       = "Notification"
)

var toolEvents = []string{
	preToolUse, postToolUse, postToolUseFailure, postToolBatch, permissionRequest, interrupt, beforeTool, afterTool, notification,
}

// IsOfTool reports an event that is only recorded. The hook prints nothing for it and always exits 0,
// since a host shows an error for each call, or even denies the tool.
func (e Event) IsOfTool() bool {
	// Cursor has the same names in another case.
	return slices.ContainsFunc(toolEvents, func(name string) bool { return strings.EqualFold(name, e.Name) })
}

var (
	editTools = []string{"Write", "Edit", "MultiEdit", "NotebookEdit", "apply_patch", "write_file", "replace"}
	// schedulers let the agent send itself a prompt later.
	schedulers = []string{"CronCreate", "ScheduleWakeup"}
	// quietTools write no file themselves. Some wait for the person, and some run a subagent, whose
	// own calls are reported.
	quietTools = strings.Fields(`
		Read NotebookRead Glob Grep LS LSP WebFetch WebSearch ToolSearch Skill TodoRead TodoWrite AskUserQuestion
		EnterPlanMode ExitPlanMode Agent Task SendMessage TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop
		BashOutput KillShell CronCreate CronDelete CronList ScheduleWakeup ListMcpResourcesTool ReadMcpResourceTool

		view_image update_plan web_search request_user_input spawn_agent send_input send_message wait_agent
		resume_agent close_agent list_mcp_resources list_mcp_resource_templates read_mcp_resource

		read_file read_many_files list_directory glob grep_search search_file_content web_fetch google_web_search
		write_todos ask_user invoke_agent activate_skill enter_plan_mode exit_plan_mode update_topic`)
)

// ToolCall is what an event says of one call of a tool.
type ToolCall struct {
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	// ID is not given by Gemini CLI, whose end event repeats the input.
	ID string `json:"tool_use_id"`
	// Parent is the shell call in which Codex found a patch.
	Parent       string          `json:"parent_tool_use_id"`
	Output       json.RawMessage `json:"tool_response"`
	Milliseconds float64         `json:"duration_ms"`
}

// toolInput and toolOutput have the keys that matter of any host's tools.
type toolInput struct {
	File         string `json:"file_path"`
	Notebook     string `json:"notebook_path"`
	Command      string `json:"command"`
	Prompt       string `json:"prompt"`
	InBackground bool   `json:"is_background"`
}

type toolOutput struct {
	BackgroundTask string `json:"backgroundTaskId"`
	Task           string `json:"taskId"`
	Error          any    `json:"error"`
	Display        struct {
		File string `json:"filePath"`
	} `json:"returnDisplay"`
}

// decodeLoosely reads the keys that have the expected types. Hosts and tools differ in the others.
func decodeLoosely[T any](text json.RawMessage) (value T) {
	_ = json.Unmarshal(text, &value)
	return value
}

// activities returns what is to be logged of a tool event.
func (e Event) activities() []activity.Event {
	switch e.Name {
	case preToolUse, beforeTool:
		return e.started()
	case postToolUse, postToolUseFailure, afterTool:
		return e.ended()
	case postToolBatch:
		var over []activity.Event
		for _, call := range e.Batch {
			if !slices.Contains(quietTools, call.Tool) {
				over = append(over, activity.Event{Type: activity.Over, Call: call.ID})
			}
		}
		return over
	case permissionRequest:
		if !slices.Contains(quietTools, e.Tool) {
			return []activity.Event{{Type: activity.Dialog, Input: e.digest()}}
		}
	case notification:
		if e.Notification == "ToolPermission" {
			return []activity.Event{{Type: activity.Dialog}}
		}
	case interrupt:
		return []activity.Event{{Type: activity.Interrupt, Lingers: e.commandsRunOn()}}
	}
	return nil
}

// commandsRunOn reports whether a command with no end event may outlive its turn, as Codex's do.
func (e Event) commandsRunOn() bool { return e.host().Name == hostsettings.Codex.Name }

// digest tells calls apart where the host gives no id. A dialog repeats the command, but not all the input.
func (c ToolCall) digest() string {
	input := decodeLoosely[toolInput](c.Input)
	return state.Key(c.Tool + "\x00" + cmp.Or(input.Command, input.File, string(c.Input)))
}

// describeCall returns what the start and the end of a call have in common.
func (e Event) describeCall(sort activity.Type, input toolInput) activity.Event {
	event := activity.Event{Type: sort, Call: cmp.Or(e.ID, e.digest()), Subagent: e.Subagent != ""}
	if slices.Contains(editTools, e.Tool) {
		event.Paths = absolutePaths(e.Cwd, append(patchedFiles(input.Command), input.File, input.Notebook))
		// An edit whose file is not known may have written any.
		event.IsEdit = len(event.Paths) > 0
	}
	return event
}

func (e Event) started() []activity.Event {
	input := decodeLoosely[toolInput](e.Input)
	switch {
	case slices.Contains(schedulers, e.Tool):
		return []activity.Event{{Type: activity.Schedule, Prompts: []string{promptDigest(input.Prompt)}}}
	case slices.Contains(quietTools, e.Tool):
		return nil
	}
	event := e.describeCall(activity.Start, input)
	event.Input = e.digest()
	return []activity.Event{event}
}

// detaches matches a command that may leave a child behind: one with a lone &, or with a word for that.
var detaches = regexp.MustCompile(`(^|[^&|<>])&($|[\s;)'"])|\b(nohup|setsid|disown)\b`)

func (e Event) ended() []activity.Event {
	if slices.Contains(quietTools, e.Tool) {
		return nil
	}
	input := decodeLoosely[toolInput](e.Input)
	output := decodeLoosely[toolOutput](e.Output)
	// Gemini CLI may edit another file than the one that it was asked to.
	input.File = cmp.Or(output.Display.File, input.File)
	event := e.describeCall(activity.End, input)
	event.Took = time.Duration(e.Milliseconds * float64(time.Millisecond))
	if event.IsEdit {
		event.Failed = e.Name == postToolUseFailure || output.Error != nil
	} else {
		event.Task = cmp.Or(output.BackgroundTask, output.Task)
		event.Lingers = input.InBackground || detaches.MatchString(input.Command) || strings.Contains(string(e.Output), "Background PIDs:")
	}
	if e.Parent != "" && event.IsEdit && e.commandsRunOn() {
		// The shell call that held the patch never ran, and gets no end of its own.
		return []activity.Event{event, {Type: activity.Over, Call: e.Parent}}
	}
	return []activity.Event{event}
}

var patchHeader = regexp.MustCompile(`(?m)^\s*\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)\s*$`)

// patchedFiles returns the files that one of Codex's patches names.
func patchedFiles(patch string) (names []string) {
	for _, match := range patchHeader.FindAllStringSubmatch(patch, -1) {
		names = append(names, match[1])
	}
	return names
}

// absolutePaths spells paths as a snapshot does. For a link it gives both the link and its target.
func absolutePaths(cwd string, names []string) (paths []string) {
	for _, name := range names {
		if name != "" {
			name = from(cwd, name)
			paths = append(paths, filepath.Join(resolved(filepath.Dir(name)), filepath.Base(name)), resolved(name))
		}
	}
	return slices.Compact(paths)
}

// stopActivity returns what is to be logged of a stop.
func (e Event) stopActivity() activity.Event {
	event := activity.Event{Type: activity.Stop, Lingers: e.commandsRunOn(), KnowsPrompts: e.Wakeups != nil}
	if e.isFailure() {
		// A failed turn does not list what goes on running, and has killed nothing.
		return activity.Event{Type: activity.Interrupt, Lingers: true}
	}
	for _, task := range e.BackgroundTasks {
		event.Tasks = append(event.Tasks, task.ID)
	}
	for _, wakeup := range e.Wakeups {
		event.Prompts = append(event.Prompts, promptDigest(wakeup.Prompt))
	}
	return event
}

var finishedTask = regexp.MustCompile(`(?s)<task-id>([^<]+)</task-id>.*?<status>(?:completed|failed|killed|stopped)</status>`)

// taskEnds returns what is to be logged of a notification.
func (e Event) taskEnds() (ends []activity.Event) {
	for _, match := range finishedTask.FindAllStringSubmatch(e.Prompt, -1) {
		ends = append(ends, activity.Event{Type: activity.TaskEnd, Task: match[1]})
	}
	return ends
}

func promptDigest(prompt string) string { return state.Key(strings.TrimSpace(prompt)) }
