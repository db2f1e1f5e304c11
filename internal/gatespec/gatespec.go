// Package gatespec declares the built-in gates: what a spec may say of each, and how it is described.
// That is all that the loader, the editor schema, the docs, diff and the prompt know of a gate. The
// code that runs a gate is in package gates, so loading a spec links no process, git or test runner.
package gatespec

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// All lists the built-in gates.
var All = []*Definition{
	ArtifactsExist,
	FilesNonEmpty,
	JSONParses,
	DiffMatchesClaims,
	VerdictConsistent,
	CommandPasses,
	CommandChecks,
	TestsPass,
	TestsIntact,
	TestsProveChange,
	HeadMatchesClaims,
	CitationsExist,
	NoPlaceholders,
	NoShortcuts,
}

// Custom stands for the definition of any gate of a user's own.
var Custom = &Definition{
	Revision: 1,
	Options: []Option{
		{Name: "field", In: inField, Type: Field, Distinguishes: true, Doc: "A field that the gate reads."},
	},
	Describe: func(Config, func(string) string) string {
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

// Find returns the definition of a gate, or Custom if it is not built in. A user's own gate takes the
// place of a built-in one of its name, so a gate that envgen gains never changes what a spec means.
func Find(name string, own []string) *Definition {
	for _, definition := range All {
		if definition.Name == name && !slices.Contains(own, name) {
			return definition
		}
	}
	return Custom
}

// Configs returns the gates of a kind, each with its definition.
func Configs(kind *shape.Kind) []Config {
	configs := make([]Config, len(kind.Gates))
	for i, entry := range kind.Gates {
		configs[i] = Config{Gate: entry, Definition: Find(entry.Name, kind.Contract.CustomGates), Kind: kind}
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
		for _, command := range config.Commands() {
			total += command.Limit()
		}
	}
	return total
}

// PromptLines says what the gates will check, for a prompt. Nothing is known of a user's own.
func PromptLines(configs []Config) []string {
	var lines []string
	for _, config := range configs {
		line := config.Describe(PromptCode)
		if config.Definition != Custom && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// PromptCode keeps a text on its line of a prompt, and inside its code span.
func PromptCode(text string) string {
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
