package gates

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/system/proc"
	"github.com/envgen/envgen/runtime/envelope"
)

// tailBytes is how much of a failed command's output is kept.
const tailBytes = 4000

// commandPasses passes if the spec's command exits with 0.
func commandPasses(ctx context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	program := tree.config.Command()
	cmd, err := command.Prepare(program, tree.Dir, tree.environ)
	if err != nil {
		return notStarted(program, err)
	}
	output := proc.NewTail(tailBytes)
	cmd.Stdout = output
	cmd.Stderr = output
	outcome := command.Run(ctx, cmd, program.Limit())
	if !outcome.OK {
		return []Check{evidence.Fail(program.String(), withOutput(outcome.Note, output.String()))}, nil
	}
	return []Check{evidence.Pass(program.String(), outcome.Note)}, nil
}

// notStarted is the result of a command that could not be prepared.
func notStarted(program gatespec.Command, err error) ([]Check, error) {
	if errors.Is(err, ErrCannotRun) {
		return nil, err
	}
	return []Check{evidence.Fail(program.String(), "could not run: "+err.Error())}, nil
}

func withOutput(note, output string) string {
	return strings.TrimRightFunc(note+"\n"+output, unicode.IsSpace)
}
