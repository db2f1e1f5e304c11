package specfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// text is YAML under way, which knows what each of its lines was written for.
type text struct {
	strings.Builder
	indent int
	// about is the *shape.Type or *shape.Field being written, and lines has it for each line so far.
	about any
	lines []any
}

func (t *text) line(s string) {
	if s != "" {
		t.WriteString(strings.Repeat("  ", t.indent) + s)
	}
	t.WriteByte('\n')
	t.lines = append(t.lines, t.about)
}

// block writes a key whose value is the mapping that body writes.
func (t *text) block(key string, body func()) {
	t.line(scalar(key) + ":")
	t.indent++
	body()
	t.indent--
}

// entry writes a key and a text, unless the text is empty.
func (t *text) entry(key, value string) {
	lines := strings.Split(value, "\n")
	switch {
	case value == "":
	case len(lines) > 1 && value == strings.TrimSpace(value) && !slices.ContainsFunc(lines, needsEscapes):
		t.line(scalar(key) + ": |-")
		t.indent++
		for _, line := range lines {
			t.line(line)
		}
		t.indent--
	default:
		t.line(scalar(key) + ": " + scalar(value))
	}
}

// value writes a key and a JSON value, unless that is nil.
func (t *text) value(key string, v *jsontree.Value) {
	if v != nil {
		t.line(key + ": " + flow(v))
	}
}

// notPlain matches what YAML, or an editor's idea of it, would not read as the same text without quotes,
// and a name with a space before its ?, which the loader would take for a slip.
var notPlain = regexp.MustCompile("^[-?:,\\[\\]{}#&*!|>'\"%@` ]|: | #|[: ]$| \\?$|^(?i:|~|<<|null|true|false|\\.\\.\\..*|[0-9]+)$")

func scalar(s string) string {
	switch {
	case needsEscapes(s):
		return quoted(s)
	case !notPlain.MatchString(s):
		return s
	case strings.ContainsAny(s, `"\`):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	return `"` + s + `"`
}

func needsEscapes(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

func quoted(s string) string {
	var b strings.Builder
	for _, r := range jsontree.NewString(s).String() {
		switch {
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&b, `\U%08x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

func flow(v *jsontree.Value) string {
	var parts []string
	switch v.Type {
	case jsontree.String:
		return quoted(v.Text)
	case jsontree.Array:
		for _, item := range v.Items {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case jsontree.Object:
		for _, m := range v.Members {
			parts = append(parts, quoted(m.Key)+": "+flow(m.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return v.String()
}
