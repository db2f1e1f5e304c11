package hook

import "github.com/envgen/envgen/cmd/envgen/internal/hostsettings"

// Response is what a hook prints. Codex refuses any key that it does not know. The zero value lets
// the agent carry on.
type Response struct {
	// Decision is "block" to keep the agent from stopping, and Reason is then sent to it.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Continue is false to keep a prompt from the model, and StopReason is then shown to the person.
	Continue   *bool  `json:"continue,omitempty"`
	StopReason string `json:"stopReason,omitempty"`
	// Notice is shown to the person.
	Notice   string    `json:"systemMessage,omitempty"`
	Addition *Addition `json:"hookSpecificOutput,omitempty"`
}

// Addition is text that goes to the agent with a prompt.
type Addition struct {
	Event string `json:"hookEventName"`
	Text  string `json:"additionalContext"`
}

// answerPrompt shows text to the person in place of a turn.
func answerPrompt(host hostsettings.Host, text string) Response {
	// Claude Code puts a blocked prompt back into the input box, where it would spoil the next one.
	if host.Name == hostsettings.Claude.Name {
		return Response{Continue: new(false), StopReason: text}
	}
	return Response{Decision: "block", Reason: text}
}
