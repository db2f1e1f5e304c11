package hostsettings

import (
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/shellwords"
)

// Hook is one way to run envgen's hook. All events get the same.
type Hook struct {
	// Program is the shell text that starts envgen, such as "go tool envgen".
	Program string
	// Args are the shell words that follow it, beginning with "hook".
	Args []string
	// byHand is the whole command, if a person has put other shell text around the program and its arguments.
	byHand string
}

// NewHook runs program, which is shell text, with args, which are plain text.
func NewHook(program string, args []string) Hook {
	hook := Hook{Program: program}
	for _, arg := range args {
		hook.Args = append(hook.Args, shellwords.Quote(arg))
	}
	return hook
}

// String returns the hook as shell text.
func (k Hook) String() string {
	if k.byHand != "" {
		return k.byHand
	}
	return k.Program + " " + strings.Join(k.Args, " ")
}

// IsInteractive reports whether the hook is for a person at the keyboard.
func (k Hook) IsInteractive() bool {
	return slices.Contains(k.Args, "--interactive") || slices.Contains(k.Args, "--interactive=true")
}

// Flag returns the value of one of the hook's flags, or "".
func (k Hook) Flag(name string) string {
	calls := shellwords.Calls(strings.Join(k.Args, " "))
	if len(calls) == 0 {
		return ""
	}
	words := calls[0].Texts()
	for i, word := range words {
		if value, found := strings.CutPrefix(word, name+"="); found {
			return value
		}
		if word == name && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}

// With returns the hook with a flag set. One that a person has wrapped in other shell text stays as it is.
func (k Hook) With(flag, value string) Hook {
	if k.byHand != "" || k.Flag(flag) == value {
		return k
	}
	k.Args = slices.DeleteFunc(slices.Clone(k.Args), func(arg string) bool { return strings.HasPrefix(arg, flag+"=") })
	if at := slices.Index(k.Args, flag); at >= 0 {
		k.Args = slices.Delete(k.Args, at, min(at+2, len(k.Args)))
	}
	k.Args = append(k.Args, flag, shellwords.Quote(value))
	return k
}

// StartedBy returns the hook with the same arguments and another program.
func (k Hook) StartedBy(program string) Hook { return Hook{Program: program, Args: k.Args} }

// missingNotice is what a teammate who lacks envgen sees at a prompt.
const missingNotice = `{"systemMessage": "envgen is not installed, so this turn is not checked."}`

// command returns the shell text for one event. Agents read any status but 0 and 1 as "block", such
// as the 127 of a missing program. Some also deny a tool whose hook exits 1, and all show an error.
func (h Host) command(hook Hook, event string) string {
	if runtime.GOOS == "windows" && !h.windowsPOSIX {
		return hook.String()
	}
	start := "cd " + h.project + " && "
	if slices.Contains(h.toolEvents, event) {
		return "exec 2>/dev/null; " + start + hook.String() + " || exit 0"
	}
	if probe := hook.probe(); probe != "" {
		ifMissing := "exit 0"
		if event == h.promptEvent {
			ifMissing = "{ echo '" + missingNotice + "'; exit 0; }"
		}
		start += "{ " + probe + " >/dev/null || " + ifMissing + "; } && "
	}
	return start + hook.String() + " || exit 1"
}

// probe returns a command that fails if the program is not installed, or "" if that cannot be told.
func (k Hook) probe() string {
	calls := shellwords.Calls(k.Program)
	if len(calls) != 1 || k.byHand != "" {
		return ""
	}
	first := calls[0].Words[0]
	return k.Program[:first.Start] + "command -v " + k.Program[first.Start:first.End]
}

var (
	// The parts that command puts around a hook, after the change of folder and at the end.
	probing = regexp.MustCompile(`^\{ .*?command -v .*? >/dev/null \|\| (exit 0|\{ echo '[^']*'; exit 0; \}); \} && `)
	ending  = regexp.MustCompile(` \|\| exit [01]$`)
)

// hookIn returns the hook that a handler's command runs. A command that only mentions it has none.
func (h Host) hookIn(command string) (Hook, bool) {
	text := strings.TrimPrefix(command, "exec 2>/dev/null; ")
	text, isAnchored := strings.CutPrefix(text, "cd "+h.project+" && ")
	isOurs := isAnchored && ending.MatchString(text)
	text = strings.TrimSpace(ending.ReplaceAllString(probing.ReplaceAllString(text, ""), ""))
	for _, call := range shellwords.Calls(text) {
		hook, ok := hookOf(text, call, isOurs)
		if ok {
			return hook, true
		}
	}
	return Hook{}, false
}

// hookOf returns the hook that one call in text runs. If setup wrote the text, the program may have
// any name, since --command may name a wrapper.
func hookOf(text string, call shellwords.Call, isOurs bool) (Hook, bool) {
	words := call.Texts()
	if script, ok := call.Script(); ok {
		for _, inner := range shellwords.Calls(script) {
			if hook, ok := hookOf(script, inner, false); ok {
				hook.byHand = text
				return hook, true
			}
		}
	}
	at := slices.Index(words, "hook")
	if at < 1 || !areHookFlags(words[at+1:]) {
		return Hook{}, false
	}
	hasOurFlags := isOurs && slices.Contains(words[at:], "--kind")
	if !startsEnvgen(words[:at]) && !hasOurFlags {
		return Hook{}, false
	}
	hook := Hook{Program: strings.TrimSpace(text[:call.Words[at].Start])}
	for _, word := range call.Words[at:] {
		hook.Args = append(hook.Args, text[word.Start:word.End])
	}
	if call.Words[len(words)-1].End < len(text) {
		hook.byHand = text
	}
	return hook, true
}

// areHookFlags reports whether envgen hook would handle an event with these arguments.
func areHookFlags(args []string) bool {
	onlyPrints := func(arg string) bool { return arg == "--help" || arg == "-h" || strings.HasPrefix(arg, "--settings") }
	return len(args) == 0 || strings.HasPrefix(args[0], "-") && !slices.ContainsFunc(args, onlyPrints)
}

// launchers are the programs that run another which their arguments name.
var launchers = strings.Fields(`asdf bun bunx command devbox direnv env exec go hatch mise nice nix node npm npx
	pdm pipenv pipx pixi pnpm pnpx poetry python python3 time timeout uv uvx yarn`)

var envgenName = regexp.MustCompile(`^envgen([-_.@=][^ ]*)?$`)

// startsEnvgen reports whether the words are envgen, by itself or behind a launcher.
func startsEnvgen(words []string) bool {
	name := func(word string) string { return path.Base(strings.ReplaceAll(word, `\`, "/")) }
	if !envgenName.MatchString(name(words[len(words)-1])) {
		return false
	}
	return len(words) == 1 || slices.Contains(launchers, strings.TrimSuffix(name(words[0]), ".exe"))
}
