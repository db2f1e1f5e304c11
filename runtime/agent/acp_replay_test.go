package agent_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/envgen/envgen/runtime/agent"
)

// replayACP says what an agent once said. Before each response it waits for a request, and after each
// request of its own for the answer. It copies what it is sent to stderr.
func replayACP(file string) {
	said, _ := os.ReadFile(file)
	input := bufio.NewScanner(os.Stdin)
	hear := func() {
		if !input.Scan() {
			os.Exit(0)
		}
		fmt.Fprintln(os.Stderr, input.Text())
	}
	hear()
	for line := range strings.Lines(string(said)) {
		var message struct{ ID json.RawMessage }
		_ = json.Unmarshal([]byte(line), &message)
		if fmt.Print(line); message.ID != nil {
			hear()
		}
	}
}

// replay takes a recording's name, or what the agent says. The builder gets what the agent is sent.
func replay(t *testing.T, said string) (*agent.Adapter, *strings.Builder) {
	if archive, err := txtar.ParseFile(filepath.Join("testdata", said+".txtar")); err == nil {
		said = string(archive.Files[0].Data)
	}
	dir := t.TempDir()
	file, sent := filepath.Join(dir, "said"), new(strings.Builder)
	must(t, os.WriteFile(file, []byte(said), 0o666))
	program, err := os.Executable()
	must(t, err)
	return start(t, agent.ACP, agent.Options{Program: program, Env: []string{"REPLAY_ACP=" + file}, Stderr: sent}), sent
}

func TestRecordedACPSessions(t *testing.T) {
	for name, askingMode := range map[string]string{"claude": "default", "codex": "read-only", "gemini": ""} {
		session, sent := replay(t, name+"-acp-corrected")
		for _, want := range []struct {
			prefix   string
			requests int64
		}{{"Done. {", 1}, {"All written. {", 1}, {`{"status": "success"`, 2}} {
			reply, err := session.Send(t.Context(), agent.Turn{})
			if got := reply.Usage; err != nil || !strings.HasPrefix(reply.Text, want.prefix) || got.InputTokens != 100*want.requests || got.Unknown {
				t.Errorf("%s gave %+v, %v", name, reply, err)
			}
		}
		must(t, session.Close())
		if strings.Contains(sent.String(), `"modeId":"`+askingMode) != (askingMode != "") {
			t.Errorf("%s should be set to the mode %q, and was sent\n%s", name, askingMode, sent)
		}
	}
}

func TestRecordedACPFailuresAreNoReplies(t *testing.T) {
	for recording, cause := range map[string]agent.Cause{
		"claude-acp-429": agent.RateLimited, "codex-acp-429": agent.RateLimited, "gemini-acp-429": agent.RateLimited,
		"codex-acp-broken": agent.Unavailable, "gemini-acp-broken": agent.Unavailable,
	} {
		t.Run(recording, func(t *testing.T) {
			session, _ := replay(t, recording)
			_, err := session.Send(t.Context(), agent.Turn{})
			_ = wantCause(t, err, cause)
		})
	}
	for _, recording := range []string{"codex-acp-retried", "gemini-acp-retried"} {
		session, _ := replay(t, recording)
		wantReply(t, session, agent.Turn{}, " I could not do it.")
	}
}

// These spell out an agent's side of a session.
func opening(name string) string {
	return response(1, `"protocolVersion": 1, "agentInfo": {"name": "`+name+`"}`) + response(2, `"sessionId": "s"`)
}

func response(id int, result string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "result": {%s}}`+"\n", id, result)
}

func update(kind, fields string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s", "update": {"sessionUpdate": %q, %s}}}`+"\n", kind, fields)
}

func chunk(id, text string) string {
	return update("agent_message_chunk", fmt.Sprintf(`"messageId": %q, "content": {"type": "text", "text": %q}`, id, text))
}

const endTurn = `"stopReason": "end_turn"`

func TestACPTellsABridgesTextFromTheModels(t *testing.T) {
	for _, c := range []struct{ agent, said, want string }{
		{"codex-acp", chunk("1", "final") + chunk("", "Warning: near the rate limit\n\n"), "final"},
		{"codex-acp", chunk("", "stream disconnected\n\n") + chunk("1", "final"), "final"},
		{"codex-acp", chunk("1", "I mended the rate limit.\n\n"), "I mended the rate limit.\n\n"},
		{"another", chunk("", "I mended the rate limit.\n\n"), "I mended the rate limit.\n\n"},
		{"codex-acp", chunk("1", "draft") + chunk("", "An error of a kind unheard of\n\n"), "An error of a kind unheard of\n\n"},
		{"another", chunk("1", "draft") + chunk("", "stream disconnected\n\n"), "acp: unavailable: stream disconnected"},
	} {
		session, _ := replay(t, opening(c.agent)+c.said+response(3, endTurn))
		reply, err := session.Send(t.Context(), agent.Turn{})
		if err != nil {
			reply.Text = err.Error()
		}
		if reply.Text != c.want {
			t.Errorf("%s gave %q, want %q, after\n%s", c.agent, reply.Text, c.want, c.said)
		}
	}
}

func TestACPUsage(t *testing.T) {
	const cached = `, "usage": {"inputTokens": %d, "cachedReadTokens": 60, "outputTokens": 10, "thoughtTokens": 4, "totalTokens": 110}`
	cost := update("usage_update", `"cost": {"amount": 2, "currency": "USD"}`)
	for said, want := range map[string]agent.Usage{
		opening("a") + response(3, endTurn):                                   {Unknown: true},
		opening("a") + cost + response(3, endTurn):                            {CostUSD: 2, Unknown: true},
		opening("a") + response(3, endTurn+fmt.Sprintf(cached, 40)):           {InputTokens: 100, CachedInputTokens: 60, OutputTokens: 10},
		opening("gemini-cli") + response(3, endTurn+fmt.Sprintf(cached, 100)): {InputTokens: 100, CachedInputTokens: 60, OutputTokens: 14},
	} {
		session, _ := replay(t, said)
		reply, err := session.Send(t.Context(), agent.Turn{Control: &agent.Control{OnEvent: func(event agent.Event) {
			if event.Type == agent.EventUsage {
				t.Error("usage that came with the reply was relayed, and could have ended the turn")
			}
		}}})
		if err != nil || reply.Usage != want {
			t.Errorf("got %+v, %v, want %+v", reply.Usage, err, want)
		}
	}
}

func TestACPGoesOnAfterARefusalThatStoppedIt(t *testing.T) {
	const ask = `{"jsonrpc": "2.0", "id": 0, "method": "session/request_permission", "params": {"toolCall": {"kind": "execute", "title": "make"}}}` + "\n"
	session, sent := replay(t, opening("codex-acp")+ask+response(3, `"stopReason": "cancelled"`)+chunk("1", "final")+response(4, endTurn))
	wantReply(t, session, agent.Turn{}, "final")
	if must(t, session.Close()); !strings.Contains(sent.String(), `Permission was refused for \"make\"`) {
		t.Errorf("it was sent\n%s", sent)
	}
}

func TestACPKeepsToTheBoundary(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("protected", filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	must(t, os.Mkdir(filepath.Join(dir, "protected"), 0o777))
	ask := func(kind string, paths ...string) string {
		return fmt.Sprintf(`ask "kind": %q, "locations": [{"path": "%s"}]`, kind, strings.Join(paths, `"}, {"path": "`))
	}
	bounded := &agent.Control{MayWrite: func(path string) bool { return !strings.HasPrefix(path, "protected/") }}
	for _, allow := range [][]string{nil, {"all"}} {
		session := startACP(t, agent.Options{Allow: allow})
		for prompt, want := range map[string]string{
			ask("edit", "a"): "yes", ask("read", "protected/a"): "yes",
			ask("edit", "protected/a"): "no", ask("delete", "link/a"): "no", ask("move", "a", "protected/a"): "no",
		} {
			wantReply(t, session, agent.Turn{Prompt: prompt, Dir: dir, Control: bounded}, want)
		}
		wantReply(t, session, agent.Turn{Prompt: ask("edit", "a"), Dir: dir, Control: &agent.Control{ReadOnly: true}}, "no")
	}

	contrary := startACP(t, agent.Options{Permit: func(_ context.Context, request agent.Permission) bool {
		return !request.Allowed && request.Kind == "edit" && request.Paths[0] == "protected/a"
	}})
	wantReply(t, contrary, agent.Turn{Prompt: ask("edit", "protected/a"), Dir: dir, Control: bounded}, "yes")
	wantReply(t, contrary, agent.Turn{Prompt: ask("edit", "a"), Dir: dir, Control: bounded}, "no")
}
