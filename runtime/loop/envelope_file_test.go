package loop_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
)

const resultFile = "out/result.json"

func filing(text string) agent.Step {
	return agent.Step{Write: map[string]string{resultFile: text}, Text: "It is in the file."}
}

func filePhase(t *testing.T, steps ...agent.Step) loop.Phase {
	p := newPhase(t, steps...)
	p.EnvelopeFile, p.EnvelopeRetries = resultFile, new(1)
	return p
}

func TestTheFileTakesTheReplysPlace(t *testing.T) {
	p := filePhase(t, idle, filing("\uFEFF"+idle.Text+"\r\n"))
	p.Writes = []string{} // The file is neither a change nor a violation.
	ends(t, phases.BuildKind, p, loop.Passed, 2)
	for _, turn := range sent(p) {
		wantText(t, turn.Prompt, filepath.Join(p.Dir, resultFile))
	}
}

func TestTheFileNeedsNoFence(t *testing.T) {
	ends(t, kindOf(t, fencedSpec), filePhase(t, filing(`{"done": true}`)), loop.Passed, 1)
}

func TestAFileFromBeforeThePhaseIsKeptAndNeverCounts(t *testing.T) {
	p := filePhase(t, idle, idle)
	write(t, p.Dir, resultFile, idle.Text)
	wantText(t, ends(t, phases.BuildKind, p, loop.NoEnvelope, 2).Message, "not written in this turn")
	wantContent(t, p.Dir, resultFile+".previous", idle.Text)
}

func TestAFileWrittenAgainCounts(t *testing.T) {
	p := filePhase(t, filing(idle.Text))
	write(t, p.Dir, resultFile, idle.Text)
	ends(t, phases.BuildKind, p, loop.Passed, 1)
}

func TestAFileFromAnEarlierTurnNeverCounts(t *testing.T) {
	ends(t, phases.BuildKind, filePhase(t, filing(lies.Text), works, works), loop.NoEnvelope, 3)
}

func TestAFileThatGitBringsBackNeverCounts(t *testing.T) {
	resets := agent.Step{Do: func(_ context.Context, turn agent.Turn) error {
		git(t, turn.Dir, "reset", "--hard")
		return nil
	}}
	p := filePhase(t, resets, resets)
	p.Snapshots = gates.Options{}
	write(t, p.Dir, resultFile, idle.Text)
	git(t, p.Dir, "init")
	git(t, p.Dir, "add", "-A")
	git(t, p.Dir, "commit", "-m", "Start")
	wantText(t, ends(t, phases.BuildKind, p, loop.NoEnvelope, 2).Message, "what git had before")
}

func TestALinkToAStaleFileNeverCounts(t *testing.T) {
	links := agent.Step{Do: func(_ context.Context, turn agent.Turn) error {
		if err := os.Symlink("result.json.previous", filepath.Join(turn.Dir, resultFile)); err != nil {
			t.Skip(err)
		}
		return nil
	}}
	p := filePhase(t, links, links)
	write(t, p.Dir, resultFile, idle.Text)
	wantText(t, ends(t, phases.BuildKind, p, loop.NoEnvelope, 2).Message, "not a plain file")
}

func TestTheFileIsNotTheTrace(t *testing.T) {
	p := newPhase(t, idle)
	p.Trace, p.EnvelopeFile = openTrace(t, p.Dir), "trace.jsonl"
	wantText(t, ends(t, phases.BuildKind, p, loop.NotChecked, 0).Message, "both")
}
