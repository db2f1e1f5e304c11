package diff_test

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/envgen/envgen/spec"
)

// edit replaces one match of a pattern in a spec's text by one of its templates.
type edit struct {
	pattern   *regexp.Regexp
	templates []string
}

func editOf(pattern string, templates ...string) edit {
	return edit{regexp.MustCompile(`(?m)` + pattern), templates}
}

const nearbyNumber = "nearby number"

var edits = []edit{
	editOf(`\d+`, nearbyNumber),
	editOf(`\d+\.\.|\.\.\d+`, ".."),
	editOf(`[(\[]-?[\d.]*<?\.\.<?-?[\d.]*\)`, ""),
	editOf(`\b(string|int|number)\b`, "$1(1..)", "$1(..3)", "$1(2..40)", "$1[]", "map($1)"),
	editOf(`\[\]`, "", "[1..]", "[..1]", "[2..3]"),
	editOf(`\b(string|int|number|bool|any|timestamp)\b`, "string", "int", "number", "bool", "any", "timestamp", "$1 | null", "$1 | int", "enum(a, b)", "const(1)"),
	editOf(` \| null`, ""),
	editOf(`enum\(`, "enum(added, "),
	editOf(`(enum|const)\([^,()]+, `, "$1("),
	editOf(`^( +\w+): `, "$1?: ", "${1}_renamed: "),
	editOf(`\?("?:)`, "$1"),
	editOf(`^ +\S.*\n`, ""),
	editOf(`^( +)fields:\n`, "$0$1  added?: int\n", "$0$1  added: bool = true\n", "$0$1  added: string\n", "${1}unknown_fields: reject\n$0", "${1}unknown_fields: keep\n$0"),
	editOf(`^( +)union:\n`, "$0$1  added: {fields: {}}\n"),
	editOf(`^( +)type: .*\n`, "$0${1}unique: true\n", "$0${1}multiple_of: 2\n", "$0${1}pattern: ^[a-z]*$$\n"),
	editOf(`\b(true|false)\b`, "true", "false"),
	editOf(`\b(keep|reject|ignore)\b`, "keep", "reject", "ignore"),
	editOf(` (==|!=|<|<=|>|>=) `, " == ", " != ", " < ", " <= ", " > ", " >= "),
	editOf(` (and|or) `, " and ", " or "),
	editOf(`\b(some|every) `, "some ", "every "),
	editOf(` is (not )?(empty|present)`, " is empty", " is not empty", " is present", " is not present"),
	editOf(`^( +)(when|require|otherwise): `, "${1}when: ", "${1}require: ", "${1}otherwise: "),
	editOf(`^ +(when|otherwise): .*\n`, ""),
	editOf(`^( +)(?:when|require): (.*)\n`, "$0${1}otherwise: $2\n"),
	editOf(`(pattern: "?)\^`, "$1"),
	editOf(`(pattern: .*)[+*]`, "$1*", "$1+", "$1?", "$1{2}"),
	editOf(`tuple\(`, "tuple(int, ", "tuple(any, "),
	editOf(`(tuple\([^()]*?)(\??)\)`, "$1)", "$1?)", "$1$2, bool?)", "$1$2, ...int)"),
	editOf(`map\(`, "map(int, ", "map(string(1..), "),
	editOf(`^( +)fields:\n`, "${1}further: map(any)\n$0", "${1}further: map(int)\n$0", "${1}further: map(int, int)\n$0"),
	editOf(`match: \w+`, "match: one", "match: first"),
	editOf(` -- `, " -- Also: "),
	editOf(`^( +doc: ).*`, "${1}Another doc."),
}

// mutate makes from one to three edits, after each of which the spec still loads.
func mutate(t testing.TB, s *spec.Spec, seed uint64, edits []edit) *spec.Spec {
	t.Helper()
	dice := rand.New(rand.NewPCG(seed, 7))
	for left, tries := []int{1, 1, 1, 2, 3}[dice.IntN(5)], 0; left > 0 && tries < 300; tries++ {
		text, e := string(s.Source), edits[dice.IntN(len(edits))]
		// The header, up to the version, stays.
		header := strings.Index(text, "version") + len(`version": "100.0.1-rc.1`)
		matches := e.pattern.FindAllStringSubmatchIndex(text, -1)
		if len(matches) == 0 {
			continue
		}
		match, template := matches[dice.IntN(len(matches))], e.templates[dice.IntN(len(e.templates))]
		if template == nearbyNumber {
			n, _ := strconv.Atoi(text[match[0]:match[1]])
			template = strconv.Itoa(max(0, n+dice.IntN(5)-2))
		}
		edited := text[:match[0]] + string(e.pattern.ExpandString(nil, template, text, match)) + text[match[1]:]
		if next, err := spec.Parse(s.Path, []byte(edited)); err == nil && edited != text && match[0] >= header {
			s, left = next, left-1
		}
	}
	return s
}
