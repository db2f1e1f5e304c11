//go:build agents

package realagents

import (
	"net/http"
	"strings"
	"testing"
)

// installHook pastes the settings that envgen prints, for a script that puts each event on the tape.
func (s *sandbox) installHook() {
	s.trustTheWorktree()
	recorder := s.put("/sandbox/hook-recorder", "#!/bin/sh\n{ cat; echo; } | sed '/^$/d' | tee -a "+tape+"/events | envgen \"$@\"\n")
	s.put(s.settings, s.exec(0, "", "envgen", "hook", "--settings", s.name, "--command", recorder, "--trace", traceFile))
}

func (s *sandbox) prompt(status int, text string, args ...string) {
	s.Helper()
	s.exec(status, text, append(append([]string{s.program}, s.headless...), args...)...)
}

// promptWithShell lets the agent run any command. Gemini CLI takes only one flag that sets its approvals.
func (s *sandbox) promptWithShell(text string) {
	s.Helper()
	if s.name == gemini.name {
		s.headless = nil
	}
	s.prompt(0, text, s.allowShell...)
}

func TestHookCorrectsInOneSession(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.installHook()
		s.model.script(s.twoMistakes()...)
		s.prompt(0, request)
		s.wantStory("correct:envelope correct:gates end:passed")
		s.model.wantHistory(request, "End your reply with one JSON object", "Done. {", "All written.", "diff_matches_claims")
		s.exec(0, "", "envgen", "report", traceFile)
		s.record("hook", "corrected")
	})
}

func TestHookLetsGoOnceTheBudgetIsSpent(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.installHook()
		s.model.script(move{text: claim}, move{text: claim}, move{text: claim})
		s.prompt(0, request)
		s.wantStory("correct:gates correct:gates end:gates_failed")
		s.exec(1, "", "envgen", "report", traceFile)
	})
}

func TestHookSpendsNoCorrectionOnAnAPIError(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.installHook()
		s.model.script(s.write(tree+"/hello.txt"), move{status: http.StatusTooManyRequests})
		s.prompt(1, request)
		// Codex and Gemini CLI tell no hook of the error, and Claude Code may exit and end the hook before
		// it has written. Each leaves the phase without an end.
		whole := map[string]string{"claude": "error:rate_limited end:agent_error"}[s.name]
		stories, _ := s.stories()
		story := strings.Join(stories, "; ")
		if !strings.HasPrefix(whole, story) {
			s.Fatalf("the phase tells %q, want %q or its beginning", story, whole)
		}
		s.exec(1, "", "envgen", "report", traceFile)

		s.model.script(move{text: claim})
		s.prompt(0, "Go on.", s.resume...)
		s.wantPassed("Go on.")
		if story == whole {
			s.record("hook", "interrupted")
		}
	})
}

func TestHookKeepsItsWorktreeWhenTheShellMoves(t *testing.T) {
	s := newSandbox(t, claude)
	s.installHook()
	s.put(tree+"/vendored/README", "A repository of its own.\n")
	s.exec(0, "", "git", "init", "-q", "vendored")
	s.model.script(move{tool: "Bash", input: object{"command": "cd vendored"}}, s.write(tree+"/hello.txt"), move{text: claim})
	s.prompt(0, request, "--allowedTools", "Bash(cd *)")
	s.wantStory("end:passed")
	s.exec(0, "", "grep", "-q", `"cwd":"`+tree+`/vendored"`, tape+"/events")
}
