package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
)

// geminiMaxPrompt is where Gemini CLI cuts its standard input, which would lose the instructions
// at a prompt's end.
const geminiMaxPrompt = 8 << 20

// causesByGeminiStatus holds the exit statuses by which Gemini CLI names a cause. After an API's
// error it exits with the HTTP status, of which Unix keeps the lowest byte.
var causesByGeminiStatus = func() map[int]Cause {
	causes := map[int]Cause{41: Unauthorized, 53: CutShort}
	for _, status := range []int{401, 402, 403, 408, 429, 500, 502, 503, 504} {
		causes[status], causes[status%256] = causeOfHTTPStatus(status), causeOfHTTPStatus(status)
	}
	return causes
}()

type geminiDriver struct {
	*state
	// message is what the model has said since the last tool call. The stream marks no final message.
	message replyBuffer
	calls   map[string]Event
}

func (d *geminiDriver) send(ctx context.Context, turn Turn) (Reply, error) {
	prompt := turn.withSystem()
	if len(prompt) > geminiMaxPrompt {
		return Reply{}, &Error{Cause: NotStarted, Message: "the prompt is longer than the 8 MiB that it reads"}
	}
	mode := "auto_edit"
	if turn.control().ReadOnly {
		mode = "plan"
	}
	args := d.arguments([]string{"--approval-mode", mode}, "--approval-mode", "--yolo", "-y")
	if !d.hasFlag("--skip-trust", "--no-skip-trust") {
		args = append(args, "--skip-trust") // Without it, Gemini CLI refuses to start in a fresh clone.
	}
	if paths, known := d.userPolicies(turn); known {
		file, err := tempFile("envgen-policy-*.toml", geminiPolicy)
		if err != nil {
			return Reply{}, err
		}
		defer os.Remove(file)
		for _, path := range append(paths, file) {
			args = append(args, "--policy", path)
		}
	}
	args = append(args, "--output-format", "stream-json")
	if d.SessionID != "" {
		args = append(args, "--resume", d.SessionID)
	}
	d.message, d.calls = replyBuffer{limit: d.MaxBytes, events: d.events}, map[string]Event{}
	reply, err := d.stream(ctx, turn, args, prompt, d.read)
	if err != nil {
		return reply, withCauseOfStatus(err, causesByGeminiStatus)
	}
	reply.Text = d.withoutDiscardedText(turn, d.message.text.String())
	return reply, nil
}

type geminiEvent struct {
	SessionID                                string `json:"session_id"`
	Role, Content, Severity, Message, Status string
	ToolName                                 string `json:"tool_name"`
	ToolID                                   string `json:"tool_id"`
	Parameters                               json.RawMessage
	Error                                    struct{ Type, Message string }
	// Stats count this process alone, so they are the turn's.
	Stats struct {
		Total  int64 `json:"total_tokens"`
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
		Cached int64
	}
}

func (d *geminiDriver) read(turn *outcome, eventType string, line []byte) error {
	if !slices.Contains([]string{"init", "message", "tool_use", "tool_result", "error", "result"}, eventType) {
		return nil
	}
	var event geminiEvent
	if err := decode(line, &event); err != nil {
		return err
	}
	switch eventType {
	case "init":
		return d.claim(event.SessionID)
	case "message":
		if event.Role == "assistant" {
			_, err := d.message.Write([]byte(event.Content))
			return err
		}
	case "tool_use":
		d.message.text.Reset()
		call := Event{Tool: event.ToolName, Text: describeInput(event.Parameters)}
		d.calls[event.ToolID] = call
		d.events.tool(EventToolCall, call.Tool, call.Text)
	case "tool_result":
		// With nobody to ask, Gemini CLI does not register the tools that would need approval.
		if call := d.calls[event.ToolID]; event.Error.Type == "policy_violation" || event.Error.Type == "tool_not_registered" {
			d.logDenial(call.Tool)
			d.events.tool(EventDenied, call.Tool, call.Text)
		}
		delete(d.calls, event.ToolID)
	case "error":
		d.readError(turn, event)
	case "result":
		stats := event.Stats
		// The total has the model's thinking too, which is paid for as output.
		turn.end(Usage{InputTokens: stats.Input, CachedInputTokens: stats.Cached, OutputTokens: max(stats.Output, stats.Total-stats.Input)})
		if event.Status != "success" && turn.failure == nil {
			turn.failure = classify(cmp.Or(event.Error.Message, turn.notice, event.Status))
		}
	}
	return nil
}

// readError takes the notices after which Gemini CLI stops the model and still reports success.
func (d *geminiDriver) readError(turn *outcome, event geminiEvent) {
	turn.notice = event.Message
	switch text := strings.ToLower(event.Message); {
	case strings.HasPrefix(text, "agent execution blocked"):
		d.message.text.Reset() // A hook refused the message, and the model answers again.
	case strings.Contains(text, "loop detected"), strings.Contains(text, "session turns"), strings.Contains(text, "context window"):
		turn.failure = &Error{Cause: CutShort, Message: brief(event.Message, stderrTail)}
	case event.Severity == "error":
		turn.failure = classify(event.Message)
	}
}
