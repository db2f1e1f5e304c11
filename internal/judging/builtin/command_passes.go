package builtin

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/system/proc"
)

var commandPasses = gate.Definition{
	Name: "command_passes", Revision: 1,
	Doc:     "A command exits 0 in the worktree.",
	Options: gate.CommandOptions,
	Describe: func(c gate.Config, code func(string) string) string {
		if c.Gate.Timeout > 0 {
			return c.Command().Describe(code) + " exits with 0 within " + c.Gate.Timeout.String() + "."
		}
		return c.Command().Describe(code) + " exits with 0."
	},
	Advice:   "Run the command yourself, and fix what makes it fail. Do not weaken what it checks.",
	Commands: ownCommand,
	Run: func(ctx context.Context, in *gate.Input) ([]gate.Check, error) {
		command := in.Command()
		cmd, err := command.Prepare(in.Dir, in.Environ)
		if err != nil {
			return notStarted(command, err)
		}
		tail := proc.NewTail(tailBytes)
		cmd.Stdout, cmd.Stderr = tail, tail
		ok, note := command.Run(ctx, cmd)
		if !ok {
			note = withOutput(note, tail.String())
		}
		return []gate.Check{{Item: command.String(), OK: ok, Note: note}}, nil
	},
}

// tailBytes is how much of a failed command's output is kept.
const tailBytes = 4000

func ownCommand(c gate.Config) []gate.Command { return []gate.Command{c.Command()} }

// notStarted is the outcome of a command that could not be prepared.
func notStarted(command gate.Command, err error) ([]gate.Check, error) {
	if errors.Is(err, gate.ErrCannotRun) {
		return nil, err
	}
	return []gate.Check{gate.Fail(command.String(), "could not run: "+err.Error())}, nil
}

func withOutput(note, output string) string {
	return strings.TrimRightFunc(note+"\n"+output, unicode.IsSpace)
}
