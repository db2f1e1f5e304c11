// Package builtin holds the built-in gates, each as one definition in a file of its own.
package builtin

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// All lists the built-in gates.
var All = []*gate.Definition{
	&artifactsExist,
	&filesNonEmpty,
	&jsonParses,
	&diffMatchesClaims,
	&verdictConsistent,
	&commandPasses,
	&commandChecks,
	&testsPass,
	&testsIntact,
	&testsProveChange,
	&headMatchesClaims,
	&citationsExist,
	&noPlaceholders,
}

// Custom stands for the definition of any gate of a consumer's own.
var Custom = &gate.Definition{
	Revision: 1,
	Options:  []gate.Option{{Name: "field", Type: gate.Field, Distinguishes: true, Doc: "A field that the gate reads."}},
	Describe: func(gate.Config, func(string) string) string {
		return "The program that runs the phase supplies this gate."
	},
}

// Names lists the names of the built-in gates.
func Names() []string {
	names := make([]string, len(All))
	for i, definition := range All {
		names[i] = definition.Name
	}
	return names
}

// IsReserved reports whether no gate of a consumer's may have a name. Those of later revisions
// are free, since a consumer may have taken them first.
func IsReserved(name string) bool {
	definition := Find(name, nil)
	return definition != Custom && definition.Revision == 1
}

// Find returns the definition of a gate, or Custom if it is not built in or is among a consumer's own.
func Find(name string, own []string) *gate.Definition {
	for _, definition := range All {
		if definition.Name == name && (definition.Revision == 1 || !slices.Contains(own, name)) {
			return definition
		}
	}
	return Custom
}

// Configs returns the gates of a kind, each with its definition.
func Configs(kind *shape.Kind) []gate.Config {
	configs := make([]gate.Config, len(kind.Gates))
	for i, entry := range kind.Gates {
		configs[i] = gate.Config{Gate: entry, Definition: Find(entry.Name, kind.Contract.CustomGates), Kind: kind}
	}
	return configs
}

// Revision returns that of the oldest runtime that knows all the gates and options of a contract.
func Revision(contract *shape.Contract) int {
	revision := 1
	for _, kind := range contract.Kinds {
		for _, config := range Configs(kind) {
			revision = max(revision, config.Revision())
		}
	}
	return revision
}

// LongestRun is how long the commands of a kind's gates may take together in one turn.
func LongestRun(kind *shape.Kind) (total time.Duration) {
	for _, config := range Configs(kind) {
		total += config.LongestRun()
	}
	return total
}

// PromptLines says what the gates will check, for a prompt. Nothing is known of a consumer's own.
func PromptLines(configs []gate.Config) []string {
	var lines []string
	for _, config := range configs {
		if line := config.Describe(promptCode); config.Definition != Custom && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// promptCode keeps text from the spec on its line and inside its code span.
func promptCode(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		text = strconv.Quote(text)
	}
	ticks := "`"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}
