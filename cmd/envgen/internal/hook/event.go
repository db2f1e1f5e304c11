package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/envgen/envgen/runtime/agent"
)

// The events that matter. Gemini CLI has names of its own, and only Claude Code has StopFailure.
const (
	promptSubmit = "UserPromptSubmit"
	stop         = "Stop"
	stopFailure  = "StopFailure"
	beforeAgent  = "BeforeAgent"
	afterAgent   = "AfterAgent"
)

// MaxEventBytes bounds an event. It leaves room for the longest reply and its escapes.
const MaxEventBytes = 64 << 20

// Event is what an agent writes to a hook's stdin.
type Event struct {
	Name     string `json:"hook_event_name"`
	Session  string `json:"session_id"`
	Subagent string `json:"agent_id"`
	Cwd      string `json:"cwd"`
	// Prompt is the one that is submitted. At a stop, Gemini CLI repeats the one that began the turn.
	Prompt string `json:"prompt"`
	// Source says who wrote a prompt. Only Claude Code gives it, and not always.
	Source string `json:"source"`
	// Continued says that a hook has already blocked a stop since the last prompt.
	Continued bool   `json:"stop_hook_active"`
	Reply     string `json:"last_assistant_message"`
	// Replies is all that Gemini CLI has said since the prompt.
	Replies         string            `json:"prompt_response"`
	BackgroundTasks []json.RawMessage `json:"background_tasks"`
	// Error is the class of a StopFailure. Other events have other things under that key.
	Error any `json:"error"`
}

// ParseEvent reads an event.
func ParseEvent(text string) (event Event, err error) {
	if len(text) > MaxEventBytes {
		return event, fmt.Errorf("the hook's input is longer than the limit of %d bytes", MaxEventBytes)
	}
	err = json.Unmarshal([]byte(text), &event)
	if err == nil && (event.Name == "" || event.Session == "") {
		err = errors.New("it needs hook_event_name and session_id")
	}
	if err != nil {
		return event, fmt.Errorf("the input is not an agent's hook event: %w", err)
	}
	return event, nil
}

// isNotification reports whether a prompt is the agent's own doing, such as the news that a
// background task has ended.
func (e Event) isNotification() bool {
	if e.Source != "" && e.Source != "sdk" {
		return e.Source == "system" || e.Source == "poll_event"
	}
	return strings.HasPrefix(strings.TrimSpace(e.Prompt), "<task-notification>")
}

// failure describes a turn that the model's API cut short.
func (e Event) failure() *agent.Error {
	if e.Name == afterAgent {
		return &agent.Error{Agent: agent.Gemini, Cause: agent.Failed, Message: "the model's reply did not arrive"}
	}
	class, _ := e.Error.(string)
	cause := map[string]agent.Cause{
		"rate_limit": agent.RateLimited, "authentication_failed": agent.Unauthorized, "billing_error": agent.Unauthorized,
		"server_error": agent.Unavailable, "overloaded": agent.Unavailable, "max_output_tokens": agent.CutShort,
	}[class]
	return &agent.Error{Agent: agent.Claude, Cause: cmp.Or(cause, agent.Failed), Message: cmp.Or(e.Reply, class)}
}

// Response is what a hook prints. Codex refuses any key that it does not know. The zero value lets
// the agent carry on.
type Response struct {
	// Decision is "block" to keep the agent from stopping, and Reason is then sent to it.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Notice is shown to the person.
	Notice   string    `json:"systemMessage,omitempty"`
	Addition *Addition `json:"hookSpecificOutput,omitempty"`
}

// Addition is text that goes to the agent with a prompt.
type Addition struct {
	Event string `json:"hookEventName"`
	Text  string `json:"additionalContext"`
}
