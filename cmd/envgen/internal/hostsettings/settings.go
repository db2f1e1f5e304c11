package hostsettings

import (
	"slices"
	"time"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// MaxOutputBytes bounds each text that the hook prints. Claude Code shows only a preview of more
// than 10,000 characters, and Codex cuts at 2,500 tokens, which it takes for 10,000 bytes.
const MaxOutputBytes = 9000

// Settings is the JSON that makes an agent run the hook.
type Settings struct {
	// Hooks has one group for each event.
	Hooks map[string][]Group `json:"hooks"`
}

// Group is a list of handlers for one event.
type Group struct {
	Handlers []Handler `json:"hooks"`
}

// Handler is one command that an agent runs.
type Handler struct {
	Type         string            `json:"type"`
	Command      string            `json:"command"`
	Timeout      int64             `json:"timeout"`
	ContextLimit int               `json:"additionalContextLimit,omitempty"`
	Env          map[string]string `json:"env,omitempty"`
}

const (
	// ownWork is the time that a prompt or a stop is given besides the gates' commands.
	ownWork = 5 * time.Minute
	// toolWork is the time that a tool event is given. The tool waits for it.
	toolWork = 30 * time.Second
)

// Settings makes the agent run the hook. The timeout outlasts the kind's gates, since an agent lets
// a stop through if its hook is late.
func (h Host) Settings(hook Hook, kind *shape.Kind) Settings {
	settings := Settings{Hooks: make(map[string][]Group)}
	for _, event := range h.events(hook) {
		timeout := ownWork + gatespec.LongestRun(kind)
		if slices.Contains(h.toolEvents, event) {
			timeout = toolWork
		}
		handler := Handler{Type: "command", Command: h.command(hook, event), Timeout: int64(timeout / h.unit)}
		h.adapt(event, &handler)
		settings.Hooks[event] = []Group{{Handlers: []Handler{handler}}}
	}
	return settings
}

// events lists what the hook runs on. Only an interactive hook gets tool events, since with nobody
// at the keyboard every change is the agent's.
func (h Host) events(hook Hook) []string {
	events := append([]string{h.promptEvent}, h.stopEvents...)
	if hook.IsInteractive() {
		return append(events, h.toolEvents...)
	}
	return events
}
