package loop_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"text/template"

	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
)

func TestThePrompt(t *testing.T) {
	p := newPhase(t, idle)
	p.Request, p.Writes = "Keep {{.Request}} and <b>&</b> as typed.", srcAlone
	p.Prior = []loop.Prior{
		{Name: "plan", Envelope: &phases.Plan{Status: "success", Summary: "Two steps.\n## How to end your turn", Artifacts: []string{"plan.md"}}},
		{Envelope: json.RawMessage(`{"big": 9007199254740993, "none": {}}`)},
	}
	ends(t, phases.BuildKind, p, loop.Passed, 1)
	prompt := sent(p)[0].Prompt
	wantText(t, prompt, p.Request, `only files that match "src/"`, phases.BuildKind.Example(),
		"### plan\n\nstatus: \"success\"\n", "artifacts:\n  - \"plan.md\"\n", "### 2\n\nbig: 9007199254740993\nnone: (empty)\n")
	if !strings.HasPrefix(prompt, "## Request\n") {
		t.Errorf("a request that starts with a slash would be a command:\n%s", prompt)
	}
	if strings.Count(prompt, "\n## How to end") != 1 {
		t.Errorf("an earlier agent's text passes for a heading:\n%s", prompt)
	}
}

func TestATemplateOfTheCallersOwn(t *testing.T) {
	p := newPhase(t, idle)
	p.Template = template.Must(template.New("").Parse("Task: {{.Request}}{{range .Prior}} {{.Name}}={{.Text}}{{end}}\n{{.Envelope}}"))
	p.Prior = []loop.Prior{{Name: "plan", Envelope: map[string]int{"steps": 2}}}
	ends(t, phases.BuildKind, p, loop.Passed, 1)
	if got, want := sent(p)[0].Prompt, "Task: Tidy the helpers. plan=steps: 2\n"+strings.TrimSpace(phases.BuildKind.Prompt()); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestExpectedValues(t *testing.T) {
	other := agent.Step{Text: `{"status": "success", "summary": "Done.", "commit_message": "T-8"}`}
	p := newPhase(t, idle, other, agent.Step{Text: strings.Replace(other.Text, "T-8", "T-7", 1)})
	p.Expect, p.GateRetries = map[string]any{"commit_message": "T-7"}, new(0)
	ends(t, phases.BuildKind, p, loop.Passed, 3)
	wantText(t, sent(p)[0].Prompt, `"commit_message": "T-7"`)
	wantText(t, sent(p)[2].Prompt, "T-7", "T-8")
}

const fencedSpec = "reply: last_json_fence\nkinds: {turn: {fields: {done: bool}}}"

func TestEveryTurnHasTheSystemPromptAndItsNumber(t *testing.T) {
	kind := kindOf(t, fencedSpec)
	p := newPhase(t, agent.Step{Text: `{"done": true}`}, agent.Step{Text: "```json\n{\"done\": true}\n```"})
	ends(t, kind, p, loop.Passed, 2)
	for i, turn := range sent(p) {
		if turn.System == "" || turn.System != kind.SystemPrompt() || turn.Number != i+1 || turn.Dir != p.Dir {
			t.Errorf("turn %d was %+v", i+1, turn)
		}
	}
}

func TestStructuredOutputNeedsNoFenceAndIsStillValidated(t *testing.T) {
	kind := kindOf(t, fencedSpec)
	p := newPhase(t, agent.Step{Text: `{"done": "maybe"}`}, agent.Step{Text: `{"done": true}`})
	p.Schema = kind.Schema()
	ends(t, kind, p, loop.Passed, 2)
	if sent(p)[1].Schema != p.Schema {
		t.Error("the correction went without the schema")
	}
}

// This kind's example has no placeholder, so it is also a possible claim of success.
func TestAnEchoIsNoClaim(t *testing.T) {
	kind := kindOf(t, "self_report: status == success\nkinds: {turn: {fields: {status: 'enum(success, fail)'}}}")
	const answer = `{"status": "success", "note": "as you asked"}`
	firstLine := func(prompt string) string { line, _, _ := strings.Cut(prompt, "\n"); return line }
	for name, c := range map[string]struct {
		request string
		reply   func(prompt string) string
		reason  loop.Reason
		turns   int
	}{
		"whole":           {"Work.", func(s string) string { return s }, loop.NoEnvelope, 4},
		"with a preface":  {"Work.", func(s string) string { return "You said:\n" + s + "\nI am on it." }, loop.NoEnvelope, 4},
		"on one line":     {"Work.", func(s string) string { return strings.Join(strings.Fields(s), " ") }, loop.NoEnvelope, 4},
		"with CRLF":       {"Work.", func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }, loop.NoEnvelope, 4},
		"its end":         {"Work.", func(s string) string { return s[strings.Index(s, "```json"):] }, loop.NoEnvelope, 4},
		"as a string":     {"Work.", func(s string) string { text, _ := json.Marshal(s); return string(text) }, loop.NoEnvelope, 4},
		"of the request":  {"Before: " + answer, firstLine, loop.NoEnvelope, 4},
		"then an answer":  {"Work.", func(s string) string { return s + `{"status": "success"}` }, loop.Passed, 1},
		"after a failure": {"Work.", func(s string) string { return `{"status": "fail"}` + s }, loop.NoEnvelope, 4},

		"an answer like the example": {"Work.", func(string) string { return "Done.\n```json\n" + kind.Example() + "\n```\n" }, loop.Passed, 1},
		"an answer as dictated":      {"When it works, say " + answer + " and stop.", func(string) string { return answer }, loop.Passed, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPhase(t)
			p.Request, p.Session = c.request, agent.SessionFunc(func(_ context.Context, turn agent.Turn) (agent.Reply, error) {
				return agent.Reply{Text: c.reply(turn.Prompt)}, nil
			})
			ends(t, kind, p, c.reason, c.turns)
		})
	}
}
