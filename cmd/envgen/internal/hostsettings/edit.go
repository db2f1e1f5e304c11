package hostsettings

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Install returns the text of a settings file with the hook on each of its events. It brings the
// handlers of the hook that [Host.HookIn] finds up to date, and keeps all else: the file's other
// hooks, its order, its layout and its comments.
func (h Host) Install(text []byte, hook Hook, kind *shape.Kind) ([]byte, error) {
	// Behind a byte order mark, Codex skips the hooks in silence and Gemini CLI does not start.
	text = bytes.TrimPrefix(text, byteOrderMark)
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	earlier, _ := h.HookIn(text)
	settings := h.Settings(hook, kind)
	for _, event := range h.events(hook) {
		root, err := h.parse(text)
		if err != nil {
			return nil, err
		}
		entries := h.entries(&root)
		at := slices.IndexFunc(entries, func(e entry) bool {
			return e.event == event && slices.Equal(e.hook.Args, earlier.Args)
		})
		if at >= 0 {
			text = update(text, entries[at].handler, settings.Hooks[event][0].Handlers[0])
			continue
		}
		text, err = add(text, &root, event, settings.Hooks[event])
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

func add(text []byte, root *hujson.Value, event string, groups []Group) ([]byte, error) {
	hooks := root.Find("/hooks")
	listed := root.Find("/hooks/" + event)
	switch {
	case hooks == nil:
		return insert(text, root, "hooks", map[string]any{event: groups}), nil
	case hooks.Value.Kind() != '{':
		return nil, errors.New(`"hooks" is not an object`)
	case listed == nil:
		return insert(text, hooks, event, groups), nil
	case listed.Value.Kind() != '[':
		return nil, fmt.Errorf(`"hooks.%s" is not a list`, event)
	}
	return insert(text, listed, "", groups[0]), nil
}

// update gives a handler the wanted command, and raises a timeout that is too short.
func update(text []byte, handler *hujson.Value, want Handler) []byte {
	command := handler.Find("/command")
	timeout := handler.Find("/timeout")
	length := len(text)
	switch {
	case timeout == nil:
		text = insert(text, handler, "timeout", want.Timeout)
	case literalAt(handler, "/timeout").Int() < want.Timeout:
		text = replace(text, timeout.StartOffset, timeout.EndOffset, want.Timeout)
	}
	if literalAt(handler, "/command").String() == want.Command {
		return text
	}
	moved := 0
	if timeout != nil && timeout.StartOffset < command.StartOffset {
		moved = len(text) - length
	}
	return replace(text, command.StartOffset+moved, command.EndOffset+moved, want.Command)
}

// Remove returns the text of a settings file without envgen's handlers, and without the lists and
// objects that held nothing else.
func (h Host) Remove(text []byte) ([]byte, error) {
	if rest, hasMark := bytes.CutPrefix(text, byteOrderMark); hasMark {
		rest, err := h.Remove(rest)
		return slices.Concat(byteOrderMark, rest), err
	}
	for len(bytes.TrimSpace(text)) > 0 {
		root, err := h.parse(text)
		if err != nil {
			return nil, err
		}
		entries := h.entries(&root)
		if len(entries) == 0 {
			break
		}
		e := entries[0]
		hooks := root.Find("/hooks")
		switch handlers := e.group.Find("/hooks"); {
		case len(itemsOf(handlers)) > 1:
			text = cut(text, handlers, e.handler)
		case len(itemsOf(e.groups)) > 1:
			text = cut(text, e.groups, e.group)
		case len(itemsOf(hooks)) > 1:
			text = cut(text, hooks, e.groups)
		default:
			text = cut(text, &root, hooks)
		}
	}
	return text, nil
}
