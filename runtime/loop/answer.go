package loop

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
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

	// unmasked is the text that holds the envelope, as it came. It is judged so, since a mask could
	// spoil an honest claim, and it is never saved.
	unmasked *string
}

func fenced(document string) string { return "```json\n" + document + "\n```" }

// read finds the envelope in an answer, or says why there is none.
func (j *judge[T]) read(a *answer) (*envelope.Reading[T], *envelope.Error) {
	kind := j.checker.Kind
	refusal := func(class error, code, message string) *envelope.Error {
		return &envelope.Error{Kind: kind.Name(), Class: class, Problems: []envelope.Problem{{Code: code, Message: message}}}
	}
	text := a.Text
	switch {
	case a.FileProblem != "":
		return nil, refusal(envelope.ErrNoJSON, "no_file", a.FileProblem)
	case a.unmasked != nil:
		text = *a.unmasked
	case j.file != nil:
		text = a.FileText
	}
	isBare := (j.record.Settings.Structured || j.file != nil) && strings.HasPrefix(strings.TrimSpace(text), "{")
	if isBare && kind.Shape().Contract.LastJSONFence {
		text = fenced(text)
	}
	reading, err := kind.Read(text)
	if refused, ok := errors.AsType[*envelope.Error](err); ok && len(refused.Problems) > 0 {
		return nil, refused
	} else if err != nil {
		return nil, refusal(envelope.ErrShape, "unreadable", err.Error())
	}
	sent := append(slices.Clip(j.record.Sent), j.firstPrompt, j.checker.Prompt())
	if isEcho(kind, text, reading.Document(), sent) {
		return nil, refusal(envelope.ErrNoJSON, "echo", "the reply repeats what you were sent, and the object in that is not an answer")
	}
	return reading, nil
}

// isEcho reports whether the document was read from a quotation of what the agent was sent, with no
// answer after it.
func isEcho[T any](kind *envelope.Kind[T], text string, document *envelope.Document, sent []string) bool {
	passages, rest := quoted(text, sent)
	if passages == "" {
		return false
	}
	holds := func(part string) bool {
		reading, err := kind.Read(part)
		return err == nil && jsontree.Equal(reading.Document(), document)
	}
	return holds(passages) && !holds(rest)
}

// onlyTalks reports whether a refused answer made no try at an envelope. The answer to a question may
// quote other JSON, so an object counts as a try only if it has two of the kind's keys, or its only one.
func (a *answer) onlyTalks(kind *shape.Kind, refusal *envelope.Error) bool {
	if errors.Is(refusal, envelope.ErrNoJSON) {
		return true
	}
	text := a.Text + a.FileText
	for _, object := range kind.Type.Resolve().Objects() {
		found := 0
		for _, field := range object.Fields {
			if regexp.MustCompile(`["']` + regexp.QuoteMeta(field.Key) + `["']\s*:`).MatchString(text) {
				found++
			}
		}
		if found >= min(2, len(object.Fields)) {
			return false
		}
	}
	return true
}
