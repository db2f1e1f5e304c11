package agent

import (
	"cmp"
	"encoding/json"
)

// claudeProgress relays what Claude Code says before a turn's result. None of it decides the turn,
// so an event of a shape that we do not know is skipped.
type claudeProgress struct {
	*state
	// soFar is the usage of the messages so far. Each block of a message comes as an event of its
	// own and repeats the message's usage, so counted holds what each message has added.
	soFar   Usage
	counted map[string]Usage
	// inputs holds each tool call's input by its id, since a refusal gives only the id.
	inputs  map[string]string
	refused map[string]bool
}

func newClaudeProgress(s *state) *claudeProgress {
	return &claudeProgress{state: s, counted: map[string]Usage{}, inputs: map[string]string{}, refused: map[string]bool{}}
}

func (p *claudeProgress) assistant(line []byte) {
	var event struct {
		Message struct {
			ID      string
			Usage   tokens
			Content []struct {
				Type, ID, Name, Text string
				Input                json.RawMessage
			}
		}
	}
	if json.Unmarshal(line, &event) != nil {
		return
	}
	p.count(event.Message.ID, event.Message.Usage.usage())
	for _, block := range event.Message.Content {
		switch block.Type {
		case "text":
			p.events.message(block.Text)
		case "tool_use":
			// Structured output is the reply, although it travels as a tool call.
			if block.Name != "StructuredOutput" {
				p.inputs[block.ID] = describeInput(block.Input)
				p.events.tool(EventToolCall, block.Name, p.inputs[block.ID])
			}
		}
	}
}

func (p *claudeProgress) count(messageID string, usage Usage) {
	before := p.counted[messageID]
	if usage == before {
		return
	}
	if messageID != "" {
		p.counted[messageID] = usage
	}
	p.soFar = p.soFar.Add(usage.minus(before))
	p.events.usage(p.soFar)
}

// claudeDenial is a refused call. It comes as an event when it happens, and again in the result.
type claudeDenial struct {
	ToolName  string          `json:"tool_name"`
	ToolUseID string          `json:"tool_use_id"`
	ToolInput json.RawMessage `json:"tool_input"`
}

func (p *claudeProgress) deny(denial claudeDenial) {
	if denial.ToolUseID != "" && p.refused[denial.ToolUseID] {
		return
	}
	p.refused[denial.ToolUseID] = true
	p.logDenial(denial.ToolName)
	p.events.tool(EventDenied, denial.ToolName, cmp.Or(describeInput(denial.ToolInput), p.inputs[denial.ToolUseID]))
}
