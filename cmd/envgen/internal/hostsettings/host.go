// Package hostsettings knows the settings files of the hosts, which are the agents that run envgen's
// hook: where the files are, what envgen's entries in them look like, how to add and remove those
// entries, and what turns hooks off.
package hostsettings

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Host is an agent that runs hooks. Its files are slash paths from the top of the checkout.
type Host struct {
	// Name is the agent's name on the command line, and Title its name for people.
	Name, Title string
	// File is the project's settings that hold the agent's hooks.
	File string
	// LocalFile holds hooks for one person only. It is File if the agent has no such file.
	LocalFile string
	// Trust is what a person has to do before the agent runs a project's hook, if anything.
	Trust string

	// switchFile is a TOML file that holds no hook of envgen's, but can turn hooks off.
	switchFile string
	// homeVariable names the folder of the person's own settings, which defaults to one in their home.
	homeVariable string
	// switches are the settings that turn all hooks off.
	switches []offSwitch
	// rootKeys, if set, are the only keys that the agent accepts at the top of File.
	rootKeys       []string
	allowsComments bool

	promptEvent string
	stopEvents  []string
	// toolEvents begins with the start and the end of a tool call.
	toolEvents []string
	// unit is that of a hook's timeout.
	unit time.Duration
	// project is the shell word for the project's folder. An agent's own folder may follow its shell.
	project string
	// windowsPOSIX says that the agent runs hooks in a POSIX shell on Windows too.
	windowsPOSIX bool
	// adapt adds to a handler what only this agent needs.
	adapt func(event string, handler *Handler)
}

// offSwitch is a setting, as keys joined by dots, and the value with which it turns hooks off.
type offSwitch struct {
	key   string
	value any
}

// The hosts.
var (
	Claude = Host{
		Name:         "claude",
		Title:        "Claude Code",
		File:         ".claude/settings.json",
		LocalFile:    ".claude/settings.local.json",
		homeVariable: "CLAUDE_CONFIG_DIR",
		switches:     []offSwitch{{"disableAllHooks", true}, {"env.ENVGEN_HOOK", "off"}},
		promptEvent:  "UserPromptSubmit",
		stopEvents:   []string{"Stop", "StopFailure"},
		toolEvents: []string{
			"PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest", "Interrupt",
		},
		unit:         time.Second,
		project:      `"${CLAUDE_PROJECT_DIR:-.}"`,
		windowsPOSIX: true,
		adapt:        func(string, *Handler) {},
	}
	Codex = Host{
		Name:         "codex",
		Title:        "Codex",
		File:         ".codex/hooks.json",
		LocalFile:    ".codex/hooks.json",
		Trust:        "trust the hook with /hooks: until then Codex skips it",
		switchFile:   ".codex/config.toml",
		homeVariable: "CODEX_HOME",
		switches:     []offSwitch{{"features.hooks", false}, {"features.codex_hooks", false}},
		rootKeys:     []string{"description", "hooks"},
		promptEvent:  "UserPromptSubmit",
		stopEvents:   []string{"Stop"},
		toolEvents:   []string{"PreToolUse", "PostToolUse", "PermissionRequest", "Interrupt"},
		unit:         time.Second,
		project:      `"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"`,
		adapt:        adaptToCodex,
	}
	Gemini = Host{
		Name:      "gemini",
		Title:     "Gemini CLI",
		File:      ".gemini/settings.json",
		LocalFile: ".gemini/settings.json",
		Trust:     "trust the folder: Gemini CLI skips a project's hooks in an untrusted one",
		switches: []offSwitch{
			{"hooksConfig.enabled", false}, {"hooks.enabled", false}, {"tools.enableHooks", false},
		},
		allowsComments: true,
		promptEvent:    "BeforeAgent",
		stopEvents:     []string{"AfterAgent"},
		toolEvents:     []string{"BeforeTool", "AfterTool", "Notification"},
		unit:           time.Millisecond,
		// The braces matter: Gemini CLI replaces a bare $GEMINI_PROJECT_DIR with text that is quoted already.
		project: `"${GEMINI_PROJECT_DIR:-.}"`,
		adapt:   adaptToGemini,
	}
)

func adaptToCodex(event string, handler *Handler) {
	switch event {
	case "UserPromptSubmit":
		// Codex cuts added context at 2,500 tokens by default. No token is shorter than a byte.
		handler.ContextLimit = MaxOutputBytes
	case "Interrupt":
		// Codex allows no more, and warns at each start of a hook that asks for more.
		handler.Timeout = 3
	}
}

// Gemini CLI strips a hook's environment when GITHUB_SHA is set, but fills these in from its own.
func adaptToGemini(_ string, handler *Handler) {
	handler.Env = make(map[string]string)
	for _, name := range []string{"ENVGEN_HOOK", "ENVGEN_STATE_DIR", "ENVGEN_CACHE_DIR"} {
		handler.Env[name] = "${" + name + ":-}"
	}
}

// Hosts lists all hosts.
func Hosts() []Host { return []Host{Claude, Codex, Gemini} }

// Agents lists the names that [Named] takes.
func Agents() []string {
	var names []string
	for _, host := range Hosts() {
		names = append(names, host.Name)
	}
	return names
}

// Named returns one of the [Agents].
func Named(agent string) (Host, error) {
	for _, host := range Hosts() {
		if host.Name == agent {
			return host, nil
		}
	}
	return Host{}, fmt.Errorf("there are no settings for %q; the agents are %s", agent, strings.Join(Agents(), ", "))
}

// Of returns the host that reads a file, which is a slash path from the top of the checkout.
func Of(file string) (Host, bool) {
	for _, host := range Hosts() {
		if slices.Contains(host.Files(), file) {
			return host, true
		}
	}
	return Host{}, false
}

// HookFiles lists the project's files that can hold envgen's hook.
func (h Host) HookFiles() []string { return slices.Compact([]string{h.File, h.LocalFile}) }

// Files lists the project's files that decide whether the agent runs the hook.
func (h Host) Files() []string {
	if h.switchFile == "" {
		return h.HookFiles()
	}
	return append(h.HookFiles(), h.switchFile)
}
