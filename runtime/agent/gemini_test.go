//go:build unix

package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/agent"
)

const (
	geminiInit    = `{"type":"init","session_id":"0123456789"}` + "\n"
	geminiSuccess = `{"type":"result","status":"success"}`
)

func geminiSays(text string) string {
	return fmt.Sprintf(`{"type":"message","role":"assistant","content":%q,"delta":true}`+"\n", text)
}

// geminiHome returns options under which Gemini CLI's folder holds one file.
func geminiHome(t *testing.T, name, text string) agent.Options {
	home := t.TempDir()
	file := filepath.Join(home, ".gemini", name)
	must(t, os.MkdirAll(filepath.Dir(file), 0o777))
	must(t, os.WriteFile(file, []byte(text), 0o666))
	return agent.Options{Env: []string{"GEMINI_CLI_HOME=" + home}}
}

func TestGeminisFinalMessage(t *testing.T) {
	const chat = "tmp/project/chats/session-2026-01-01T00-00-01234567.jsonl"
	for _, c := range []struct{ between, saved, want string }{
		{"", "", "draft final"},
		{"", `{"type":"gemini","content":"final"}` + "\n", "final"},
		{"", `{"type":"gemini","content":"an earlier turn"}` + "\n", "draft final"},
		{`{"type":"tool_use","tool_name":"read_file"}` + "\n", "", "final"},
		{`{"type":"error","severity":"warning","message":"Agent execution blocked: no"}` + "\n", "", "final"},
	} {
		stdout := geminiInit + `{"type":"message","role":"user","content":"Go."}` + "\n" + geminiSays("draft ") + c.between + geminiSays("fin") + geminiSays("al") + geminiSuccess
		wantReply(t, play(t, agent.Gemini, oneTurn(0, stdout), geminiHome(t, chat, c.saved)), agent.Turn{}, c.want)
	}
}

func TestGeminisFailures(t *testing.T) {
	draft := geminiInit + geminiSays("draft")
	for recording, cause := range map[string]agent.Cause{
		oneTurn(41, ""):   agent.Unauthorized,
		oneTurn(53, ""):   agent.CutShort,
		oneTurn(0, draft): agent.BadOutput,
		oneTurn(0, draft+`{"type":"error","severity":"warning","message":"Loop detected, stopping execution"}`+"\n"+geminiSuccess): agent.CutShort,
		oneTurn(0, draft+`{"type":"error","severity":"error","message":"Maximum session turns exceeded"}`+"\n"+geminiSuccess):      agent.CutShort,
		oneTurn(0, draft+`{"type":"error","severity":"error","message":"Something broke"}`+"\n"+geminiSuccess):                     agent.Failed,
	} {
		_, err := play(t, agent.Gemini, recording, agent.Options{}).Send(t.Context(), agent.Turn{})
		_ = wantCause(t, err, cause)
	}
	_, err := play(t, agent.Gemini, "corrected", agent.Options{}).Send(t.Context(), agent.Turn{Prompt: strings.Repeat("x", 8<<20+1)})
	_ = wantCause(t, err, agent.NotStarted)
}

func TestGeminisPolicyDoesNotReplaceTheUsers(t *testing.T) {
	for settings, want := range map[string]string{`{}`: ".gemini/policies --policy", `{"policyPaths": ["mine"]}`: "no --policy"} {
		p := play(t, agent.Gemini, "corrected", geminiHome(t, "settings.json", settings))
		_, err := p.Send(t.Context(), agent.Turn{})
		must(t, err)
		p.wantArgs(1, want)
	}
}
