package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/runtime/agent"
)

// The events that begin and end a turn. Gemini CLI has names of its own, and only Claude Code has StopFailure.
const (
	promptSubmit = "UserPromptSubmit"
	stop         = "Stop"
	stopFailure  = "StopFailure"
	beforeAgent  = "BeforeAgent"
	afterAgent   = "AfterAgent"
)

// harmlessEvents are known to neither begin nor end a turn. A person may have hooked them by hand.
var harmlessEvents = []string{
	"SessionStart", "SessionEnd", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "PreCompress",
	"BeforeModel", "AfterModel", "BeforeToolSelection", "PermissionDenied",
}

// MaxEventBytes bounds an event. It leaves room for the longest reply and its escapes.
const MaxEventBytes = 64 << 20

// Event is what an agent writes to a hook's stdin.
type Event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	// Conversation is what Cursor calls the session.
	Conversation string `json:"conversation_id"`
	Subagent     string `json:"agent_id"`
	// Turn is given only by Codex.
	Turn string `json:"turn_id"`
	Cwd  string `json:"cwd"`

	// Prompt is the one that is submitted. At a stop, Gemini CLI repeats the one that began the turn.
	Prompt string `json:"prompt"`
	// Source says who wrote a prompt. Only Claude Code gives it, and not always.
	Source string `json:"source"`

	// Continued says that a hook has already blocked a stop since the last prompt.
	Continued bool `json:"stop_hook_active"`
	// Reply is nil for a host that does not pass on the agent's final message.
	Reply *string `json:"last_assistant_message"`
	// Replies is all that Gemini CLI has said since the prompt.
	Replies         string           `json:"prompt_response"`
	BackgroundTasks []BackgroundTask `json:"background_tasks"`
	// Wakeups is nil for a host that does not list them.
	Wakeups []Wakeup `json:"session_crons"`
	// Error is the class of a StopFailure. Other events have other things under that key.
	Error any `json:"error"`

	ToolCall
	// Batch has the calls that are over, whether they ran or not.
	Batch []ToolCall `json:"tool_calls"`
	// Notification is the sort of a notification.
	Notification string `json:"notification_type"`
}

// BackgroundTask is a command or a subagent that runs on after the agent has stopped.
type BackgroundTask struct {
	ID string `json:"id"`
}

// Wakeup is a prompt that the agent has scheduled for itself.
type Wakeup struct {
	Prompt string `json:"prompt"`
}

// ParseEvent reads an event.
func ParseEvent(text string) (event Event, err error) {
	if len(text) > MaxEventBytes {
		return event, fmt.Errorf("the hook's input is longer than the limit of %d bytes", MaxEventBytes)
	}
	err = json.Unmarshal([]byte(text), &event)
	event.Session = cmp.Or(event.Session, event.Conversation)
	// Hosts differ in the types of their minor keys, and such a key must not cost a tool its call.
	if _, isMistyped := errors.AsType[*json.UnmarshalTypeError](err); isMistyped && !event.isOfTurn() {
		err = nil
	}
	if err == nil && (event.Name == "" || event.Session == "") {
		err = errors.New("it needs hook_event_name and session_id")
	}
	if err != nil {
		return event, fmt.Errorf("the input is not an agent's hook event: %w", err)
	}
	return event, nil
}

func (e Event) isPrompt() bool { return e.Name == promptSubmit || e.Name == beforeAgent }

func (e Event) isStop() bool { return e.Name == stop || e.Name == afterAgent || e.Name == stopFailure }

func (e Event) isOfTurn() bool { return e.isPrompt() || e.isStop() }

// host returns the agent that sent the event. Those that only share Claude Code's settings count as it.
func (e Event) host() hostsettings.Host {
	switch {
	case slices.Contains([]string{beforeAgent, afterAgent, beforeTool, afterTool}, e.Name):
		return hostsettings.Gemini
	case e.Turn != "":
		return hostsettings.Codex
	}
	return hostsettings.Claude
}

// isNotification reports whether a prompt is the agent's own doing, such as the news that a
// background task has ended.
func (e Event) isNotification() bool {
	if e.Source != "" && e.Source != "sdk" {
		return e.Source == "system" || e.Source == "poll_event"
	}
	return strings.HasPrefix(strings.TrimSpace(e.Prompt), "<task-notification>")
}

// isWaiting reports whether something will wake the agent after this stop.
func (e Event) isWaiting() bool { return len(e.BackgroundTasks) > 0 || len(e.Wakeups) > 0 }

// isFailure reports a turn that the model's API cut short.
func (e Event) isFailure() bool {
	return e.Name == stopFailure || e.Name == afterAgent && e.Replies == noResponse
}

var causes = map[string]agent.Cause{
	"rate_limit":            agent.RateLimited,
	"authentication_failed": agent.Unauthorized,
	"billing_error":         agent.Unauthorized,
	"server_error":          agent.Unavailable,
	"overloaded":            agent.Unavailable,
	"max_output_tokens":     agent.CutShort,
}

// failure describes a turn that the model's API cut short.
func (e Event) failure() *agent.Error {
	if e.Name == afterAgent {
		return &agent.Error{Agent: agent.Gemini, Cause: agent.Failed, Message: "the model's reply did not arrive"}
	}
	class, _ := e.Error.(string)
	message := *cmp.Or(e.Reply, new(string))
	return &agent.Error{Agent: agent.Claude, Cause: cmp.Or(causes[class], agent.Failed), Message: cmp.Or(message, class)}
}
