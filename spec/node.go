package spec

import (
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/spec/internal/suggest"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// reader reads single values, for every stage. Its methods take a nil node for an absent key, and
// report a node of the wrong sort.
type reader struct{ reporter }

func newReader() *reader { return &reader{reporter{reported: map[mistake]bool{}}} }

type (
	node  = yamltree.Node
	entry = yamltree.Entry
)

// mapping is a mapping whose keys are fixed.
type mapping struct {
	entries map[string]entry
	// flawed is set if something in it could not be read, so that what it lacks is no news.
	flawed bool
}

func (m mapping) get(key string) *node { return m.entries[key].Value }

// first returns the key node of the first of the keys that the mapping has, or nil.
func (m mapping) first(keys ...string) *node {
	for _, key := range keys {
		if e, ok := m.entries[key]; ok {
			return e.Key
		}
	}
	return nil
}

// synonyms maps the words of other schema languages to ours.
var synonyms = map[string]string{
	"description": "doc", "licence": "license", "properties": "fields", "regex": "pattern",
	"uniqueItems": "unique", "multipleOf": "multiple_of", "if": "when", "then": "require",
	"else": "otherwise", "message": "hint", "discriminator": "tag", "oneOf": "union",
	"additionalProperties": "further", "catchall": "further", "name": "contract", "definitions": "types",
	"$defs": "types", "inherits": "extends", "command": "argv", "cmd": "argv", "args": "argv",
}

// foreignKeys holds the hints for keys whose job is done in the type.
var foreignKeys = map[string]string{
	"required": "a field is required unless its name ends in ? or it has a default",
	"items":    "write a list as type: Item[], with Item under types",
	"format":   "use the type timestamp, email or duration, or a pattern",
	"const":    `write type: const("text")`,
}

const rangeHint = "write bounds in the type, as in int(1..5), string(..72) or string[1..]"

// mapping reads the keys of what, which is "a kind" or the like. A misspelled key is reported and
// then taken for the one that was meant.
func (r *reader) mapping(n *node, what string, known ...string) mapping {
	entries, ok := r.entries(n, what)
	m := mapping{entries: make(map[string]entry, len(entries)), flawed: !ok}
	for _, e := range entries {
		key := e.Key.Text
		if slices.Contains(known, key) {
			m.entries[key] = e
			continue
		}
		d := r.report(at(e.Key), "unknown_key", "%s has no key %s", what, quote(key))
		meant := synonyms[key]
		if !slices.Contains(known, meant) && !r.flooded() {
			meant = suggest.Closest(key, known)
		}
		if slices.Contains(known, meant) {
			d.hint("did you mean %s?", meant)
			if m.get(meant) == nil {
				m.entries[meant] = e
			}
			continue
		}
		m.flawed = true
		describesType := slices.Contains(known, "type")
		d.Hint = listing("its keys", known)
		switch {
		case isCutByComma(e):
			d.Hint = commaHint
		case describesType && foreignKeys[key] != "":
			d.Hint = foreignKeys[key]
		case describesType && (strings.HasPrefix(key, "min") || strings.HasPrefix(key, "max")):
			d.Hint = rangeHint
		case slices.Contains(known, "fields") && !slices.Contains(known, "default"):
			d.Hint = "a field goes under fields; " + d.Hint
		}
	}
	return m
}

const commaHint = "inside {}, YAML ends a value at a comma and needs a space after a colon; put quotes around a value that has a comma"

func isCutByComma(e entry) bool { return e.Key.InFlow && e.Value.IsNull() && e.Value.Text == "" }

// entries reads a mapping whose keys are the author's. Null is an empty one.
func (r *reader) entries(n *node, what string) (entries []entry, ok bool) {
	if n == nil || n.IsNull() {
		return nil, true
	}
	if n.Kind != yamltree.Map {
		d := r.mismatch(n, what, "a mapping")
		if n.Kind == yamltree.List {
			d.hint("write name: value on each line, without a dash")
		} else if strings.Contains(n.Text, ":") {
			d.hint("a colon needs a space after it")
		}
	}
	return n.Entries, n.Kind == yamltree.Map
}

func (r *reader) mismatch(n *node, what, want string) *Diagnostic {
	got := quote(n.Text)
	switch {
	case n.Kind == yamltree.Broken:
		return new(Diagnostic)
	case n.Kind == yamltree.Map:
		got = "a mapping"
	case n.Kind == yamltree.List:
		got = "a list"
	case n.IsNull():
		got = "empty"
	}
	return r.report(at(n), "bad_value", "%s must be %s, but is %s", what, want, got)
}

func (r *reader) items(n *node) []*node {
	if n == nil {
		return nil
	}
	if n.Kind != yamltree.List {
		if d := r.mismatch(n, n.Name(), "a list"); n.IsNull() {
			d.hint("write [] for none")
		} else if n.Kind == yamltree.Scalar && len(n.Text) < 80 {
			d.hint("write [%s]", strings.Join(strings.Fields(strings.ReplaceAll(n.Text, ",", " ")), ", "))
		}
	}
	return n.Items
}

// text reads a scalar as it was typed. It is not ok if it is absent or has been reported.
func (r *reader) text(n *node) (text string, ok bool) {
	if n == nil {
		return "", false
	}
	if n.Kind != yamltree.Scalar || n.IsNull() && (n.Text == "" || n.Style == yamltree.Literal) {
		d := r.mismatch(n, n.Name(), "text")
		if n.Kind != yamltree.Scalar {
			d.hint(`put quotes around text that starts with [ or {, or that has ": " in it`)
		}
		return "", false
	}
	return n.Text, true
}

// prose reads a doc or the like, which may be empty.
func (r *reader) prose(n *node) string {
	if n == nil || n.IsNull() {
		return ""
	}
	r.checkCutShort(n)
	text, _ := r.text(n)
	return strings.TrimSpace(text)
}

// checkCutShort finds "see #12", of which YAML keeps only "see".
func (r *reader) checkCutShort(n *node) bool {
	cut := len(n.Comment) > 1 && n.Comment[1] != ' ' && n.Comment[1] != '\t' && n.Comment[1] != '#'
	if cut {
		r.report(inside(n, len(n.Text)), "yaml_trap", "YAML takes %s for a comment, which cuts the text short",
			quote(n.Comment)).
			hint("put quotes around the whole value, or a space after the # of a real comment")
	}
	return cut
}

func (r *reader) boolean(n *node) bool {
	if n == nil {
		return false
	}
	if !strings.EqualFold(n.Text, "true") && !strings.EqualFold(n.Text, "false") {
		r.mismatch(n, n.Name(), "true or false")
	}
	return strings.EqualFold(n.Text, "true")
}

func (r *reader) count(n *node, fallback int) int {
	if n == nil {
		return fallback
	}
	count, err := strconv.ParseUint(n.Text, 10, 31)
	if err != nil {
		r.mismatch(n, n.Name(), "a whole number from 0 up")
	}
	return int(count)
}

// oneOf reads one of the choices, or returns "".
func (r *reader) oneOf(n *node, what string, choices ...string) string {
	text, ok := r.text(n)
	if ok && !slices.Contains(choices, text) {
		r.report(at(n), "bad_value", "there is no %s %s", what, quote(text)).Hint = r.choose(text, "the choices", choices)
		return ""
	}
	return text
}

func (r *reader) goName(n *node, fallback string) string {
	name, ok := r.text(n)
	if !ok {
		return fallback
	}
	if !goname.Valid(name) {
		r.report(at(n), "bad_name", "%s is not an exported Go name", quote(name)).
			hint("did you mean %s?", goname.Exported(name))
		return goname.Exported(name)
	}
	return name
}

// lookUp returns the value of a mapping's key without checking anything.
func lookUp(n *node, key string) *node {
	if i := slices.IndexFunc(n.Entries, func(e entry) bool { return e.Key.Text == key }); i >= 0 {
		return n.Entries[i].Value
	}
	return nil
}
