package main

import (
	"context"
	"encoding/json"

	"github.com/envgen/envgen/runtime/envelope"
)

// chat is a conversation with a provider's model, which answers in the shape of a schema.
type chat interface {
	// dialect names the part of JSON Schema that the provider takes.
	dialect() string
	send(ctx context.Context, message, schemaName string, schema map[string]any) (answer, error)
}

type answer struct {
	text string
	// cutShort is set if the model stopped before it had finished.
	cutShort bool
}

// ask returns the model's envelope. A provider enforces only a part of a contract, so the answer is
// parsed, and one that is refused gets a correction.
func ask[T any](ctx context.Context, model chat, kind *envelope.Kind[T], message string) (*T, error) {
	schema, err := kind.SchemaFor(model.dialect())
	if err != nil {
		return nil, err
	}
	ordered, err := inOrder(schema)
	if err != nil {
		return nil, err
	}
	kind = kind.WithCorrection(wording("Answer again."))
	for corrections := 0; ; corrections++ {
		answer, err := model.send(ctx, message, kind.Name(), ordered)
		if err != nil {
			return nil, err
		}
		var options []envelope.Option
		if answer.cutShort {
			options = append(options, envelope.CutShort())
		}
		value, err := kind.Parse(answer.text, options...)
		if err == nil || corrections == kind.Shape().Retries.Envelope {
			return value, err
		}
		message = kind.Correction(err)
	}
}

// inOrder returns a schema as the map that the SDKs take. Its values stay raw JSON, because a map of
// maps would be written with the fields sorted by name.
func inOrder(schema json.RawMessage) (map[string]any, error) {
	var keywords map[string]json.RawMessage
	if err := json.Unmarshal(schema, &keywords); err != nil {
		return nil, err
	}
	ordered := make(map[string]any, len(keywords))
	for keyword, value := range keywords {
		ordered[keyword] = value
	}
	return ordered, nil
}

// wording replaces the usual end of a correction, which asks for a code fence.
func wording(next string) func(*envelope.Error, string) string {
	return func(refusal *envelope.Error, shape string) string {
		return refusal.Error() + "\n\n" + shape + "\n" + next
	}
}
