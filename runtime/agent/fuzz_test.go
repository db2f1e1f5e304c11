package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzAgentOutput gives the same lines to every reader of an agent's output. None may panic.
func FuzzAgentOutput(f *testing.F) {
	recordings, _ := filepath.Glob("testdata/*-*corrected.txtar")
	for _, recording := range recordings {
		text, err := os.ReadFile(recording)
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if len(line) < 1000 {
				f.Add(line)
			}
		}
	}
	f.Fuzz(func(t *testing.T, output string) {
		s := &state{Options: Options{MaxBytes: 1 << 20, SessionID: "s"}, log: &logWriter{}, events: &relay{to: func(Event) {}}}
		defer s.events.close()
		readers := []eventReader{
			(&claudeDriver{state: s, progress: newClaudeProgress(s)}).read,
			(&codexDriver{state: s, told: map[string]bool{}}).read,
			(&geminiDriver{state: s, message: replyBuffer{limit: s.MaxBytes, events: s.events}, calls: map[string]Event{}}).read,
			droidDriver{s}.read,
		}
		client := &acpClient{state: s, dir: "."}
		turn := client.beginTurn(t.Context(), Control{}, meter{}, Usage{})
		for line := range strings.Lines(output) {
			var event struct {
				Type   string
				Params struct{ Update json.RawMessage }
			}
			_ = decode([]byte(line), &event)
			for _, read := range readers {
				_ = read(&outcome{events: s.events}, event.Type, []byte(line))
			}
			_ = turn.update(event.Params.Update)
			_, _ = client.asked("session/request_permission", []byte(line))
		}
		if text, err := turn.finalMessage(); err != nil && text != "" {
			t.Errorf("the failure %v comes with the text %q", err, text)
		}
	})
}
