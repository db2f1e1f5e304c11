package agent_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/envgen/envgen/runtime/agent"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_AN_ACP_AGENT") != "" {
		serveACP()
		return
	}
	if file := os.Getenv("REPLAY_ACP"); file != "" {
		replayACP(file)
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, name string, options agent.Options) *agent.Adapter {
	t.Helper()
	session, err := agent.New(name, options)
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session
}

func wantCause(t *testing.T, err error, cause agent.Cause) *agent.Error {
	t.Helper()
	failure, _ := errors.AsType[*agent.Error](err)
	if failure == nil || failure.Cause != cause {
		t.Fatalf("got %v, want the cause %s", err, cause)
	}
	return failure
}

func TestBadOptions(t *testing.T) {
	for name, options := range map[string]agent.Options{
		"nobody": {}, agent.Exec: {}, agent.Claude: {SessionID: "--help"}, agent.Codex: {Allow: []string{"execute"}},
		agent.ACP: {Program: "x", Allow: []string{"anything"}}, agent.Gemini: {PassEnv: []string{"KEY=value"}},
		agent.Droid: {Permit: func(context.Context, agent.Permission) bool { return true }},
	} {
		if _, err := agent.New(name, options); err == nil {
			t.Errorf("%s took %+v", name, options)
		}
	}
}

func TestAMissingProgram(t *testing.T) {
	for _, name := range agent.Names() {
		_, err := start(t, name, agent.Options{Program: "./no-such-agent"}).Send(t.Context(), agent.Turn{})
		_ = wantCause(t, err, agent.NotStarted)
	}
}

func ExampleScript() {
	session := agent.Script(agent.Step{Text: "Hello."}, agent.Step{Err: &agent.Error{Cause: agent.RateLimited}})
	reply, _ := session.Send(context.Background(), agent.Turn{Prompt: "Say hello."})
	fmt.Println(reply.Text)

	_, err := session.Send(context.Background(), agent.Turn{Prompt: "Again."})
	if failure, ok := errors.AsType[*agent.Error](err); ok {
		fmt.Println(failure.Cause, failure.Retryable())
	}
	// Output:
	// Hello.
	// rate_limited true
}

func ExampleControl() {
	session := agent.Script(agent.Step{Text: "Done.", Events: []agent.Event{
		{Type: agent.EventToolCall, Tool: "Bash", Text: "go test ./..."},
		{Type: agent.EventUsage, Usage: agent.Usage{InputTokens: 90_000}},
	}})
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	reply, err := session.Send(ctx, agent.Turn{Prompt: "Fix it.", Control: &agent.Control{OnEvent: func(event agent.Event) {
		if event.Type == agent.EventToolCall {
			fmt.Println(event.Tool, event.Text)
		}
		if event.Usage.InputTokens > 50_000 {
			stop(errors.New("too many tokens"))
		}
	}}})
	fmt.Println(err, reply.Usage.InputTokens, reply.Usage.Unknown)
	// Output:
	// Bash go test ./...
	// context canceled: too many tokens 90000 true
}
