package hook_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
)

// TestSessions replays what real agents sent. It has a word for each event: whether it is blocked, and a + if the work is done before it.
func TestSessions(t *testing.T) {
	for name, script := range map[string]string{
		"claude-corrected": "allow block block +allow", "claude-interrupted": "allow +allow allow allow",
		"codex-corrected": "allow block block +allow", "codex-interrupted": "allow +allow allow",
		"gemini-corrected": "allow block allow block allow +allow", "claude-background": "allow allow +allow allow",
	} {
		t.Run(name, func(t *testing.T) {
			archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
			must(t, err)
			replay(t, strings.Split(strings.TrimSpace(string(archive.Files[0].Data)), "\n"), strings.Fields(script))
		})
	}
}

func replay(t *testing.T, events, script []string) {
	if len(events) != len(script) {
		t.Fatalf("%d events for a script of %d", len(events), len(script))
	}
	h := newHarness(t, "")
	for i, text := range events {
		want, works := strings.CutPrefix(script[i], "+")
		if works {
			h.write("hello.txt")
		}
		event, err := hook.ParseEvent(text)
		must(t, err)
		if event.Name == "BeforeAgent" && h.last.Decision == "block" {
			event.Prompt = h.last.Reason // Gemini CLI sends a block back, in today's words and not the recording's.
		}
		h.send(event)
		story := h.story()
		if (h.last.Decision == "block") != (want == "block") || strings.HasSuffix(story, "passed") != (i == len(events)-1) {
			t.Fatalf("event %d: got %+v and the phases %q; want %s", i+1, h.last, story, want)
		}
	}
}
