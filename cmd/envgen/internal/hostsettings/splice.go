package hostsettings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const spacing = " \t\r\n"

// encode returns JSON as a person would write it, with & and > as they are.
func encode(value any, margin, step string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, step)
	_ = encoder.Encode(value) // Only this package's own types get here.
	return strings.TrimSuffix(text.String(), "\n")
}

func replace(text []byte, start, end int, value any) []byte {
	return slices.Concat(text[:start], []byte(encode(value, "", "")), text[end:])
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

// insert returns text with item at the end of a list, or under key at the end of an object.
func insert(text []byte, container *hujson.Value, key string, item any) []byte {
	step := "  "
	if match := firstIndent.FindSubmatch(text); match != nil {
		step = string(match[1])
	}
	line := text[bytes.LastIndexByte(text[:container.StartOffset], '\n')+1:]
	margin := string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])

	addition := "\n" + margin + step
	if key != "" {
		addition += fmt.Sprintf("%q: ", key)
	}
	addition += encode(item, margin+step, step)

	// The comma goes right after the last item, and the addition after any comment that follows it.
	closing := container.EndOffset - 1
	last := container.StartOffset + 1
	comma := ""
	if items := itemsOf(container); len(items) > 0 {
		last = items[len(items)-1].EndOffset
		comma = ","
	}
	comments := bytes.TrimRight(text[last:closing], spacing)
	rest := text[last+len(comments):]
	if comma == "" {
		addition += "\n" + margin
		rest = text[closing:]
	}
	if bytes.Contains(text, []byte("\r\n")) {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	return slices.Concat(text[:last], []byte(comma), comments, []byte(addition), rest)
}

// cut returns text without one item of a list or an object. It undoes insert, and keeps the comments
// around the item.
func cut(text []byte, container, item *hujson.Value) []byte {
	items := itemsOf(container)
	at := slices.Index(items, item)
	first := item
	if members := membersOf(container); members != nil {
		first = &members[at].Name
	}
	before := text[:first.StartOffset]
	after := text[item.EndOffset:]
	switch {
	case at < len(items)-1:
		after = slices.Concat(item.AfterExtra, after[len(item.AfterExtra)+1:])
	case at > 0:
		comma := items[at-1].EndOffset + len(items[at-1].AfterExtra)
		before = slices.Concat(before[:comma], before[comma+1:])
	case len(bytes.Trim(first.BeforeExtra, spacing)) == 0:
		after = bytes.TrimLeft(after, spacing)
	}
	// A line comment has to keep a line break behind it.
	startsLine := bytes.HasPrefix(bytes.TrimPrefix(after, []byte("\r")), []byte("\n"))
	if startsLine || !bytes.Contains(first.BeforeExtra, []byte("//")) {
		before = bytes.TrimRight(before, spacing)
	}
	return slices.Concat(before, after)
}
