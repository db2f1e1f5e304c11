//go:build unix

package agent_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/agent"
)

// listener keeps a turn's events in a few words each.
type listener []string

func (l *listener) control() *agent.Control {
	return &agent.Control{OnEvent: func(event agent.Event) {
		words := fmt.Sprint(event.Type, " ", event.Tool, " ", event.Text)
		if event.Type == agent.EventUsage {
			words += fmt.Sprint(event.Usage.InputTokens, " ", event.Usage.CostUSD)
		}
		*l = append(*l, strings.Join(strings.Fields(words), " "))
	}}
}

func (l listener) want(t *testing.T, events ...string) {
	t.Helper()
	if !slices.Equal(l, events) {
		t.Errorf("the events are\n%q, want\n%q", l, events)
	}
}

func shell(t *testing.T, name, script string, options agent.Options) *agent.Adapter {
	options.Program = filepath.Join(t.TempDir(), "program")
	must(t, os.WriteFile(options.Program, []byte("#!/bin/sh\n"+script), 0o777))
	return start(t, name, options)
}

func TestRecordedEvents(t *testing.T) {
	const reply = `text {"status": "success", "changed_files": ["hello.txt"]}`
	for name, want := range map[string][]string{
		agent.Claude: {
			"session", "tool_call Write /sandbox/home/outside.txt", "usage 100 0", "denied Write /sandbox/home/outside.txt",
			"tool_call Write /sandbox/tree/hello.txt", "usage 200 0", reply,
		},
		agent.Codex:  {"session", "tool_call command_execution /usr/bin/bash -c 'echo hello > /sandbox/tree/hello.txt'", reply},
		agent.Gemini: {"session", "tool_call write_file /sandbox/home/outside.txt", "tool_call write_file /sandbox/tree/hello.txt", reply},
	} {
		recording, turns := "denied", 2
		if name == agent.Codex { // It does not always tell of a command that its sandbox stops.
			recording, turns = "corrected", 3
		}
		p, heard := play(t, name, recording, agent.Options{}), listener{}
		for range turns {
			heard = nil
			_, err := p.Send(t.Context(), agent.Turn{Control: heard.control()})
			must(t, err)
		}
		heard.want(t, want...)
	}
}

func TestTextIsRelayedInWholeLinesWhileTheAgentRuns(t *testing.T) {
	dir := t.TempDir()
	session := shell(t, agent.Exec, `printf 'one\nsec'; until [ -f heard ]; do sleep 0.01; done; printf 'ret\nend'`, agent.Options{})
	var heard listener
	control := heard.control()
	note := control.OnEvent
	control.OnEvent = func(event agent.Event) {
		if note(event); event.Text == "one" {
			_ = os.WriteFile(filepath.Join(dir, "heard"), nil, 0o666)
		}
	}
	reply, err := session.Send(t.Context(), agent.Turn{Dir: dir, Control: control})
	if heard.want(t, "session", "text one", "text secret", "text end"); err != nil || !reply.Usage.Unknown {
		t.Errorf("got %+v, %v", reply, err)
	}
}

// The agent's next total holds the ended turn's share only if it had saved that.
func TestATurnEndedOnItsUsageIsCountedOnce(t *testing.T) {
	const script = `echo '{"type":"system","subtype":"init","session_id":"s"}'
case "$*" in *--resume*)
	echo '{"type":"result","subtype":"success","usage":{"input_tokens":5},"modelUsage":{"m":{"inputTokens":%d}}}'; exit
esac
echo '{"type":"assistant","message":{"id":"1","usage":{"input_tokens":70},"content":[{"type":"text","text":"Hm."}]}}'
echo '{"type":"assistant","message":{"id":"1","usage":{"input_tokens":70},"content":[%s]}}'
sleep 100`
	for _, c := range []struct {
		total int
		block string
		want  agent.Usage
	}{
		{75, `{"type":"tool_use","name":"Bash"}`, agent.Usage{InputTokens: 5}},
		{5, ``, agent.Usage{InputTokens: 5, Unknown: true}},
	} {
		session, overBudget := shell(t, agent.Claude, fmt.Sprintf(script, c.total, c.block), agent.Options{}), errors.New("over budget")
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		reply, err := session.Send(ctx, agent.Turn{Control: &agent.Control{OnEvent: func(event agent.Event) {
			if event.Type == agent.EventUsage {
				cancel(overBudget)
			}
		}}})
		if want := (agent.Reply{SessionID: "s", Usage: agent.Usage{InputTokens: 70, Unknown: true}}); reply != want || !errors.Is(err, overBudget) || !errors.Is(err, context.Canceled) {
			t.Errorf("got %+v, %v", reply, err)
		}
		if reply, err = session.Send(t.Context(), agent.Turn{}); err != nil || reply.Usage != c.want {
			t.Errorf("after a total of %d: %+v, %v, want %+v", c.total, reply.Usage, err, c.want)
		}
	}
}

func TestTheFirstResumedTurnsUsage(t *testing.T) {
	for name, c := range map[string]struct {
		stdout string
		want   agent.Usage
	}{
		agent.Claude: {`{"type":"result","subtype":"success","total_cost_usd":9,"usage":{"input_tokens":5}}`, agent.Usage{InputTokens: 5, Unknown: true}},
		agent.Codex:  {`{"type":"turn.completed","usage":{"input_tokens":900}}`, agent.Usage{Unknown: true}},
		agent.Gemini: {`{"type":"result","status":"success","stats":{"input_tokens":5,"output_tokens":1,"total_tokens":9}}`, agent.Usage{InputTokens: 5, OutputTokens: 4}},
		agent.Droid:  {`{"type":"result"}`, agent.Usage{Unknown: true}},
	} {
		if reply, err := play(t, name, oneTurn(0, c.stdout), agent.Options{SessionID: "s"}).Send(t.Context(), agent.Turn{}); err != nil || reply.Usage != c.want {
			t.Errorf("%s used %+v, %v, want %+v", name, reply.Usage, err, c.want)
		}
	}
}

func TestReadOnlyIsGivenToAResumedTurn(t *testing.T) {
	for name, want := range map[string][]string{
		agent.Claude: {"--permission-mode plan", "--settings", "no acceptEdits"}, agent.Codex: {"--sandbox read-only", "no workspace-write"},
		agent.Gemini: {"--approval-mode plan", "--policy", "no auto_edit"}, agent.Droid: {"no --auto"},
	} {
		p := play(t, name, oneTurn(1, ""), agent.Options{SessionID: "earlier"})
		_, _ = p.Send(t.Context(), agent.Turn{Control: &agent.Control{ReadOnly: true}})
		p.wantArgs(1, append(want, "earlier")...)
	}
}

func TestCodexKeepsTheUsersSandbox(t *testing.T) {
	for _, c := range []struct {
		args, config string
		kept         bool
	}{
		{"-sread-only", "", true}, {"-s read-only", "", true}, {"--sandbox=read-only", "", true},
		{"--config=sandbox_mode=read-only", "", true}, {"-c sandbox_mode=read-only", "", true}, {"-csandbox_mode=read-only", "", true},
		{"--profile careful", "", true}, {"-pcareful", "", true}, {"-c default_permissions=careful", "", true},
		{"", "\uFEFFsandbox_mode='read-only'\r\n", true}, {"", "model = 'm'\n default_permissions = \"careful\"", true},
		{"--skip-git-repo-check -c model=sandbox_mode", "", false}, {"", "# sandbox_mode = 'read-only'", false},
		{"", "[profiles.other]\nsandbox_mode = 'read-only'", false}, {"", `default_permissions = ":danger-full-access"`, false},
	} {
		home := t.TempDir()
		must(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(c.config), 0o666))
		p := play(t, agent.Codex, oneTurn(1, ""), agent.Options{Args: strings.Fields(c.args), Env: []string{"CODEX_HOME=" + home}})
		_, _ = p.Send(t.Context(), agent.Turn{})
		if args := p.given(1, "args"); args == "" || strings.Contains(args, "workspace-write") == c.kept {
			t.Errorf("with %+v the arguments are %q", c, args)
		}
	}
}

func TestTheAgentsEnvironment(t *testing.T) {
	t.Setenv("CANARY", "1")
	t.Setenv("LC_NAMED", "1")
	t.Setenv("GIT_DIR", "/elsewhere")
	for want, options := range map[string]agent.Options{
		"CANARY LC_NAMED TURNS":  {},
		"TURNS":                  {SealEnv: true},
		"LC_NAMED OPTIONS TURNS": {PassEnv: []string{"LC_*", "GIT_DIR"}, Env: []string{"OPTIONS=1", "GIT_INDEX_FILE=1"}},
	} {
		const script = `echo ${CANARY+CANARY} ${GIT_DIR+GIT_DIR} ${GIT_INDEX_FILE+GIT_INDEX_FILE} ${LC_NAMED+LC_NAMED} ${OPTIONS+OPTIONS} ${TURNS+TURNS}`
		wantReply(t, shell(t, agent.Exec, script, options), agent.Turn{Control: &agent.Control{Env: []string{"TURNS=1"}}}, want+"\n")
	}
}
