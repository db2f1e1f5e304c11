package hook

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/judging/builtin"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Host is an agent that runs hooks.
type Host struct {
	// Title is the agent's name for people.
	Title string
	// File is the project's settings that hold the agent's hooks, from the top of the checkout.
	File string
	// AllowsComments says that the agent reads comments in File.
	AllowsComments bool
	// Trust is what a person has to do before the agent runs a project's hook, if anything.
	Trust string

	// switches are the project's other files in which the hook can be turned off.
	switches []string
	events   []string
	// unit is that of a hook's timeout.
	unit time.Duration
	// project is the shell word for the project's folder. An agent's own folder may follow its shell.
	project string
	// windowsPOSIX says that the agent runs hooks in a POSIX shell on Windows too.
	windowsPOSIX bool
	// adapt adds to a handler what only this agent needs.
	adapt func(event string, handler *Handler)
}

var hosts = map[string]Host{
	"claude": {
		Title: "Claude Code", File: ".claude/settings.json", switches: []string{".claude/settings.local.json"},
		events: []string{promptSubmit, stop, stopFailure}, unit: time.Second,
		project: `"${CLAUDE_PROJECT_DIR:-.}"`, windowsPOSIX: true,
		adapt: func(string, *Handler) {},
	},
	"codex": {
		Title: "Codex", File: ".codex/hooks.json", switches: []string{".codex/config.toml"},
		Trust:  "trust it with /hooks: until then Codex skips it",
		events: []string{promptSubmit, stop}, unit: time.Second,
		project: `"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"`,
		adapt: func(event string, handler *Handler) {
			if event == promptSubmit {
				// Codex cuts added context at 2,500 tokens by default. No token is shorter than a byte.
				handler.ContextLimit = maxOutputBytes
			}
		},
	},
	"gemini": {
		Title: "Gemini CLI", File: ".gemini/settings.json", AllowsComments: true,
		Trust:  "trust the folder: Gemini CLI skips a project's hooks in an untrusted one",
		events: []string{beforeAgent, afterAgent}, unit: time.Millisecond,
		// The braces matter: Gemini CLI replaces a bare $GEMINI_PROJECT_DIR with text that is quoted already.
		project: `"${GEMINI_PROJECT_DIR:-.}"`,
		adapt: func(_ string, handler *Handler) {
			// Gemini CLI strips a hook's environment when GITHUB_SHA is set, but fills these in from its own.
			handler.Env = map[string]string{"ENVGEN_HOOK": "${ENVGEN_HOOK:-}", "ENVGEN_STATE_DIR": "${ENVGEN_STATE_DIR:-}"}
		},
	},
}

// Agents lists the names that [HostNamed] takes.
func Agents() []string { return slices.Sorted(maps.Keys(hosts)) }

// HostNamed returns one of the [Agents].
func HostNamed(agent string) (Host, error) {
	host, ok := hosts[agent]
	if !ok {
		return host, fmt.Errorf("there are no settings for %q; the agents are %s", agent, strings.Join(Agents(), ", "))
	}
	return host, nil
}

// Files lists the project's files that decide whether the agent runs the hook.
func (h Host) Files() []string { return append([]string{h.File}, h.switches...) }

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

// ownWork is the time that the hook is given besides the gates' commands.
const ownWork = 5 * time.Minute

// Settings makes the agent run program, which is shell text, with args. The timeout outlasts the
// kind's gates, since an agent lets a stop through if its hook is late.
func (h Host) Settings(program string, args []string, kind *shape.Kind) Settings {
	command := program
	for _, arg := range args {
		command += " " + Quote(arg)
	}
	if runtime.GOOS != "windows" || h.windowsPOSIX {
		// Agents read any status but 0 and 1 as "block", such as the 127 of a missing program.
		command = "cd " + h.project + " && " + command + " || exit 1"
	}
	settings := Settings{Hooks: make(map[string][]Group)}
	for _, event := range h.events {
		handler := Handler{Type: "command", Command: command, Timeout: int64((ownWork + builtin.LongestRun(kind)) / h.unit)}
		h.adapt(event, &handler)
		settings.Hooks[event] = []Group{{Handlers: []Handler{handler}}}
	}
	return settings
}

// Portable rewrites a path as a [Config] takes it, so that the settings serve every clone. A path
// that leaves the checkout becomes absolute.
func Portable(path string) (string, error) {
	at, err := checkoutOf(".")
	if err != nil || path == "" {
		return "", err
	}
	path, err = filepath.Abs(path)
	if relative, noWay := filepath.Rel(at.top, filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))); noWay == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path), err
}

var plainWord = regexp.MustCompile(`^[\w./:=+@-]+$`)

// Quote makes text one word for a POSIX shell.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
