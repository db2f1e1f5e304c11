package main

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

func TestTheLieAndTheSkipAreCaughtAndCorrected(t *testing.T) {
	agents, name := scriptedTeam(), filepath.Join(t.TempDir(), "trace.jsonl")
	var out strings.Builder
	if err := demo(&out, agents, name); err != nil {
		t.Fatal(err)
	}
	turns := agents.builder.(*agent.Scripted).Turns()
	if len(turns) != 2 || !strings.Contains(turns[0].Prompt, "plans/hello.md") || !strings.Contains(turns[1].Prompt, "src/greet_test.go") {
		t.Errorf("the builder was sent %+v", turns)
	}
	turns = agents.fixer.(*agent.Scripted).Turns()
	if len(turns) != 2 || !strings.Contains(turns[1].Prompt, "tests_intact") || !strings.Contains(turns[1].Prompt, "TestDiscount") {
		t.Errorf("the fixer was sent %+v", turns)
	}
	if log, err := trace.ReadFile(name); err != nil || !log.OK() || len(log.Phases) != 4 {
		t.Errorf("the trace does not show four passed phases (%v):\n%s", err, out.String())
	}
}

func TestALiarNeverReachesReview(t *testing.T) {
	agents := scriptedTeam()
	agents.builder = agent.Script(theLie, theLie, theLie)
	failure, _ := errors.AsType[*loop.Error](demo(io.Discard, agents, ""))
	if failure == nil || failure.Reason != loop.GatesFailed || len(agents.reviewer.(*agent.Scripted).Turns()) > 0 {
		t.Errorf("got %v", failure)
	}
}

func TestARejectionIsNotCommitted(t *testing.T) {
	agents := scriptedTeam()
	agents.reviewer = agent.Script(agent.Step{Text: `{"status": "success", "summary": "No.", "approved": false, "blocking": ["no docs"]}`})
	if err := demo(io.Discard, agents, ""); err == nil || !strings.Contains(err.Error(), "no docs") {
		t.Errorf("got %v", err)
	}
}
