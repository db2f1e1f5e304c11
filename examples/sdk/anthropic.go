package main

import (
	"context"
	"strings"

	"github.com/anthropics/anthropic-sdk-go"
)

type anthropicChat struct {
	client   anthropic.Client
	model    string
	messages []anthropic.MessageParam
}

func (*anthropicChat) dialect() string { return "anthropic" }

func (c *anthropicChat) send(ctx context.Context, message, _ string, schema map[string]any) (answer, error) {
	c.messages = append(c.messages, anthropic.NewUserMessage(anthropic.NewTextBlock(message)))
	response, err := c.client.Messages.New(ctx, anthropic.MessageNewParams{
		Model:        c.model,
		MaxTokens:    2048,
		Messages:     c.messages,
		OutputConfig: anthropic.OutputConfigParam{Format: anthropic.JSONOutputFormatParam{Schema: schema}},
	})
	if err != nil {
		return answer{}, err
	}
	c.messages = append(c.messages, response.ToParam())
	var text strings.Builder
	for _, block := range response.Content {
		text.WriteString(block.Text)
	}
	return answer{text: text.String(), cutShort: response.StopReason != anthropic.StopReasonEndTurn}, nil
}
