package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
)

type codexDriver struct {
	*state
	spent      meter
	structured bool
	// told holds the ids of the turn's tool calls that have been relayed.
	told map[string]bool
}

func (d *codexDriver) send(ctx context.Context, turn Turn) (Reply, error) {
	// Options go before "resume", which takes few of its own.
	args := slices.Concat([]string{"exec"}, d.Args, d.sandbox(turn), []string{"--json"})
	d.told = map[string]bool{}
	if d.structured = turn.Schema != ""; d.structured {
		file, err := tempFile("envgen-schema-*.json", turn.Schema)
		if err != nil {
			return Reply{}, err
		}
		defer os.Remove(file)
		args = append(args, "--output-schema", file)
	}
	if d.SessionID != "" {
		args = append(args, "resume", d.SessionID)
	}
	// The setting developer_instructions would take the system prompt, but in place of the user's own.
	return d.stream(ctx, turn, args, turn.withSystem(), d.read)
}

type codexEvent struct {
	ThreadID string `json:"thread_id"`
	Message  string
	Error    struct{ Message string }
	Item     struct{ Type, Text string }
	// Usage is the session's total.
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

func (d *codexDriver) read(turn *outcome, eventType string, line []byte) error {
	known := []string{"thread.started", "item.started", "item.completed", "error", "turn.completed", "turn.failed"}
	if !slices.Contains(known, eventType) {
		return nil
	}
	var event codexEvent
	if err := decode(line, &event); err != nil {
		return err
	}
	switch eventType {
	case "thread.started":
		return d.claim(event.ThreadID)
	case "item.started":
		// Progress notes are forced into the schema too. One that work follows is not the answer.
		if d.structured {
			turn.Text = ""
		}
		d.relayTool(line)
	case "item.completed":
		if event.Item.Type != "agent_message" {
			d.relayTool(line)
			break
		}
		d.events.message(event.Item.Text)
		turn.Text = event.Item.Text
		if text := strings.TrimSpace(turn.Text); d.structured && strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
			turn.Text = fenced(text)
		}
	case "error":
		turn.notice = event.Message
	case "turn.completed":
		total := Usage{InputTokens: event.Usage.Input, CachedInputTokens: event.Usage.Cached, OutputTokens: event.Usage.Output}
		turn.end(d.spent.advance(total, Usage{}))
	case "turn.failed":
		turn.end(Usage{})
		turn.failure = classify(event.Error.Message)
	}
	return nil
}

// relayTool tells of a tool call at its first event. Some kinds have no event until they are done.
func (d *codexDriver) relayTool(line []byte) {
	var event struct {
		Item struct {
			ID, Type, Status, Command, Query, Server, Tool string
			Arguments                                      json.RawMessage
			Changes                                        []struct{ Path string }
		}
	}
	_ = json.Unmarshal(line, &event) // A field of a shape that we do not know only loses detail.
	item := event.Item
	name, input := item.Type, cmp.Or(item.Command, item.Query)
	switch item.Type {
	case "command_execution", "web_search":
	case "mcp_tool_call":
		name, input = item.Server+"."+item.Tool, describeInput(item.Arguments)
	case "file_change":
		var paths []string
		for _, change := range item.Changes {
			paths = append(paths, change.Path)
		}
		input = strings.Join(paths, ", ")
	default:
		return
	}
	if !d.told[item.ID] {
		d.told[item.ID] = item.ID != ""
		d.events.tool(EventToolCall, name, input)
	}
	if item.Status == "declined" {
		d.logDenial(name)
		d.events.tool(EventDenied, name, input)
	}
}
