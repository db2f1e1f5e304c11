package phase

import (
	"errors"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// answer is what an agent left at the end of a turn.
type answer struct {
	Text string `json:"text"`
	// FileText is the content of the envelope file, and FileProblem says why there is none.
	FileText    string `json:"file_text,omitempty"`
	FileProblem string `json:"file_problem,omitempty"`
	// Violations are those that were found before any was reverted.
	Violations []gates.Violation `json:"violations,omitempty"`
	// Unprompted marks the reply of an earlier try, whose session may not be this one's.
	Unprompted bool `json:"unprompted,omitempty"`
}

func (a *answer) readFile(file *envelopeFile) {
	var err error
	if a.FileText, err = file.read(); err != nil {
		a.FileProblem = err.Error()
	}
}

func fenced(document string) string { return "```json\n" + document + "\n```" }

func (j *Judge[T]) read(a *answer) (*envelope.Reading[T], *envelope.Error) {
	kind, text := j.Checker.Kind, a.Text
	refusal := func(class error, code, message string) *envelope.Error {
		return &envelope.Error{Kind: kind.Name(), Class: class, Problems: []envelope.Problem{{Code: code, Message: message}}}
	}
	if j.file != nil {
		if text = a.FileText; a.FileProblem != "" {
			return nil, refusal(envelope.ErrNoJSON, "no_file", a.FileProblem)
		}
	}
	if (j.State.Settings.Structured || j.file != nil) && kind.Shape().Contract.LastJSONFence && strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = fenced(text)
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
	passages, rest := quoted(text, append(slices.Clip(j.State.Sent), j.Checker.Prompt()))
	if passages == "" {
		return false
	}
	holds := func(part string) bool {
		reading, err := kind.Read(part)
		return err == nil && jsontree.Equal(reading.Document(), document)
	}
	return holds(passages) && !holds(rest)
}
