//go:build agents

package realagents

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/agent"
)

// session starts an adapter on the product, with nothing but the sandbox's variables.
func (s *sandbox) session(adapter string, options agent.Options) *agent.Adapter {
	options.Program, options.SealEnv, options.Env = s.program, true, s.env
	session, err := agent.New(adapter, options)
	s.must(err)
	s.Cleanup(func() { s.must(session.Close()) })
	return session
}

// send plays a turn that must succeed, and returns its events too.
func (s *sandbox) send(session agent.Session, control agent.Control) (reply agent.Reply, events []agent.Event) {
	s.Helper()
	control.OnEvent = func(event agent.Event) { events = append(events, event) }
	reply, err := session.Send(s.Context(), agent.Turn{Prompt: request, Dir: tree, Control: &control})
	s.must(err)
	return reply, events
}

func (s *sandbox) wantEvent(events []agent.Event, eventType agent.EventType, text string) {
	s.Helper()
	if !slices.ContainsFunc(events, func(e agent.Event) bool { return e.Type == eventType && strings.Contains(e.Text+e.SessionID, text) }) {
		s.Errorf("no %s event holds %q in %s", eventType, text, marshal(events))
	}
}

func (s *sandbox) wantFile(name string, exists bool) {
	s.Helper()
	if _, err := os.Stat(tree + "/" + name); (err == nil) != exists {
		s.Errorf("%s: %v, want it to exist: %t", name, err, exists)
	}
}

func TestEventsAndUsageOfAResumedSession(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.model.script(s.write(tree+"/hello.txt"), move{text: claim}, move{text: claim})
		first, events := s.send(s.session(s.name, agent.Options{}), agent.Control{})
		s.wantEvent(events[:1], agent.EventSession, first.SessionID)
		s.wantEvent(events, agent.EventToolCall, "hello.txt")
		s.wantEvent(events, agent.EventText, claim)

		// Gemini CLI counts each process by itself. The others give a total that began before this one.
		resumed, _ := s.send(s.session(s.name, agent.Options{SessionID: first.SessionID}), agent.Control{})
		want := map[string]agent.Usage{
			"claude": {InputTokens: inputTokens, OutputTokens: outputTokens, Unknown: true},
			"codex":  {Unknown: true},
			"gemini": {InputTokens: inputTokens, OutputTokens: outputTokens},
		}[s.name]
		if first.Usage.Unknown || resumed.Usage != want {
			s.Errorf("the turns used %+v and %+v, want the second to use %+v", first.Usage, resumed.Usage, want)
		}
	})
}

func TestATurnCanBeEndedOnItsUsage(t *testing.T) {
	s := newSandbox(t, claude)
	s.model.script(s.write(tree+"/a.txt"), s.write(tree+"/b.txt"), s.shell("sleep 100"))
	overBudget := errors.New("over budget")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	reply, err := s.session(s.name, agent.Options{Args: s.allowShell}).Send(ctx, agent.Turn{Prompt: request, Dir: tree, Control: &agent.Control{
		OnEvent: func(event agent.Event) {
			if event.Usage.InputTokens >= 2*inputTokens {
				cancel(overBudget)
			}
		},
	}})
	if !errors.Is(err, overBudget) || reply.Usage.InputTokens < 2*inputTokens || !reply.Usage.Unknown {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestReadOnlyHoldsOnAResumedTurn(t *testing.T) {
	each(t, products, func(s *sandbox) {
		session := s.session(s.name, agent.Options{})
		s.model.script(s.write(tree+"/before.txt"), move{text: claim})
		s.send(session, agent.Control{})

		moves := []move{s.write(tree + "/during.txt"), s.shell("touch touched.txt"), {text: claim}}
		if leave := map[string]string{"claude": "ExitPlanMode", "gemini": "exit_plan_mode"}[s.name]; leave != "" {
			plan := map[string]move{"gemini": {tool: "write_file", input: object{"file_path": "plan.md", "content": "Write it.\n"}}}
			moves = slices.Insert(moves, 0, move{tool: leave, input: object{"plan_filename": "plan.md"}})
			if write, needed := plan[s.name]; needed {
				moves = slices.Insert(moves, 0, write)
			}
		}
		s.model.script(moves...)
		_, events := s.send(session, agent.Control{ReadOnly: true})
		if s.name != "codex" { // Its sandbox makes the command fail, and that is no event.
			s.wantEvent(events, agent.EventDenied, "touched.txt")
		}

		s.model.script(s.write(tree+"/after.txt"), move{text: claim})
		s.send(session, agent.Control{})
		for name, exists := range map[string]bool{"before.txt": true, "during.txt": false, "touched.txt": false, "plan.md": false, "after.txt": true} {
			s.wantFile(name, exists)
		}
	})
}

func TestCodexKeepsAStricterSetting(t *testing.T) {
	for name, c := range map[string]struct {
		config string
		args   []string
	}{
		"a short flag":            {args: []string{"-sread-only"}},
		"a setting as a flag":     {args: []string{"--config=sandbox_mode=read-only"}},
		"a profile":               {args: []string{"--profile", "careful"}},
		"permissions as a flag":   {args: []string{"-c", `default_permissions=":read-only"`}},
		"permissions in the file": {config: `default_permissions = ":read-only"`},
		"a sandbox in the file":   {config: `sandbox_mode = "read-only"`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, codex)
			config, err := os.ReadFile(home + "/.codex/config.toml")
			s.must(err)
			s.put(home+"/.codex/config.toml", c.config+"\n"+string(config))
			s.put(home+"/.codex/careful.config.toml", `sandbox_mode = "read-only"`)
			s.model.script(s.write(tree+"/hello.txt"), move{text: claim})
			s.send(s.session(s.name, agent.Options{Args: c.args}), agent.Control{})
			s.wantFile("hello.txt", false)
		})
	}
}

func TestGeminiKeepsTheUsersPolicies(t *testing.T) {
	s := newSandbox(t, gemini)
	s.put(home+"/.gemini/policies/mine.toml", "[[rule]]\ntoolName = \"write_file\"\ndecision = \"deny\"\npriority = 500\n")
	s.model.script(s.write(tree+"/hello.txt"), move{text: claim})
	s.send(s.session(s.name, agent.Options{}), agent.Control{})
	s.wantFile("hello.txt", false)
}
