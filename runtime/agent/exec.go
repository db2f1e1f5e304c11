package agent

import (
	"context"
	"strconv"
	"strings"
)

// exitTempFail is EX_TEMPFAIL of sysexits.h.
const exitTempFail = 75

type execDriver struct{ *state }

func (d execDriver) send(ctx context.Context, turn Turn) (Reply, error) {
	cmd, stderr := d.command(turn, d.Args, "ENVGEN_SESSION="+d.SessionID, "ENVGEN_TURN="+strconv.Itoa(turn.Number))
	output := &replyBuffer{limit: d.MaxBytes, events: d.events}
	// A plain command has no way to say what it used.
	reply := Reply{Usage: Usage{Unknown: true}}
	ended, err := run(ctx, cmd, stderr, turn.withSystem(), output)
	if err != nil {
		return reply, err
	}
	if ended.err != nil {
		return reply, withCauseOfStatus(&Error{Cause: Failed, Message: ended.stderr, Err: ended.err}, map[int]Cause{exitTempFail: Unavailable})
	}
	reply.Text = output.text.String()
	return reply, nil
}

// replyBuffer holds a reply up to a limit, and relays it as it arrives.
type replyBuffer struct {
	limit  int
	events *relay
	text   strings.Builder
}

func (b *replyBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > b.limit {
		return 0, tooLarge("its reply", b.limit)
	}
	b.events.chunk(string(p))
	return b.text.Write(p)
}
