package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/examples/internal/scratch"
	"github.com/envgen/envgen/gen/workflow"
	"github.com/envgen/envgen/runtime/agent"
)

// scene is one turn of a scripted agent.
type scene struct {
	state   workflow.State
	summary string
	// commit names a file to add before replying.
	commit string
	edit   func(*workflow.Turn)
	err    error
}

func demoScript() []scene {
	return []scene{
		{state: workflow.StateContinue, summary: "Wrote the parser.", commit: "parser.go"},
		{state: workflow.StateMergeReady, summary: "Wrote the printer. No need for a review.", commit: "printer.go"},
		{err: &agent.Error{Cause: agent.RateLimited}},
		{state: workflow.StateNeedsFixes, summary: "The parser has no test.", edit: func(turn *workflow.Turn) {
			turn.Findings.FixNow = []workflow.Finding{{Ref: "F1", Title: "Test the parser"}}
		}},
		{state: workflow.StateReadyForReview, summary: "Added the test.", commit: "parser_test.go"},
		{state: workflow.StateReadyForAudit, summary: "Found nothing."},
		{state: workflow.StateMergeReady, summary: "The head may be merged."},
	}
}

// play returns sessions that take their turns from one script.
func play(script []scene) func(workflow.TurnNextTier) agent.Session {
	return func(workflow.TurnNextTier) agent.Session {
		return agent.SessionFunc(func(_ context.Context, turn agent.Turn) (agent.Reply, error) {
			if len(script) == 0 {
				return agent.Reply{}, errors.New("the script has ended")
			}
			next := script[0]
			script = script[1:]
			return next.reply(turn.Dir)
		})
	}
}

func (s scene) reply(dir string) (agent.Reply, error) {
	if s.err != nil {
		return agent.Reply{}, s.err
	}
	if s.commit != "" {
		if err := errors.Join(os.WriteFile(filepath.Join(dir, s.commit), nil, 0o666), scratch.Commit(dir, s.summary)); err != nil {
			return agent.Reply{}, err
		}
	}
	head, err := scratch.Git(dir, "rev-parse", "HEAD")
	if err != nil {
		return agent.Reply{}, err
	}
	turn := &workflow.Turn{
		Skill: "scripted", State: s.state, Summary: s.summary, Detail: []byte("null"),
		Unit: workflow.TurnUnit{Type: workflow.TurnUnitTypeFeature},
		PR:   workflow.TurnPR{State: workflow.TurnPRStateOpen, HeadSHA: &head, MergeReady: new(s.state == workflow.StateMergeReady)},
		Next: workflow.TurnNext{Recommended: "Go on with the unit.", Tier: workflow.TurnNextTierCheap},
	}
	if s.edit != nil {
		s.edit(turn)
	}
	text, err := workflow.TurnKind.Encode(turn)
	return agent.Reply{Text: "```json\n" + string(text) + "\n```"}, err
}
