package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
)

// runsTheHook matches a command that starts envgen's hook, however it names the program.
var runsTheHook = regexp.MustCompile(`envgen[^\s/\\]*\s+hook\b`)

// merge adds the hook to an agent's settings, for each event that has none of envgen's. It edits
// the text in place, so the order, the layout and the comments of the file stay as they are.
func merge(text []byte, host hook.Host, settings hook.Settings) ([]byte, error) {
	// Behind a byte order mark, Codex skips the hooks in silence and Gemini CLI does not start.
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	for _, event := range slices.Sorted(maps.Keys(settings.Hooks)) {
		root, err := parseSettings(text, host)
		if err != nil {
			return nil, err
		}
		groups := settings.Hooks[event]
		hooks, listed := root.Find("/hooks"), root.Find("/hooks/"+event)
		switch {
		case hooks == nil:
			text, err = insert(text, &root, "hooks", map[string]any{event: groups})
		case hooks.Value.Kind() != '{':
			err = errors.New(`"hooks" is not an object`)
		case listed == nil:
			text, err = insert(text, hooks, event, groups)
		case listed.Value.Kind() != '[':
			err = fmt.Errorf(`"hooks.%s" is not a list`, event)
		default:
			text, err = mergeGroup(text, listed, groups[0])
		}
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

// parseSettings refuses what the agent would not read, or might read otherwise than we do.
func parseSettings(text []byte, host hook.Host) (hujson.Value, error) {
	root, err := hujson.Parse(text)
	switch {
	case err != nil:
		return root, fmt.Errorf("it is not JSON in UTF-8: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	case root.Value.Kind() != '{':
		return root, errors.New("it is not a JSON object")
	case !host.AllowsComments && !root.IsStandard():
		return root, fmt.Errorf("it has a comment or a trailing comma, which %s does not read", host.Title)
	}
	for value := range root.All() {
		if items := itemsOf(value); len(items) > 0 && items[len(items)-1].AfterExtra != nil {
			return root, fmt.Errorf("it has a trailing comma, which %s does not read", host.Title)
		}
	}
	for _, value := range []*hujson.Value{&root, cmp.Or(root.Find("/hooks"), &root)} {
		object, isObject := value.Value.(*hujson.Object)
		if !isObject {
			continue
		}
		seen := make(map[string]bool)
		for _, member := range object.Members {
			key := member.Name.Value.(hujson.Literal).String()
			if seen[key] {
				return root, fmt.Errorf("it has the key %q twice", key)
			}
			seen[key] = true
		}
	}
	return root, nil
}

// itemsOf returns the elements of a list, or the values of an object.
func itemsOf(value *hujson.Value) (items []hujson.Value) {
	switch v := value.Value.(type) {
	case *hujson.Array:
		return v.Elements
	case *hujson.Object:
		for _, member := range v.Members {
			items = append(items, member.Value)
		}
	}
	return items
}

// mergeGroup adds the group to an event's list. If envgen's hook is there already, it only raises a
// timeout that the spec's gates have outgrown.
func mergeGroup(text []byte, listed *hujson.Value, group hook.Group) ([]byte, error) {
	ours := group.Handlers[0]
	for handler := range listed.All() {
		command, timeout := literalAt(handler, "/command").String(), literalAt(handler, "/timeout")
		switch {
		case command == ours.Command && timeout.Kind() == '0' && timeout.Int() < ours.Timeout:
			at := handler.Find("/timeout")
			return slices.Concat(text[:at.StartOffset], hujson.Int(ours.Timeout), text[at.EndOffset:]), nil
		case command == ours.Command, runsTheHook.MatchString(command):
			return text, nil
		}
	}
	return insert(text, listed, "", group)
}

// literalAt returns the string, number or boolean at a JSON pointer, or else null.
func literalAt(value *hujson.Value, pointer string) hujson.Literal {
	if found := value.Find(pointer); found != nil {
		if literal, ok := found.Value.(hujson.Literal); ok {
			return literal
		}
	}
	return hujson.Literal("null")
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

// insert returns text with item at the end of a list, or under key at the end of an object.
func insert(text []byte, container *hujson.Value, key string, item any) ([]byte, error) {
	step := "  "
	if match := firstIndent.FindSubmatch(text); match != nil {
		step = string(match[1])
	}
	line := text[bytes.LastIndexByte(text[:container.StartOffset], '\n')+1:]
	margin := string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])

	added := bytes.NewBufferString("\n" + margin + step)
	if key != "" {
		fmt.Fprintf(added, "%q: ", key)
	}
	encoder := json.NewEncoder(added)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin+step, step)
	if err := encoder.Encode(item); err != nil {
		return nil, err
	}
	addition := added.String() + margin
	if bytes.Contains(text, []byte("\r\n")) {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}

	// The comma goes right after the last item, and the addition after any comment that follows it.
	closing := container.EndOffset - 1
	last, comma := container.StartOffset+1, ""
	if items := itemsOf(container); len(items) > 0 {
		last, comma = items[len(items)-1].EndOffset, ","
	}
	return slices.Concat(text[:last], []byte(comma), bytes.TrimRight(text[last:closing], " \t\r\n"), []byte(addition), text[closing:]), nil
}
