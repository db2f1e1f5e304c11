package phase

import (
	"errors"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Answer is what an agent left at the end of a turn.
type Answer struct {
	agent.Reply
	// Structured says that the text was held to a schema, and so cannot have a fence around it.
	Structured bool
	// File, if set, is read in place of the text.
	File *File
}

// File is the content of an envelope file, or the reason that there is none.
type File struct {
	Text string
	Err  error
}

func (j *Judge[T]) read(answer Answer) (*envelope.Reading[T], *envelope.Error) {
	kind, text := j.Checker.Kind, answer.Text
	refusal := func(class error, code, message string) *envelope.Error {
		return &envelope.Error{Kind: kind.Name(), Class: class, Problems: []envelope.Problem{{Code: code, Message: message}}}
	}
	if file := answer.File; file != nil {
		if text = file.Text; file.Err != nil {
			return nil, refusal(envelope.ErrNoJSON, "no_file", file.Err.Error())
		}
	}
	if (answer.Structured || answer.File != nil) && kind.Shape().Contract.LastJSONFence && strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = "```json\n" + text + "\n```"
	}
	reading, err := kind.Read(text)
	if refused, ok := errors.AsType[*envelope.Error](err); ok && len(refused.Problems) > 0 {
		return nil, refused
	} else if err != nil {
		return nil, refusal(envelope.ErrShape, "unreadable", err.Error())
	}
	if j.isEcho(text, reading.Document()) {
		return nil, refusal(envelope.ErrNoJSON, "echo", "the reply repeats what you were sent, and the object in that is not an answer")
	}
	return reading, nil
}

// isEcho reports whether the document was read from a quotation of what the agent was sent, with no
// answer after it.
func (j *Judge[T]) isEcho(text string, document *envelope.Document) bool {
	kind := j.Checker.Kind
	passages, rest := quoted(text, append(slices.Clip(j.State.Sent), kind.Prompt()))
	if passages == "" {
		return false
	}
	holds := func(part string) bool {
		reading, err := kind.Read(part)
		return err == nil && jsontree.Equal(reading.Document(), document)
	}
	return holds(passages) && !holds(rest)
}
