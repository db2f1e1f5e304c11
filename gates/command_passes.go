package gates

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/envgen/envgen/internal/command"
	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/system/proc"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
)

// tailBytes is how much of a failed command's output is kept.
const tailBytes = 4000

// searchedBytes is how much output is searched for the names of files. With more, a failure is the agent's.
const searchedBytes = 1 << 20

// commandPasses passes if the spec's command exits with 0.
func commandPasses(ctx context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	program := tree.config.Command()
	cmd, err := command.Prepare(program, tree.Dir, tree.environ)
	if err != nil {
		return notStarted(program, err)
	}
	tail := proc.NewTail(tailBytes)
	searched := proc.NewTail(searchedBytes + 1)
	cmd.Stdout = io.MultiWriter(tail, searched)
	cmd.Stderr = cmd.Stdout
	outcome := command.Run(ctx, cmd, program.Limit())
	if outcome.OK {
		return []Check{evidence.Pass(program.String(), outcome.Note)}, nil
	}
	failure := evidence.Fail(program.String(), withOutput(outcome.Note, tail.String()))
	output := searched.String()
	if outcome.TimedOut || len(output) > searchedBytes {
		return []Check{failure}, nil
	}
	cause, isForeign := tree.foreignCause(output, program.Dir)
	switch {
	case !isForeign:
		return []Check{failure}, nil
	case cause.Author == change.Unknown:
		return []Check{excuse(failure, describeCause(cause))}, nil
	}
	// The agent must not mend somebody else's file, and the command has not confirmed its work either.
	return []Check{failure}, fmt.Errorf("%w: the command names none of the agent's files, and %s",
		ErrCannotRun, describeCause(cause))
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
