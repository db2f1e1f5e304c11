package main

import (
	"context"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
)

type openAIChat struct {
	client openai.Client
	model  string
	// previous is the last response, which holds the conversation so far.
	previous string
}

func (*openAIChat) dialect() string { return "openai" }

func (c *openAIChat) send(ctx context.Context, message, schemaName string, schema map[string]any) (answer, error) {
	format := responses.ResponseFormatTextJSONSchemaConfigParam{Name: schemaName, Schema: schema, Strict: openai.Bool(true)}
	request := responses.ResponseNewParams{
		Model: c.model,
		Input: responses.ResponseNewParamsInputUnion{OfString: openai.String(message)},
		Text:  responses.ResponseTextConfigParam{Format: responses.ResponseFormatTextConfigUnionParam{OfJSONSchema: &format}},
	}
	if c.previous != "" {
		request.PreviousResponseID = openai.String(c.previous)
	}
	response, err := c.client.Responses.New(ctx, request)
	if err != nil {
		return answer{}, err
	}
	c.previous = response.ID
	return answer{text: response.OutputText(), cutShort: response.Status != responses.ResponseStatusCompleted}, nil
}
