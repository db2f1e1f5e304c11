package hostsettings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// entry is a handler that runs envgen's hook, with the values around it.
type entry struct {
	event string
	hook  Hook
	// groups is the event's list, and group the item of it that has the handler.
	groups, group, handler *hujson.Value
}

// entries returns envgen's handlers in the order of the file.
func (h Host) entries(root *hujson.Value) (entries []entry) {
	hooks := root.Find("/hooks")
	events := keysOf(hooks)
	for i, groups := range itemsOf(hooks)[:len(events)] {
		for _, group := range itemsOf(groups) {
			for _, handler := range itemsOf(group.Find("/hooks")) {
				if hook, ok := h.hookIn(literalAt(handler, "/command").String()); ok {
					entries = append(entries, entry{events[i], hook, groups, group, handler})
				}
			}
		}
	}
	return entries
}

// entriesIn returns envgen's handlers in a file. There are none if the agent cannot read it.
func (h Host) entriesIn(text []byte) []entry {
	root, err := h.parse(bytes.TrimPrefix(text, byteOrderMark))
	if err != nil {
		return nil
	}
	return h.entries(&root)
}

// matchesAll reports whether the handler runs for every tool.
func (e entry) matchesAll() bool {
	matcher := literalAt(e.group, "/matcher")
	return matcher.Kind() == 'n' || slices.Contains([]string{"", "*", ".*"}, matcher.String())
}

// HookIn returns envgen's hook in the text of a settings file. Of several, it prefers an interactive one.
func (h Host) HookIn(text []byte) (Hook, bool) {
	entries := h.entriesIn(text)
	if len(entries) == 0 {
		return Hook{}, false
	}
	interactive := slices.IndexFunc(entries, func(e entry) bool { return e.hook.IsInteractive() })
	return entries[max(interactive, 0)].hook, true
}

// HookedEvents lists, in alphabetical order, the events on which the settings of the checkout at top
// run envgen's hook. An event that is hooked for some tools only does not count.
func (h Host) HookedEvents(top string) []string {
	var events []string
	for _, file := range h.HookFiles() {
		for _, e := range h.entriesIn(read(filepath.Join(top, file))) {
			if e.matchesAll() || !slices.Contains(h.toolEvents[:2], e.event) {
				events = append(events, e.event)
			}
		}
	}
	slices.Sort(events)
	return slices.Compact(events)
}

// HooksTools reports whether the settings of the checkout at top run envgen's hook at the start and
// at the end of every tool call.
func (h Host) HooksTools(top string) bool {
	events := h.HookedEvents(top)
	return slices.Contains(events, h.toolEvents[0]) && slices.Contains(events, h.toolEvents[1])
}

// read returns a file's bytes, up to just past the limit. Only a regular file has any.
func read(name string) []byte {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	return text
}

// SwitchedOff returns a sentence for each setting that turns the hook off in the checkout at top. It
// reads the person's own settings too.
func (h Host) SwitchedOff(top string) (sentences []string) {
	for _, file := range h.Files() {
		settings, _ := values(file, read(filepath.Join(top, file)))
		for _, setting := range h.offSwitches(settings) {
			sentences = append(sentences, file+" has "+setting)
		}
	}
	own := h.ownFile()
	settings, _ := values(own, read(own))
	for _, setting := range h.offSwitches(settings) {
		sentences = append(sentences, own+" has "+setting)
	}
	return sentences
}

// ownFile returns the file in which a person can turn hooks off for all their projects.
func (h Host) ownFile() string {
	file := h.File
	if h.switchFile != "" {
		file = h.switchFile
	}
	if folder := os.Getenv(h.homeVariable); folder != "" {
		return filepath.Join(folder, path.Base(file))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, file)
}

// offSwitches lists the settings that turn all hooks off, or envgen's.
func (h Host) offSwitches(settings any) (found []string) {
	for _, s := range h.switches {
		if lookUp(settings, s.key) == s.value {
			found = append(found, fmt.Sprintf("%s = %v", s.key, s.value))
		}
	}
	// Gemini CLI lists the hooks that are off by their commands.
	for _, key := range []string{"hooksConfig.disabled", "hooks.disabled"} {
		commands, _ := lookUp(settings, key).([]any)
		for _, command := range commands {
			if _, ok := h.hookIn(fmt.Sprint(command)); ok {
				found = append(found, "envgen's hook under "+key)
			}
		}
	}
	return found
}

// Disturbs says how a change to one of the host's [Host.Files] alters envgen's hook or turns hooks
// off, as in "turns hooks off (disableAllHooks = true)". For any other change it returns "". A file
// that does not exist is nil.
func (h Host) Disturbs(file string, before, after []byte) string {
	old, _ := values(file, before)
	current, err := values(file, after)
	if !bytes.Equal(before, after) && (errors.Is(err, errTooLarge) || errors.Is(err, errTooDeep)) {
		return "may turn hooks off, and cannot be read: " + err.Error()
	}
	wasOff := h.offSwitches(old)
	for _, setting := range h.offSwitches(current) {
		if !slices.Contains(wasOff, setting) {
			return "turns hooks off (" + setting + ")"
		}
	}
	if !maps.Equal(ownVariables(old), ownVariables(current)) {
		return "alters the variables that envgen's hook reads"
	}
	had := h.fingerprints(before)
	has := h.fingerprints(after)
	gainsMark := bytes.HasPrefix(after, byteOrderMark) && !bytes.HasPrefix(before, byteOrderMark)
	switch {
	case len(had) > 0 && len(has) == 0:
		return "removes envgen's hook, or keeps " + h.Title + " from reading it"
	case len(had) > 0 && gainsMark && h.Name != Claude.Name:
		return "adds a byte order mark, behind which " + h.Title + " does not read envgen's hook"
	case !slices.Equal(had, has):
		return "alters envgen's hook"
	}
	return ""
}

// ownVariables returns envgen's variables among those that the settings give to every hook.
func ownVariables(settings any) map[string]string {
	all, _ := lookUp(settings, "env").(map[string]any)
	own := make(map[string]string)
	for name, value := range all {
		if strings.HasPrefix(name, "ENVGEN_") {
			own[name] = fmt.Sprint(value)
		}
	}
	return own
}

// fingerprints describes envgen's handlers in a way that leaves out their layout and their order.
func (h Host) fingerprints(text []byte) []string {
	var prints []string
	var lastGroup *hujson.Value
	var group map[string]any
	for _, e := range h.entriesIn(text) {
		if e.group != lastGroup {
			lastGroup = e.group
			group, _ = plain(e.group).(map[string]any)
			delete(group, "hooks")
		}
		encoded, _ := json.Marshal([]any{e.event, group, plain(e.handler)})
		prints = append(prints, string(encoded))
	}
	slices.Sort(prints)
	return prints
}
