package gatespec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// CommandPasses declares command_passes.
var CommandPasses = &Definition{
	Name: "command_passes", Revision: 1,
	Doc:     "A command exits 0 in the worktree.",
	Options: commandOptions,
	Describe: func(c Config, code func(string) string) string {
		if c.Gate.Timeout > 0 {
			return c.Command().describe(code) + " exits with 0 within " + c.Gate.Timeout.String() + "."
		}
		return c.Command().describe(code) + " exits with 0."
	},
	Advice:   "Run the command yourself, and fix what makes it fail. Do not weaken what it checks.",
	Commands: ownCommand,
}

// CommandChecks declares command_checks.
var CommandChecks = &Definition{
	Name: "command_checks", Revision: 2, NeedsChange: true,
	Doc: "A program in any language reads the envelope and the change, and prints its checks.",
	Options: append([]Option{{
		Name: "name", In: func(g *shape.Gate) any { return &g.Label }, Type: Text, Distinguishes: true,
		Doc: "The gate's name in results.",
	}}, commandOptions...),
	Describe: func(c Config, code func(string) string) string {
		return c.Command().describe(code) +
			" finds no fault in the envelope and the change. The files that it names are unchanged."
	},
	Advice:   "Fix what each check names. Leave the checking program as it was.",
	Commands: ownCommand,
}

var commandOptions = []Option{
	{
		Name: "argv", In: func(g *shape.Gate) any { return &g.Argv }, Type: Argv, Required: true, Distinguishes: true,
		Doc: "The command and its arguments. No shell reads them.",
	},
	{
		Name: "timeout", In: func(g *shape.Gate) any { return &g.Timeout }, Type: Duration,
		Doc: "How long it may take, such as 90s or 5m.",
	},
	{
		Name: "dir", In: func(g *shape.Gate) any { return &g.Dir }, Type: Folder, Revision: 2, Distinguishes: true,
		Doc: "The folder of the worktree to run in.",
	},
	{
		Name: "env", In: func(g *shape.Gate) any { return &g.Env }, Type: Variables, Revision: 2,
		Doc: "Variables to set.",
	},
}

func ownCommand(c Config) []Command { return []Command{c.Command()} }

// Command is a program that a gate runs. Package command runs it.
type Command struct {
	Argv []string
	// Dir is a folder of the worktree, with slashes. Empty means the top.
	Dir string
	Env map[string]string
	// Timeout is zero if the spec gives none.
	Timeout time.Duration
}

// Command returns the command of command_passes or command_checks.
func (c Config) Command() Command {
	return Command{Argv: c.Gate.Argv, Dir: c.Gate.Dir, Env: c.Gate.Env, Timeout: c.Gate.Timeout}
}

// SuiteCommand returns the command of a test suite, as the spec has it.
func SuiteCommand(suite shape.Suite) Command {
	return Command{Argv: suite.Argv, Dir: suite.Dir, Env: suite.Env, Timeout: suite.Timeout}
}

// Limit is how long one run may take.
func (c Command) Limit() time.Duration { return cmp.Or(c.Timeout, shape.DefaultCommandTimeout) }

// String quotes the arguments whose ends would otherwise be unclear.
func (c Command) String() string {
	words := slices.Clone(c.Argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// describe names the command and its folder, as the subject of a sentence.
func (c Command) describe(code func(string) string) string {
	if c.Dir == "" {
		return code(c.String())
	}
	return code(c.String()) + ", run in " + code(c.Dir) + ","
}
