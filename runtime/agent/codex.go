package agent

import (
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
}

func (d *codexDriver) send(ctx context.Context, turn Turn) (Reply, error) {
	// Options go before "resume", which takes few of its own.
	sandbox := "workspace-write"
	if turn.control().ReadOnly {
		sandbox = "read-only"
	}
	args := slices.Concat([]string{"exec"}, d.arguments([]string{"--sandbox", sandbox},
		"--sandbox", "-s", "sandbox_mode", "--full-auto", "--yolo", "--dangerously-bypass-approvals-and-sandbox"), []string{"--json"})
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
	case "item.completed":
		if event.Item.Type != "agent_message" {
			break
		}
		turn.Text = event.Item.Text
		if text := strings.TrimSpace(turn.Text); d.structured && strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
			turn.Text = fenced(text)
		}
	case "error":
		turn.notice = event.Message
	case "turn.completed":
		total := Usage{InputTokens: event.Usage.Input, CachedInputTokens: event.Usage.Cached, OutputTokens: event.Usage.Output}
		turn.ended, turn.Usage = true, turn.Usage.Add(d.spent.advance(total, Usage{}))
	case "turn.failed":
		turn.ended, turn.failure = true, classify(event.Error.Message)
	}
	return nil
}
