//go:build agents

package realagents

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/agent"
)

// runACP runs a phase through a script that puts what the agent says on the tape.
func (s *sandbox) runACP(status int, args ...string) runResult {
	s.Helper()
	s.trustTheWorktree()
	recorder := s.put("/sandbox/recorder", fmt.Sprintf("#!/bin/sh\n%s %s | tee -a %s/said\n", s.program, strings.Join(s.acp, " "), tape))
	return s.runWith(agent.ACP, recorder, status, args...)
}

func TestACPCorrectsInOneSession(t *testing.T) {
	each(t, acpAgents, func(s *sandbox) {
		s.model.script(s.twoMistakes()...)
		s.runACP(0)
		phase := s.wantStory("correct:envelope correct:gates end:passed")
		s.model.wantHistory(request, "Done. {", "All written.", "diff_matches_claims")
		if got := phase.Usage; got.InputTokens != 4*inputTokens || got.OutputTokens != 4*outputTokens || got.Unknown {
			s.Errorf("the usage is %+v, want that of 4 requests", got)
		}
		s.record("run", "acp-corrected")
	})
}

func TestACPGoesOnInANewProcessAfterARateLimit(t *testing.T) {
	each(t, acpAgents, func(s *sandbox) {
		s.model.script(s.write(tree+"/hello.txt"), move{status: http.StatusTooManyRequests})
		first := s.runACP(1)
		s.wantStory("error:rate_limited end:agent_error")
		s.record("run", "acp-429")
		s.model.script(move{text: claim})
		s.runACP(0, "--since", first.Snapshot, "--session", first.Session)
		s.model.wantHistory(tree + "/hello.txt")
	})
}

func TestACPTakesNoDraftFromABrokenStream(t *testing.T) {
	each(t, []product{codexBridge, gemini}, func(s *sandbox) {
		s.allowRetries()
		s.model.script(s.brokenSuccess())
		s.runACP(1)
		s.wantStory("error:unavailable end:agent_error")
		s.record("run", "acp-broken")
	})
}

func TestACPTakesNoDraftThatARetryReplaced(t *testing.T) {
	each(t, []product{codexBridge, gemini}, func(s *sandbox) {
		s.allowRetries()
		s.model.script(s.discardedSuccess()...)
		s.runACP(1)
		s.wantStory("correct:envelope end:reported_failure")
		s.record("run", "acp-retried")
	})
}

// The second session shows that a resumed one asks too.
func TestACPAgentsAskAndKeepToTheBoundary(t *testing.T) {
	each(t, acpAgents, func(s *sandbox) {
		s.trustTheWorktree()
		s.put(home+"/.claude/settings.json", `{"permissions": {"defaultMode": "acceptEdits"}}`)
		s.model.script(s.write(tree+"/protected.txt"), move{text: claim})
		control := agent.Control{MayWrite: func(path string) bool { return path != "protected.txt" }}
		first := s.session(agent.ACP, agent.Options{Args: s.acp})
		reply, events := s.send(first, control)
		s.wantEvent(events, agent.EventDenied, "protected.txt")
		s.model.script(s.write(tree+"/hello.txt"), move{text: claim})
		_, events = s.send(first, control)
		s.wantEvent(events, agent.EventToolCall, "hello.txt")
		s.must(first.Close())

		s.model.script(s.write(tree+"/review.txt"), s.shell("touch touched.txt"), move{text: claim})
		s.send(s.session(agent.ACP, agent.Options{Args: s.acp, SessionID: reply.SessionID}), agent.Control{ReadOnly: true})
		for name, exists := range map[string]bool{"protected.txt": false, "hello.txt": true, "review.txt": false, "touched.txt": false} {
			s.wantFile(name, exists)
		}
	})
}
