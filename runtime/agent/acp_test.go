package agent_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/envgen/envgen/runtime/agent"
)

const burst = 20_000

// sdkAgent is built on another implementation of the protocol. A prompt names what it is to do.
type sdkAgent struct {
	acp.Agent
	conn  chan *acp.AgentSideConnection
	turns int
}

func serveACP() {
	a := &sdkAgent{conn: make(chan *acp.AgentSideConnection, 1)}
	conn := acp.NewAgentSideConnection(a, os.Stdout, os.Stdin)
	a.conn <- conn
	<-conn.Done()
}

func (a *sdkAgent) connection() *acp.AgentSideConnection {
	conn := <-a.conn
	a.conn <- conn
	return conn
}

func (*sdkAgent) Initialize(context.Context, acp.InitializeRequest) (response acp.InitializeResponse, err error) {
	return response, response.UnmarshalJSON([]byte(`{"protocolVersion": 1, "agentCapabilities": {"loadSession": true}}`))
}

func (*sdkAgent) NewSession(context.Context, acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	return acp.NewSessionResponse{SessionId: "new"}, nil
}

func (a *sdkAgent) LoadSession(ctx context.Context, request acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	return acp.LoadSessionResponse{}, a.update(ctx, request.SessionId, acp.UpdateAgentMessageText("history"))
}

func (*sdkAgent) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (a *sdkAgent) update(ctx context.Context, session acp.SessionId, updates ...acp.SessionUpdate) (err error) {
	for _, update := range updates {
		err = errors.Join(err, a.connection().SessionUpdate(ctx, acp.SessionNotification{SessionId: session, Update: update}))
	}
	return err
}

func (a *sdkAgent) Prompt(ctx context.Context, request acp.PromptRequest) (acp.PromptResponse, error) {
	a.turns++
	updates, stop := []acp.SessionUpdate{}, acp.StopReasonEndTurn
	say := func(format string, args ...any) {
		updates = append(updates, acp.UpdateAgentMessageText(fmt.Sprintf(format, args...)))
	}
	switch verb, rest, _ := strings.Cut(request.Prompt[0].Text.Text, " "); verb {
	case "burst":
		for i := range burst {
			say("%d ", i)
		}
	case "work":
		say("a draft")
		updates = append(updates, acp.StartToolCall("1", "look"), acp.UpdateAgentThoughtText("hm"))
		say("turn %d of %s", a.turns, request.SessionId)
	case "ask":
		var ask acp.RequestPermissionRequest
		err := ask.UnmarshalJSON(fmt.Appendf(nil, `{"sessionId": %q, "toolCall": {"toolCallId": "1", %s}, "options": [
			{"optionId": "always", "name": "", "kind": "allow_always"}, {"optionId": "yes", "name": "", "kind": "allow_once"},
			{"optionId": "no", "name": "", "kind": "reject_once"}]}`, request.SessionId, rest))
		answer, failure := a.connection().RequestPermission(ctx, ask)
		if err := errors.Join(err, failure); err != nil {
			return acp.PromptResponse{}, err
		}
		say("%s", answer.Outcome.Selected.OptionId)
	case "overrun":
		say("a draft")
		stop = acp.StopReasonMaxTokens
	case "fail":
		return acp.PromptResponse{}, acp.NewAuthRequired(nil)
	case "crash":
		os.Exit(3)
	case "hang":
		<-ctx.Done()
	}
	return acp.PromptResponse{StopReason: stop}, a.update(ctx, request.SessionId, updates...)
}

func startACP(t *testing.T, options agent.Options) *agent.Adapter {
	program, err := os.Executable()
	must(t, err)
	options.Program, options.Env = program, []string{"BE_AN_ACP_AGENT=1"}
	return start(t, agent.ACP, options)
}

func wantReply(t *testing.T, session agent.Session, turn agent.Turn, want string) {
	t.Helper()
	if reply, err := session.Send(t.Context(), turn); err != nil || reply.Text != want {
		t.Errorf("%s gave %.100q, %v, want %.100q", turn.Prompt, reply.Text, err, want)
	}
}

func TestACPKeepsOneSessionAndEveryChunk(t *testing.T) {
	session := startACP(t, agent.Options{})
	var want strings.Builder
	for i := range burst {
		fmt.Fprintf(&want, "%d ", i)
	}
	wantReply(t, session, agent.Turn{Prompt: "burst"}, want.String())
	wantReply(t, session, agent.Turn{Prompt: "work"}, "turn 2 of new")
	wantReply(t, session, agent.Turn{Prompt: "nothing"}, "")
}

func TestACPHistoryIsNoReply(t *testing.T) {
	session := startACP(t, agent.Options{SessionID: "old"})
	wantReply(t, session, agent.Turn{Prompt: "nothing"}, "")
	wantReply(t, session, agent.Turn{Prompt: "work"}, "turn 2 of old")
}

func TestACPPermissions(t *testing.T) {
	dir := t.TempDir()
	edit := func(path string) string { return fmt.Sprintf(`ask "kind": "edit", "locations": [{"path": %q}]`, path) }
	plain, trusted := startACP(t, agent.Options{}), startACP(t, agent.Options{Allow: []string{"execute"}})
	for prompt, want := range map[string]string{
		edit(filepath.Join(dir, "src", "new.go")): "yes", edit("a.go"): "yes",
		edit(filepath.Join(t.TempDir(), "a")): "no", edit("../a"): "no", edit(".git/config"): "no",
		`ask "kind": "edit"`: "no", `ask "kind": "execute"`: "no",
	} {
		wantReply(t, plain, agent.Turn{Prompt: prompt, Dir: dir}, want)
	}
	wantReply(t, trusted, agent.Turn{Prompt: `ask "kind": "execute"`, Dir: dir}, "yes")
	wantReply(t, trusted, agent.Turn{Prompt: `ask "kind": "fetch"`, Dir: dir}, "no")
}

func TestACPGoesOnAfterEachFailure(t *testing.T) {
	session := startACP(t, agent.Options{})
	for _, c := range []struct {
		prompt string
		cause  agent.Cause
	}{{"overrun", agent.CutShort}, {"fail", agent.Unauthorized}, {"crash", agent.Failed}} {
		_, err := session.Send(t.Context(), agent.Turn{Prompt: c.prompt})
		_ = wantCause(t, err, c.cause)
	}
	wantReply(t, session, agent.Turn{Prompt: "work"}, "turn 1 of new")

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := session.Send(ctx, agent.Turn{Prompt: "hang"})
	_ = wantCause(t, err, agent.TimedOut)
	wantReply(t, session, agent.Turn{Prompt: "work"}, "turn 1 of new")
}
