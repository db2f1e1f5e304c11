//go:build unix

package agent_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/envgen/envgen/runtime/agent"
)

// player stands in for a program. In turn N it prints N.stdout, exits with N.status, and keeps what
// it was given, along with the files that its arguments name.
const player = `#!/bin/sh
cd "$(dirname "$0")"; echo >> turns; n=$(($(wc -l < turns)))
echo "$*" > $n.args; cat > $n.stdin
for arg; do [ ! -f "$arg" ] || cat "$arg" >> $n.files; done
cat $n.stdout; exit $(cat $n.status)
`

type tape struct {
	*testing.T
	*agent.Adapter
	dir string
}

// play takes a recording's name, or an archive's text.
func play(t *testing.T, name, recording string, options agent.Options) tape {
	if data, err := os.ReadFile(filepath.Join("testdata", name+"-"+recording+".txtar")); err == nil {
		recording = string(data)
	}
	dir := t.TempDir()
	for _, file := range append(txtar.Parse([]byte(recording)).Files, txtar.File{Name: "player", Data: []byte(player)}) {
		must(t, os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o777))
	}
	// The adapters read some of the user's settings, which must not be those of whoever runs the tests.
	options.Env = append([]string{"HOME=" + dir, "CODEX_HOME=", "GEMINI_CLI_HOME="}, options.Env...)
	options.Program = filepath.Join(dir, "player")
	return tape{t, start(t, name, options), dir}
}

func (p tape) given(turn int, what string) string {
	data, _ := os.ReadFile(filepath.Join(p.dir, fmt.Sprint(turn, ".", what)))
	return strings.TrimSpace(string(data))
}

func (p tape) wantArgs(turn int, parts ...string) {
	p.Helper()
	for _, part := range parts {
		unwanted, absent := strings.CutPrefix(part, "no ")
		if args := p.given(turn, "args"); strings.Contains(args, unwanted) == absent {
			p.Errorf("turn %d had the arguments %q, want %q", turn, args, part)
		}
	}
}

func oneTurn(status int, stdout string) string {
	return fmt.Sprintf("-- 1.status --\n%d\n-- 1.stdout --\n%s\n", status, stdout)
}

func TestRecordedSessions(t *testing.T) {
	for name, flags := range map[string]struct{ permission, resume string }{
		agent.Claude: {"--permission-mode acceptEdits", "--resume "}, agent.Codex: {"--sandbox workspace-write", "resume "},
		agent.Gemini: {"--approval-mode auto_edit", "--resume "},
	} {
		t.Run(name, func(t *testing.T) {
			p := play(t, name, "corrected", agent.Options{Args: []string{"--model", "m"}})
			for i, want := range []struct {
				prefix   string
				requests int64
			}{{"Done. {", 1}, {"All written. {", 1}, {`{"status": "success"`, 2}} {
				reply, err := p.Send(t.Context(), agent.Turn{Prompt: "--go on", System: "Be brief."})
				must(t, err)
				if !strings.HasPrefix(reply.Text, want.prefix) || reply.Usage.InputTokens != 100*want.requests || reply.Usage.OutputTokens != 10*want.requests {
					t.Errorf("turn %d gave %+v", i+1, reply)
				}
				resume := flags.resume + reply.SessionID
				if i == 0 {
					resume = "no " + flags.resume
				}
				p.wantArgs(i+1, "--model m", flags.permission, resume, "no --go on")
				if told := p.given(i+1, "files") + p.given(i+1, "stdin"); !strings.Contains(told, "Be brief.") || !strings.HasSuffix(told, "--go on") {
					t.Errorf("turn %d was told %q", i+1, told)
				}
			}
		})
	}
}

func TestRecordedAPIErrors(t *testing.T) {
	for _, name := range []string{agent.Claude, agent.Codex, agent.Gemini} {
		for status, cause := range map[string]agent.Cause{"400": agent.Failed, "401": agent.Unauthorized, "429": agent.RateLimited, "500": agent.Unavailable} {
			t.Run(name+" "+status, func(t *testing.T) {
				reply, err := play(t, name, status, agent.Options{}).Send(t.Context(), agent.Turn{})
				if failure := wantCause(t, err, cause); failure.Retryable() != (status >= "429") || reply.Text != "" || reply.SessionID == "" {
					t.Errorf("got %+v beside %v", reply, err)
				}
			})
		}
	}
}

func TestRecordedBrokenStream(t *testing.T) {
	for _, name := range []string{agent.Codex, agent.Gemini} {
		_, err := play(t, name, "broken", agent.Options{}).Send(t.Context(), agent.Turn{})
		_ = wantCause(t, err, agent.Unavailable)
	}
}

func TestRecordedStructuredOutput(t *testing.T) {
	for name, flag := range map[string]string{agent.Claude: `--json-schema {"type":"object","required":["a"]}`, agent.Codex: "--output-schema"} {
		p := play(t, name, "structured", agent.Options{})
		reply, err := p.Send(t.Context(), agent.Turn{Schema: `{"$schema": "x", "required": ["a"]}`})
		if p.wantArgs(1, flag); err != nil || !strings.HasPrefix(reply.Text, "```json\n{") {
			t.Errorf("%s gave %q, %v", name, reply.Text, err)
		}
	}
}

func TestRecordedDenialIsLogged(t *testing.T) {
	var log strings.Builder
	_, err := play(t, agent.Claude, "denied", agent.Options{Stderr: &log}).Send(t.Context(), agent.Turn{})
	if must(t, err); !strings.Contains(log.String(), `denied the use of "Write"`) {
		t.Errorf("the log is %q", &log)
	}
}

func TestGivenPermissionsReplaceTheDefault(t *testing.T) {
	p := play(t, agent.Codex, "corrected", agent.Options{Args: []string{"--sandbox=read-only"}})
	_, err := p.Send(t.Context(), agent.Turn{})
	must(t, err)
	p.wantArgs(1, "read-only", "no workspace-write")
}

func TestDroid(t *testing.T) {
	for _, ending := range []string{
		`{"type":"result","subtype":"success","is_error":false,"result":"final","session_id":"s"}`,
		"a banner\r\n" + `{"type":"message","text":"draft"}` + "\r\n" + `{"type":"completion","finalText":"final","session_id":"s"}`,
	} {
		p := play(t, agent.Droid, oneTurn(0, ending), agent.Options{SessionID: "s"})
		reply, err := p.Send(t.Context(), agent.Turn{Prompt: "Go."})
		if p.wantArgs(1, "--auto low", "--session-id s"); err != nil || reply.Text != "final" || p.given(1, "files") != "Go." {
			t.Errorf("got %+v, %v", reply, err)
		}
	}
}

func TestAnUnfinishedTurnHasNoText(t *testing.T) {
	const (
		draft  = `{"type":"thread.started","thread_id":"s"}` + "\n" + `{"type":"item.completed","item":{"type":"agent_message","text":"draft"}}` + "\n"
		ended  = `{"type":"turn.completed"}`
		result = `{"type":"result","session_id":"s","result":"draft",`
	)
	for name, c := range map[string]struct {
		agent, recording string
		cause            agent.Cause
	}{
		"no closing event":   {agent.Codex, oneTurn(0, draft), agent.BadOutput},
		"a crash afterwards": {agent.Codex, oneTurn(3, draft+ended), agent.Failed},
		"a broken line":      {agent.Codex, oneTurn(0, draft+`{"type":"item.comp`+"\n"+ended), agent.BadOutput},
		"a long line":        {agent.Codex, oneTurn(0, draft+`{"a":"`+strings.Repeat("x", 2000)+"\"}\n"+ended), agent.BadOutput},
		"another session":    {agent.Codex, oneTurn(0, strings.Replace(draft, `"s"`, `"t"`, 1)+ended), agent.BadOutput},
		"out of tokens":      {agent.Claude, oneTurn(0, result+`"subtype":"success","stop_reason":"max_tokens"}`), agent.CutShort},
		"out of turns":       {agent.Claude, oneTurn(0, result+`"subtype":"error_max_turns"}`), agent.CutShort},
		"droid's error":      {agent.Droid, oneTurn(0, result+`"is_error":true}`), agent.Failed},
		"a long reply":       {agent.Exec, oneTurn(0, strings.Repeat("x", 2000)), agent.BadOutput},
		"a passing fault":    {agent.Exec, oneTurn(75, "draft"), agent.Unavailable},
	} {
		t.Run(name, func(t *testing.T) {
			reply, err := play(t, c.agent, c.recording, agent.Options{SessionID: "s", MaxBytes: 1000}).Send(t.Context(), agent.Turn{})
			if _ = wantCause(t, err, c.cause); reply.Text != "" {
				t.Errorf("the text is %q", reply.Text)
			}
		})
	}
}

func TestARateLimitSaysWhenToRetry(t *testing.T) {
	recording := oneTurn(1, `{"type":"turn.failed","error":{"message":"Rate limit reached. Please try again in 2 hours 5 minutes."}}`)
	before := time.Now()
	_, err := play(t, agent.Codex, recording, agent.Options{}).Send(t.Context(), agent.Turn{})
	if said := wantCause(t, err, agent.RateLimited).RetryAt.Add(-125 * time.Minute); said.Before(before) || said.After(time.Now()) {
		t.Errorf("got %v", err)
	}
}

func TestExec(t *testing.T) {
	session, dir := start(t, agent.Exec, agent.Options{Args: []string{"sh", "-c", `echo "$ENVGEN_SESSION $ENVGEN_TURN $(ls) $(cat)"`}}), t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "here"), nil, 0o666))
	for turn := 1; turn <= 2; turn++ {
		reply, err := session.Send(t.Context(), agent.Turn{Prompt: "$(hi)", Dir: dir})
		if want := fmt.Sprintf("%s %d here $(hi)\n", reply.SessionID, turn); err != nil || reply.Text != want {
			t.Errorf("got %q, %v, want %q", reply.Text, err, want)
		}
	}
	must(t, session.Close())
	if _, err := session.Send(t.Context(), agent.Turn{}); !errors.Is(err, agent.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
