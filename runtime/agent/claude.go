package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

type claudeDriver struct {
	*state
	spent meter
	// system is the system prompt that the session began with, which a resumed one may keep.
	system   string
	progress *claudeProgress
}

func (d *claudeDriver) send(ctx context.Context, turn Turn) (Reply, error) {
	mode := "acceptEdits"
	if turn.control().ReadOnly {
		mode = "plan"
	}
	args := d.arguments([]string{"--permission-mode", mode}, "--permission-mode", "--dangerously-skip-permissions")
	if len(args) > len(d.Args) && mode == "plan" && !d.hasFlag("--settings") {
		// By default, plan mode lets a second model approve commands, and those may write.
		file, err := tempFile("envgen-settings-*.json", `{"useAutoModeDuringPlan": false}`)
		if err != nil {
			return Reply{}, err
		}
		defer os.Remove(file)
		args = append(args, "--settings", file)
	}
	args = append(args, "--print", "--output-format", "stream-json", "--verbose")
	if d.SessionID != "" {
		args = append(args, "--resume", d.SessionID)
	} else if !d.hasFlag("--append-system-prompt", "--append-system-prompt-file") {
		d.system = turn.System
	}
	if d.system != "" {
		file, err := tempFile("envgen-system-*.md", d.system)
		if err != nil {
			return Reply{}, err
		}
		defer os.Remove(file)
		args = append(args, "--append-system-prompt-file", file)
	}
	if turn.System == d.system {
		turn.System = ""
	}
	if turn.Schema != "" {
		schema, err := toolSchema(turn.Schema)
		if err != nil {
			return Reply{}, &Error{Cause: NotStarted, Err: fmt.Errorf("the output schema: %w", err)}
		}
		args = append(args, "--json-schema", schema)
	}
	d.progress = newClaudeProgress(d.state)
	reply, err := d.stream(ctx, turn, args, turn.withSystem(), d.read)
	if d.progress.soFar != (Usage{}) { // No result has counted these messages.
		reply.Usage = reply.Usage.Add(d.spent.unfinished(d.progress.soFar))
	}
	return reply, err
}

func (d *claudeDriver) read(turn *outcome, eventType string, line []byte) error {
	switch eventType {
	case "system":
		var event struct {
			claudeDenial
			Subtype   string
			SessionID string `json:"session_id"`
		}
		if err := decode(line, &event); err != nil {
			return err
		}
		switch event.Subtype {
		case "init":
			return d.claim(event.SessionID)
		case "permission_denied":
			d.progress.deny(event.claudeDenial)
		}
	case "assistant":
		d.progress.assistant(line)
	case "rate_limit_event":
		var event struct {
			Info struct {
				Status   string
				ResetsAt float64
			} `json:"rate_limit_info"`
		}
		// This event only adds detail to an error, so a shape that we do not know costs nothing.
		if json.Unmarshal(line, &event) == nil && event.Info.Status == "rejected" && event.Info.ResetsAt > 0 {
			turn.limitEnds = time.Unix(int64(event.Info.ResetsAt), 0)
		}
	case "result":
		var result claudeResult
		if err := decode(line, &result); err != nil {
			return err
		}
		turn.failure, turn.Text = result.failure(), result.Result
		if bytes.HasPrefix(result.StructuredOutput, []byte("{")) {
			turn.Text = fenced(string(result.StructuredOutput))
		}
		turn.end(d.spent.advance(result.total(), cmp.Or(result.Usage.usage(), d.progress.soFar)))
		d.progress.soFar = Usage{}
		for _, denial := range result.PermissionDenials {
			d.progress.deny(denial)
		}
		if turn.failure == nil {
			return d.claim(result.SessionID)
		}
	}
	return nil
}

type claudeResult struct {
	Subtype          string
	IsError          bool   `json:"is_error"`
	SessionID        string `json:"session_id"`
	Result           string
	StructuredOutput json.RawMessage `json:"structured_output"`
	Errors           []string
	StopReason       string  `json:"stop_reason"`
	TerminalReason   string  `json:"terminal_reason"`
	APIErrorStatus   int     `json:"api_error_status"`
	TotalCostUSD     float64 `json:"total_cost_usd"`
	// Usage is this turn's, without subagents. ModelUsage is the session's, with them.
	Usage      tokens
	ModelUsage map[string]struct {
		InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int64
	}
	PermissionDenials []claudeDenial `json:"permission_denials"`
}

func (r *claudeResult) total() Usage {
	total := Usage{CostUSD: r.TotalCostUSD}
	for _, model := range r.ModelUsage {
		total = total.Add(tokens{model.InputTokens, model.CacheReadInputTokens, model.CacheCreationInputTokens, model.OutputTokens}.usage())
	}
	return total
}

func (r *claudeResult) failure() *Error {
	details := strings.Join(r.Errors, "; ")
	switch {
	case strings.HasPrefix(r.Subtype, "error_max_"):
		return &Error{Cause: CutShort, Message: brief(cmp.Or(details, r.Subtype), stderrTail)}
	case r.IsError || r.Subtype != "success": // An API's failure keeps the subtype "success".
		return classifyStatus(r.APIErrorStatus, cmp.Or(details, r.Result, r.Subtype))
	case r.StopReason == "refusal":
		return &Error{Cause: Failed, Message: "the model refused"}
	case r.StopReason == "max_tokens", r.StopReason == "model_context_window_exceeded":
		return &Error{Cause: CutShort, Message: r.StopReason}
	case r.TerminalReason != "" && r.TerminalReason != "completed":
		return &Error{Cause: CutShort, Message: r.TerminalReason}
	}
	return nil
}

// toolSchema makes a schema fit to be a tool's input, which is how Claude Code gets structured
// output. The API wants an object there and refuses combinators at the root, and Claude Code
// refuses the $schema of 2020-12. What is dropped is still enforced when the reply is parsed.
func toolSchema(schema string) (string, error) {
	decoder := json.NewDecoder(strings.NewReader(schema))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return "", errors.New("not a JSON object")
	}
	out := bytes.NewBufferString(`{"type":"object"`)
	for decoder.More() {
		key, err := decoder.Token()
		var value json.RawMessage
		if err == nil {
			err = decoder.Decode(&value)
		}
		if err != nil {
			return "", err
		}
		switch key {
		case "type", "$schema", "allOf", "anyOf", "oneOf":
		default:
			name, _ := json.Marshal(key)
			fmt.Fprintf(out, ",%s:", name)
			_ = json.Compact(out, value) // The decoder has validated it.
		}
	}
	return out.String() + "}", nil
}
