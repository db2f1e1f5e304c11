package hostsettings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// MaxFileBytes bounds a settings file.
const MaxFileBytes = 4 << 20

// maxDepth bounds the nesting of a settings file, since the parsers recurse.
const maxDepth = 100

var byteOrderMark = []byte("\uFEFF")

var (
	errTooLarge = fmt.Errorf("it is larger than %d MiB", MaxFileBytes>>20)
	errTooDeep  = fmt.Errorf("it is nested more than %d deep", maxDepth)
)

var jsonText = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/`)

// parseJSON reads JSON that may have comments and trailing commas.
func parseJSON(text []byte) (hujson.Value, error) {
	if len(text) > MaxFileBytes {
		return hujson.Value{}, errTooLarge
	}
	depth := 0
	for _, c := range jsonText.ReplaceAll(text, nil) {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth > maxDepth {
			return hujson.Value{}, errTooDeep
		}
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return root, fmt.Errorf("it is not JSON in UTF-8: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return root, nil
}

// parse refuses what the agent would not read, or might read otherwise than we do.
func (h Host) parse(text []byte) (hujson.Value, error) {
	root, err := parseJSON(text)
	switch {
	case err != nil:
		return root, err
	case root.Value.Kind() != '{':
		return root, errors.New("it is not a JSON object")
	case !h.allowsComments && !root.IsStandard():
		return root, fmt.Errorf("it has a comment or a trailing comma, which %s does not read", h.Title)
	}
	for value := range root.All() {
		if items := itemsOf(value); len(items) > 0 && items[len(items)-1].AfterExtra != nil {
			return root, fmt.Errorf("it has a trailing comma, which %s does not read", h.Title)
		}
	}
	for _, key := range keysOf(&root) {
		if h.rootKeys != nil && !slices.Contains(h.rootKeys, key) {
			return root, fmt.Errorf("it has the key %q, with which %s does not read it", key, h.Title)
		}
	}
	return root, cmp.Or(refuseTwice(&root), refuseTwice(root.Find("/hooks")))
}

func refuseTwice(object *hujson.Value) error {
	seen := make(map[string]bool)
	for _, key := range keysOf(object) {
		if seen[key] {
			return fmt.Errorf("it has the key %q twice", key)
		}
		seen[key] = true
	}
	return nil
}

// membersOf returns the members of a value, which may be nil or no object.
func membersOf(value *hujson.Value) []hujson.ObjectMember {
	if value == nil {
		return nil
	}
	if object, ok := value.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func keysOf(value *hujson.Value) (keys []string) {
	for _, member := range membersOf(value) {
		keys = append(keys, member.Name.Value.(hujson.Literal).String())
	}
	return keys
}

// itemsOf returns the elements of a list, or the values of an object.
func itemsOf(value *hujson.Value) (items []*hujson.Value) {
	if value == nil {
		return nil
	}
	if list, ok := value.Value.(*hujson.Array); ok {
		for i := range list.Elements {
			items = append(items, &list.Elements[i])
		}
	}
	members := membersOf(value)
	for i := range members {
		items = append(items, &members[i].Value)
	}
	return items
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

// plain returns a value as maps, slices and scalars. Of a key that is there twice the last counts,
// as it does for the agents.
func plain(value *hujson.Value) (result any) {
	standard := value.Clone()
	standard.Standardize()
	_ = json.Unmarshal(standard.Pack(), &result) // What fails is a number out of range, which no switch is.
	return result
}

// values reads a settings file in the most forgiving way, to find what it switches.
func values(file string, text []byte) (any, error) {
	text = bytes.TrimPrefix(text, byteOrderMark)
	if !strings.HasSuffix(file, ".toml") {
		root, err := parseJSON(text)
		if err != nil {
			return nil, err
		}
		return plain(&root), nil
	}
	if len(text) > MaxFileBytes {
		return nil, errTooLarge
	}
	var table map[string]any
	err := toml.Unmarshal(text, &table)
	return table, err
}

// lookUp follows keys that are joined by dots.
func lookUp(value any, keys string) any {
	for key := range strings.SplitSeq(keys, ".") {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}
