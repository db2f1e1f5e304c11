package agent

import (
	"context"
	"errors"
	"os/exec"
	"strconv"
	"strings"
)

// exitTempFail is EX_TEMPFAIL of sysexits.h.
const exitTempFail = 75

type execDriver struct{ *state }

func (d execDriver) send(ctx context.Context, turn Turn) (Reply, error) {
	cmd, stderr := d.command(turn.Dir, d.Args, "ENVGEN_SESSION="+d.SessionID, "ENVGEN_TURN="+strconv.Itoa(turn.Number))
	reply := &replyBuffer{limit: d.MaxBytes}
	ended, err := run(ctx, cmd, stderr, turn.withSystem(), reply)
	if err != nil {
		return Reply{}, err
	}
	if ended.err != nil {
		failure := &Error{Cause: Failed, Message: ended.stderr, Err: ended.err}
		if status, ok := errors.AsType[*exec.ExitError](ended.err); ok && status.ExitCode() == exitTempFail {
			failure.Cause = Unavailable
		}
		return Reply{}, failure
	}
	return Reply{Text: reply.text.String()}, nil
}

// replyBuffer holds a reply up to a limit.
type replyBuffer struct {
	limit int
	text  strings.Builder
}

func (b *replyBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > b.limit {
		return 0, tooLarge("its reply", b.limit)
	}
	return b.text.Write(p)
}
