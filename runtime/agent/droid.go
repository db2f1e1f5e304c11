package agent

import (
	"cmp"
	"context"
	"os"
	"slices"
)

type droidDriver struct{ *state }

func (d droidDriver) send(ctx context.Context, turn Turn) (Reply, error) {
	// Resuming requires a prompt, and droid's manual does not say that stdin counts as one.
	file, err := tempFile("envgen-prompt-*.md", turn.withSystem())
	if err != nil {
		return Reply{}, err
	}
	defer os.Remove(file)
	autonomy := []string{"--auto", "low"}
	if turn.control().ReadOnly {
		autonomy = nil // With no level of autonomy, droid only reads.
	}
	args := slices.Concat([]string{"exec"}, d.arguments(autonomy, "--auto", "--skip-permissions-unsafe"),
		[]string{"--output-format", "json", "--file", file})
	if d.SessionID != "" {
		args = append(args, "--session-id", d.SessionID)
	}
	return d.stream(ctx, turn, args, "", d.read)
}

// read takes the ending of either output format: "result" of json, "completion" of stream-json.
func (d droidDriver) read(turn *outcome, eventType string, line []byte) error {
	if !slices.Contains([]string{"system", "error", "result", "completion"}, eventType) {
		return nil
	}
	var event struct {
		Subtype, Message, Result, FinalText string
		SessionID                           string `json:"session_id"`
		IsError                             bool   `json:"is_error"`
		Usage                               tokens
	}
	if err := decode(line, &event); err != nil {
		return err
	}
	switch eventType {
	case "error":
		turn.notice = event.Message
	case "result", "completion":
		turn.end(event.Usage.usage())
		turn.Text = cmp.Or(event.Result, event.FinalText)
		d.events.message(turn.Text)
		if event.IsError || cmp.Or(event.Subtype, "success") != "success" {
			turn.failure = classify(cmp.Or(turn.Text, turn.notice, event.Subtype))
		}
	}
	if err := d.claim(event.SessionID); turn.failure == nil {
		return err
	}
	return nil
}
