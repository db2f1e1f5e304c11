package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// lineWriter hands on whole lines. A line past the limit is an error rather than a gap, since it
// may be the final message, in whose place an earlier one would be taken.
type lineWriter struct {
	limit   int
	each    func(line []byte) error
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if len(w.pending)+len(bytes.TrimSuffix(part, []byte("\n"))) > w.limit {
			return 0, tooLarge("a line of its output", w.limit)
		}
		w.pending = append(w.pending, part...)
		if part[len(part)-1] == '\n' {
			if err := w.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

// flush hands on the pending line, unless it is a banner or a log line rather than an object.
func (w *lineWriter) flush() error {
	line := bytes.TrimSpace(bytes.TrimPrefix(w.pending, []byte("\uFEFF")))
	w.pending = w.pending[:0]
	if rest, ok := bytes.CutPrefix(line, []byte("{")); !ok || !bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`)) {
		return nil
	}
	return w.each(line)
}

func tooLarge(what string, limit int) *Error {
	return &Error{Cause: BadOutput, Message: fmt.Sprintf("%s is longer than the limit of %d bytes", what, limit)}
}

func decode(data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return &Error{Cause: BadOutput, Message: "in " + brief(string(data), 200), Err: err}
	}
	return nil
}

// outcome is what an agent's events say about a turn.
type outcome struct {
	Reply
	events *relay
	// ended is set by the event that closes a turn, and failure if that event is an error.
	ended   bool
	failure *Error
	// notice is the last error that the agent may yet have recovered from.
	notice string
	// limitEnds is when a usage limit that was hit ends.
	limitEnds time.Time
}

// end takes the closing event's usage. An agent that reports none has not said what it used.
func (o *outcome) end(usage Usage) {
	o.events.dropUsage()
	usage.Unknown = usage.Unknown || usage == Usage{}
	o.ended, o.Usage = true, o.Usage.Add(usage)
}

// eventReader updates the outcome from one event. It ignores types that it does not know.
type eventReader func(turn *outcome, eventType string, event []byte) error

// stream plays a turn with an agent that prints one JSON event a line. The turn succeeds only if a
// closing event came, that event is no error, and the agent exited with 0.
func (s *state) stream(ctx context.Context, sent Turn, args []string, prompt string, read eventReader) (Reply, error) {
	turn := outcome{events: s.events}
	lines := &lineWriter{limit: s.MaxBytes, each: func(line []byte) error {
		var event struct{ Type string }
		if err := decode(line, &event); err != nil {
			return err
		}
		return read(&turn, event.Type, line)
	}}
	cmd, stderr := s.command(sent, args)
	ended, err := run(ctx, cmd, stderr, prompt, lines)
	if err == nil {
		// The last line of an agent that crashed may be cut, and then the crash is the news.
		if cut := lines.flush(); ended.err == nil {
			err = cut
		}
	}
	turn.Usage.Unknown = turn.Usage.Unknown || !turn.ended
	if err != nil {
		return turn.Reply, err
	}
	failure := turn.failure
	switch {
	case failure != nil:
	case ended.err != nil:
		failure = classify(join(turn.notice, ended.stderr))
	case !turn.ended && turn.notice != "":
		failure = classify(turn.notice)
	case !turn.ended:
		failure = &Error{Cause: BadOutput, Message: join("it exited without finishing the turn", ended.stderr)}
	case s.SessionID == "":
		failure = &Error{Cause: BadOutput, Message: "it named no session, so a correction could not reach it"}
	default:
		return turn.Reply, nil
	}
	failure.Err = ended.err
	if failure.Cause == RateLimited && !turn.limitEnds.IsZero() {
		failure.RetryAt = turn.limitEnds
	}
	return turn.Reply, failure
}

// fenced makes structured output acceptable to contracts that want their envelope in a json fence.
func fenced(object string) string { return "```json\n" + object + "\n```" }

// describeInput gives the part of a tool's input that says what the call does, or else all of it.
func describeInput(input json.RawMessage) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil || len(fields) == 0 {
		return ""
	}
	for _, key := range []string{"command", "file_path", "notebook_path", "pattern", "url", "query", "path", "dir_path", "description"} {
		var text string
		if json.Unmarshal(fields[key], &text) == nil && text != "" {
			return text
		}
	}
	return string(input)
}
