package loop_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

func TestASealedGateSeesOnlyWhatIsNamed(t *testing.T) {
	t.Setenv("CANARY", "tweet")
	t.Setenv("WANTED", "yes")
	t.Setenv("GIT_INDEX_FILE", "elsewhere")
	for script, names := range map[string][]string{
		`test -z "$CANARY$GIT_INDEX_FILE" -a "$WANTED" = yes`: {"WANT*", "GIT_*"},
		`test -z "$CANARY$WANTED"`:                            {},
		`test "$CANARY$GIT_INDEX_FILE" = tweet`:               nil,
	} {
		p := newPhase(t, idle)
		p.GateEnv, p.Gates = names, []gates.Gate{{Name: "command_passes", Argv: []string{"sh", "-c", script}}}
		ends(t, phases.BuildKind, p, loop.Passed, 1)
	}
}

func TestASecretIsNowhere(t *testing.T) {
	const secret, second = `canary-"0123456789`, "line-one-of-a-key\nline-two-of-a-key"
	t.Setenv("TOKEN", secret)
	t.Setenv("KEY", second)
	says := func(status string) agent.Step {
		return agent.Step{
			Text:   `{"status": "` + status + `", "summary": "It is canary-\"0123456789."}`,
			Events: []agent.Event{{Type: agent.EventText, Text: secret}, {Type: agent.EventToolCall, Tool: "shell", Text: "curl -u " + secret}},
		}
	}
	p := newPhase(t, says(`canary-\"0123456789`), says("success"), says("success"))
	p.Trace, p.SecretEnv, p.Secrets, p.GateRetries = openTrace(t, t.TempDir()), []string{"TOKEN"}, []string{second}, new(1)
	// The second command's output is cut in the middle of the secret.
	for _, script := range []string{`echo "$TOKEN $KEY"; exit 1`, `printf %s%3988s "$TOKEN" x; exit 1`} {
		p.Gates = append(p.Gates, gates.Gate{Name: "command_passes", Argv: []string{"sh", "-c", script}})
	}
	var shown strings.Builder
	p.Observer = func(row trace.Row) { shown.WriteString(row.Text + row.Message) }
	result := ends(t, phases.BuildKind, p, loop.GatesFailed, 3)

	printed, err := result.JSON()
	check(t, err)
	shown.WriteString(string(printed) + result.Correction + result.Message + content(t, "", p.Trace.Path()))
	for _, turn := range sent(p) {
		shown.WriteString(turn.Prompt)
	}
	check(t, filepath.WalkDir(p.Snapshots.StateDir, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		shown.Write(text)
		return err
	}))
	if text := shown.String(); strings.Contains(text, "0123456789") || strings.Contains(text, "of-a-key") {
		t.Errorf("a secret is in:\n%s", text)
	}
	wantText(t, sent(p)[2].Prompt, "*** ***")
	if calls := rowsOf(t, p.Trace, trace.ToolCall); len(calls) != 3 || calls[0].Message != "curl -u ***" {
		t.Errorf("the tool calls are %+v", calls)
	}
}
