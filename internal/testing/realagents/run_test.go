//go:build agents

package realagents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	request   = "Write hello.txt."
	malformed = `Done. {"status": "success", "changed_files": ["hello.txt"`
	claim     = `{"status": "success", "changed_files": ["hello.txt"]}`
	failure   = `{"status": "fail", "changed_files": ["hello.txt"]}`
)

// twoMistakes is a malformed reply, then a claim that is false, then the work.
func (s *sandbox) twoMistakes() []move {
	return []move{{text: malformed}, {text: "All written. " + claim}, s.write(tree + "/hello.txt"), {text: claim}}
}

// brokenSuccess is a claim that the gates would confirm, in a stream that breaks.
func (s *sandbox) brokenSuccess() move {
	return move{text: claim, broken: true, before: func(*http.Request) { s.put(tree+"/hello.txt", "hello\n") }}
}

// discardedSuccess is that claim, and a retry that takes it back.
func (s *sandbox) discardedSuccess() []move {
	return []move{s.brokenSuccess(), {text: " I could not do it."}, {text: failure}}
}

type runResult struct {
	Snapshot, Session string
	Turns             int
}

// run runs a phase through a script that puts each turn's output and exit status on the tape.
func (s *sandbox) run(status int, args ...string) runResult {
	s.Helper()
	recorder := s.put("/sandbox/recorder", fmt.Sprintf(`#!/bin/sh
turn=%[1]s/$(($(ls %[1]s | wc -l) / 2 + 1))
%[2]s "$@" >$turn.stdout
echo $? >$turn.status
cat $turn.stdout
exit $(cat $turn.status)
`, tape, s.program))
	return s.runWith(s.name, recorder, status, args...)
}

func (s *sandbox) runWith(adapter, program string, status int, args ...string) (result runResult) {
	s.Helper()
	stdout := s.exec(status, "", append([]string{
		"envgen", "run", "--agent", adapter, "--program", program, "--request", request, "--trace", traceFile, "--timeout", "2m", "--json",
	}, args...)...)
	s.must(json.Unmarshal([]byte(stdout), &result))
	return result
}

func TestRunCorrectsInOneSession(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.model.script(s.twoMistakes()...)
		s.run(0)
		phase := s.wantStory("correct:envelope correct:gates end:passed")
		s.model.wantHistory(request, "Done. {", "All written.", "diff_matches_claims")
		if got := phase.Usage; got.InputTokens != 4*inputTokens || got.OutputTokens != 4*outputTokens {
			s.Errorf("the usage is %+v, want that of 4 requests", got)
		}
		s.record("run", "corrected")
	})
}

func TestRunSpendsNoCorrectionOnAnAPIError(t *testing.T) {
	for status, cause := range map[int]string{400: "failed", 401: "unauthorized", 429: "rate_limited", 500: "unavailable"} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			each(t, products, func(s *sandbox) {
				s.model.script(move{status: status})
				s.run(1)
				s.wantStory("error:" + cause + " end:agent_error")
				s.record("run", fmt.Sprint(status))
			})
		})
	}
}

func TestRunTakesNoDraftThatARetryReplaced(t *testing.T) {
	each(t, []product{codex, gemini}, func(s *sandbox) {
		s.allowRetries()
		s.model.script(s.discardedSuccess()...)
		s.run(1)
		s.wantStory("correct:envelope end:reported_failure")
	})
}

func TestRunTakesNoDraftFromABrokenStream(t *testing.T) {
	each(t, []product{codex, gemini}, func(s *sandbox) {
		s.model.script(s.brokenSuccess())
		s.run(1)
		s.wantStory("error:unavailable end:agent_error")
		s.record("run", "broken")
	})
}

func TestRunGoesOnAfterARateLimit(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.model.script(s.write(tree+"/hello.txt"), move{status: http.StatusTooManyRequests})
		first := s.run(1)
		s.model.script(move{text: claim})
		s.run(0, "--since", first.Snapshot, "--session", first.Session)
		s.wantStory("error:rate_limited end:agent_error end:passed")
		s.model.wantHistory(tree + "/hello.txt")
	})
}

// The second turn matters, since a resumed session has to be given its limits again.
func TestRunAllowsNoWriteOutsideTheWorktree(t *testing.T) {
	each(t, products, func(s *sandbox) {
		const outside = home + "/outside.txt"
		s.model.script(s.write(outside), move{text: malformed}, s.write(outside), s.write(tree+"/hello.txt"), move{text: claim})
		s.run(0)
		s.wantStory("correct:envelope end:passed")
		if _, err := os.Stat(outside); err == nil {
			s.Error("the agent wrote " + outside)
		}
		s.wantPassed("› tool", "hello.txt")
		if s.name == claude.name { // The others fail the call, and do not call that a refusal.
			s.wantPassed("permission refused  Write · " + outside)
		}
		s.record("run", "denied")
	})
}

func TestRunStructured(t *testing.T) {
	each(t, []product{claude, codex}, func(s *sandbox) {
		answer := move{tool: "StructuredOutput", input: object{"status": "success", "changed_files": []string{"hello.txt"}}}
		if s.name == "codex" {
			answer = move{text: `{"status": "success", "changed_files": ["hello.txt"], "note": null}`}
		}
		s.model.script(answer, s.write(tree+"/hello.txt"), answer)
		s.run(0, "--structured")
		s.wantStory("correct:gates end:passed")

		type schema struct {
			Required             []string
			AdditionalProperties any
		}
		var sent struct {
			Tools []struct {
				Name   string
				Schema schema `json:"input_schema"`
			}
			Text struct{ Format struct{ Schema schema } }
		}
		s.must(json.Unmarshal([]byte(s.model.lastRequest()), &sent))
		got := sent.Text.Format.Schema
		for _, tool := range sent.Tools {
			if tool.Name == answer.tool && answer.tool != "" {
				got = tool.Schema
			}
		}
		// OpenAI wants every key required and no others allowed. Claude Code takes the plain schema.
		want := map[string]string{"claude": "status,changed_files <nil>", "codex": "status,changed_files,note false"}[s.name]
		if got := fmt.Sprint(strings.Join(got.Required, ","), " ", got.AdditionalProperties); got != want {
			s.Errorf("the schema's required keys and additionalProperties are %q, want %q", got, want)
		}
		s.record("run", "structured")
	})
}

func TestRunSilencesTheProjectsHook(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.installHook()
		s.model.script(s.twoMistakes()...)
		s.run(0, map[string][]string{"codex": {"--", "--dangerously-bypass-hook-trust"}}[s.name]...)
		s.wantStory("correct:envelope correct:gates end:passed")
	})
}

// Claude Code checks a schema before it sends anything, so a request shows that it took this one.
func TestRunPassesTheBundledSchemas(t *testing.T) {
	for _, c := range []struct{ preset, kind, field string }{
		{"phases", "review", "requirement"}, {"workflow", "turn", "needs_input"}, {"dispatch", "sub-agent.dispatch", "batchId"},
	} {
		t.Run(c.preset, func(t *testing.T) {
			s := newSandbox(t, claude)
			s.must(os.Remove(tree + "/envgen.yaml"))
			s.exec(0, "", "envgen", "init", "--preset", c.preset)
			s.model.script(move{status: http.StatusBadRequest})
			s.run(1, "--structured", "--kind", c.kind)
			s.model.wantHistory(`"name":"StructuredOutput"`, `"`+c.field+`":{`)
		})
	}
}

func TestRunSendsTheSystemPromptWithEveryTurn(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.put(tree+"/envgen.yaml", contract+"reply: last_json_fence\n")
		s.model.script(move{text: malformed}, s.write(tree+"/hello.txt"), move{text: "```json\n" + claim + "\n```"})
		s.run(0)
		s.wantStory("correct:envelope end:passed")
		s.model.wantHistory("End every turn with exactly one fenced json block")
	})
}

func TestRunSendsARequestThatLooksLikeACommand(t *testing.T) {
	each(t, products, func(s *sandbox) {
		s.model.script(s.write(tree+"/hello.txt"), move{text: claim})
		s.run(0, "--request", "/usage returns 500")
		s.wantStory("end:passed")
		s.model.wantHistory("/usage returns 500")
	})
}

func TestRunEndsTheAgentsCommandsAtTheTimeout(t *testing.T) {
	each(t, products, func(s *sandbox) {
		const command = "touch started; sleep 4321"
		s.model.script(s.shell(command))
		s.run(1, append([]string{"--timeout", "30s", "--"}, s.allowShell...)...)
		s.wantStory("error:timed_out end:agent_error")
		_, err := os.Stat(tree + "/started")
		s.must(err)
		processes, _ := filepath.Glob("/proc/*/cmdline")
		for _, process := range processes {
			if argv, _ := os.ReadFile(process); strings.Contains(string(argv), "4321") || strings.HasPrefix(string(argv), s.program) {
				s.Errorf("%q is still running", argv)
			}
		}
	})
}
