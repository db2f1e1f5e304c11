//go:build agents

package realagents

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/agent"
)

// Each test here holds the hook to one of its hosts' own rules. Where the hook leaves no trace of the
// rule, a plain hook shows that the host still has it.

// promptEvent and stopEvent are the product's names for the two events.
func (s *sandbox) promptEvent() string {
	if s.name == gemini.name {
		return "BeforeAgent"
	}
	return "UserPromptSubmit"
}

func (s *sandbox) stopEvent() string {
	if s.name == gemini.name {
		return "AfterAgent"
	}
	return "Stop"
}

// addHook adds a shell command to the project's settings, beside the hooks that are there.
func (s *sandbox) addHook(event, command string) {
	s.trustTheWorktree()
	settings := map[string]map[string][]any{"hooks": {}}
	if text, err := os.ReadFile(s.settings); err == nil {
		s.must(json.Unmarshal(text, &settings))
	}
	settings["hooks"][event] = append(settings["hooks"][event], object{"hooks": []object{{"type": "command", "command": command}}})
	s.put(s.settings, marshal(settings))
}

func (s *sandbox) wantNoTrace() {
	s.Helper()
	if _, err := os.Stat(traceFile); err == nil {
		s.Error("the hook has written a trace")
	}
}

func TestHostTakesAFailedCommandForABlock(t *testing.T) {
	each(t, products, func(s *sandbox) {
		// Go exits 2 where it finds no tool, and the shell 127 where it finds no program.
		failing := "sh -c 'echo no tool >&2; exit 2'"
		if s.name == gemini.name {
			failing = "no-such-program"
		}
		s.addHook(s.promptEvent(), failing)
		s.model.script()
		s.prompt(0, request) // The script is empty, so a request would fail the test.

		s.put(s.settings, s.exec(0, "", "envgen", "hook", "--settings", s.name, "--command", failing))
		s.model.script(move{text: claim})
		s.prompt(0, request)
		s.model.wantHistory(request)
	})
}

func TestHostCutsLongContext(t *testing.T) {
	each(t, []product{claude, codex}, func(s *sandbox) {
		filler := strings.Repeat("Some words. ", 500)
		s.addHook(s.promptEvent(), "cat "+s.put("/sandbox/long.json", marshal(object{"hookSpecificOutput": object{
			"hookEventName": s.promptEvent(), "additionalContext": "BEGINNING " + filler + "MIDDLE " + filler,
		}})))
		s.model.script(move{text: claim})
		s.prompt(0, request)
		if s.model.wantHistory("BEGINNING"); strings.Contains(s.model.lastRequest(), "MIDDLE") {
			s.Error("all 12,000 characters arrived")
		}
	})
}

func TestHostPassesOnTheLongestTextsWhole(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.put(tree+"/envgen.yaml", contract+"    doc: "+strings.Repeat("Some words. ", 1000)+"\n")
		s.installHook()
		s.model.script(s.shell(fmt.Sprintf("for i in $(seq 200); do touch %s$i; done", strings.Repeat("long-", 30))),
			move{text: claim}, move{text: failure})
		s.promptWithShell(request)
		log := s.wantStories("correct:gates end:reported_failure")

		sent := s.model.lastTexts()
		for _, row := range log.Rows {
			// The request stands ahead of the instructions in the trace, and apart from them on the wire.
			text := strings.TrimSpace(strings.TrimPrefix(row.Text, request))
			if told := row.Type == "prompt" || row.Type == "correction"; told && (len(text) < 4000 || !strings.Contains(sent, text)) {
				s.Errorf("the %s of %d bytes is short, or did not arrive whole", row.Type, len(text))
			}
		}
	})
}

func TestHostGoesOnWithThePhaseAfterAnotherHooksBlock(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.installHook()
		s.addHook(s.stopEvent(), `mkdir /sandbox/blocked 2>/dev/null && echo '{"decision": "block", "reason": "Run the linter."}' || echo {}`)
		s.model.script(s.write(tree+"/hello.txt"), move{text: claim},
			s.write(tree+"/lint.txt"), move{text: `{"status": "success", "changed_files": ["hello.txt", "lint.txt"]}`})
		s.prompt(0, request)
		if s.name == gemini.name {
			s.wantStories("end:passed end:passed", "end:idle")
		} else {
			s.wantStory("end:passed end:passed")
		}
		s.wantPassed("lint.txt")
	})
}

func TestGeminiEscapesThePlaceholders(t *testing.T) {
	s := newSandbox(t, gemini)
	s.put(tree+"/envgen.yaml", strings.Replace(contract, "note?: string(..40)", "note: string -- What happened.", 1))
	s.installHook()
	s.model.script(move{text: `{"status": "success", "changed_files": [], "note": "&lt;What happened.&gt;"}`},
		move{text: `{"status": "success", "changed_files": [], "note": "Nothing."}`})
	s.prompt(0, request)
	s.wantStory("correct:envelope end:passed")
	if first := s.model.requests[0]; !strings.Contains(first, "&lt;What happened.&gt;") {
		t.Error("the instructions arrived without an escaped placeholder")
	}
}

func TestGeminiJoinsADraftToTheMessageThatTakesItBack(t *testing.T) {
	s := newSandbox(t, gemini)
	s.installHook()
	draft := s.write(tree + "/hello.txt")
	draft.text = claim
	s.model.script(draft, move{text: "I could not fix it."}, move{text: failure})
	s.prompt(0, request)
	s.wantStory("correct:envelope end:reported_failure")
	s.exec(0, "", "grep", "-q", `"prompt_response":".*success.*I could not fix it`, tape+"/events")
}

func TestGeminiStopsWithNoResponseAfterABrokenStream(t *testing.T) {
	s := newSandbox(t, gemini)
	s.installHook()
	s.model.script(move{broken: true})
	s.prompt(0, request)
	s.wantStory("") // Headless, it exits with no stop at all.

	// An editor's session goes on, and so has a stop.
	s.env = append(s.env, "ENVGEN_HOOK=on")
	editor := s.session(agent.ACP, agent.Options{Args: s.acp})
	_, _ = editor.Send(t.Context(), agent.Turn{Prompt: request, Dir: tree}) // The hook's verdict is the one under test.
	s.wantStories("", "error:failed end:agent_error")
	s.exec(0, "", "grep", "-qF", "[no response text]", tape+"/events")
}

func TestGeminiSkipsTheHookInAnUntrustedFolder(t *testing.T) {
	s := newSandbox(t, gemini)
	s.installHook()
	s.must(os.Remove(home + "/.gemini/trustedFolders.json"))
	s.prompt(55, request) // Headless, it refuses to start.

	s.model.script(move{text: claim})
	s.prompt(0, request, "--skip-trust")
	s.wantNoTrace()
}

func TestGeminiStripsAHooksEnvironmentOnGitHub(t *testing.T) {
	s := newSandbox(t, gemini)
	s.installHook()
	s.addHook(s.promptEvent(), "env >/sandbox/seen")
	s.env = append(s.env, "GITHUB_SHA=0000000", "ENVGEN_HOOK=off")
	s.model.script(move{text: claim})
	s.prompt(0, request)
	s.exec(1, "", "grep", "-q", "ENVGEN_HOOK", "/sandbox/seen")
	s.exec(0, "", "grep", "-q", s.stopEvent(), tape+"/events")
	s.wantNoTrace()
}
