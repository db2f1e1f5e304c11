package gates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/system/proc"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// tailBytes is how much of a failed command's output is kept.
const tailBytes = 4000

func commandPasses(ctx context.Context, in input) []Check {
	timeout := cmp.Or(in.Timeout, shape.DefaultCommandTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd, tail := exec.Command(in.Argv[0], in.Argv[1:]...), proc.NewTail(tailBytes)
	cmd.Dir, cmd.Stdout, cmd.Stderr = in.tree.Dir, tail, tail
	cmd.Env = gitrepo.CleanEnv(cmd.Environ())
	start := time.Now()
	err := proc.Run(limited, cmd)
	took := time.Since(start).Round(time.Millisecond)

	check := Check{Item: commandLine(in.Argv), OK: err == nil}
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		check.Note = fmt.Sprintf("exit 0 in %s", took)
		return []Check{check}
	case ctx.Err() != nil:
		check.Note = fmt.Sprintf("interrupted after %s", took)
	case errors.Is(err, context.DeadlineExceeded):
		check.Note = fmt.Sprintf("timed out after %s", timeout)
	case ran && exit.Exited():
		check.Note = fmt.Sprintf("exit %d in %s", exit.ExitCode(), took)
	case ran:
		check.Note = fmt.Sprintf("%s after %s", exit, took)
	default:
		check.Note = "could not run: " + err.Error()
	}
	if output := strings.TrimRightFunc(tail.String(), unicode.IsSpace); output != "" {
		check.Note += "\n" + output
	}
	return []Check{check}
}

// commandLine quotes the arguments whose ends would otherwise be unclear.
func commandLine(argv []string) string {
	words := slices.Clone(argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}
