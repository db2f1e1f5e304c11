package loop_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
)

func costing(step agent.Step, usage agent.Usage) agent.Step {
	step.Usage = usage
	return step
}

func TestBudgets(t *testing.T) {
	much := agent.Usage{InputTokens: 900, OutputTokens: 200, CostUSD: 2}
	reportsAsItGoes := agent.Step{Text: idle.Text, Events: []agent.Event{{Type: agent.EventUsage, Usage: much}}}
	for name, c := range map[string]struct {
		budget loop.Budget
		steps  []agent.Step
		reason loop.Reason
		turns  int
	}{
		"a valid reply is still judged": {loop.Budget{Tokens: 1000}, []agent.Step{costing(works, much)}, loop.Passed, 1},
		"no correction past the tokens": {loop.Budget{Tokens: 1000}, []agent.Step{costing(lies, much), works}, loop.OverBudget, 1},
		"no correction past the money":  {loop.Budget{CostUSD: 3}, []agent.Step{costing(prose, much), costing(prose, much), works}, loop.OverBudget, 2},
		"within the budget":             {loop.Budget{Tokens: 2000, CostUSD: 3, Time: time.Hour}, []agent.Step{costing(lies, much), works}, loop.Passed, 2},
		"stopped during the turn":       {loop.Budget{Tokens: 1000}, []agent.Step{reportsAsItGoes}, loop.OverBudget, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPhase(t, c.steps...)
			p.Budget = c.budget
			result, err := run(t, phases.BuildKind, p, c.reason, c.turns)
			if errors.Is(err, loop.ErrOverBudget) != (c.reason == loop.OverBudget) || result.Usage.InputTokens < much.InputTokens {
				t.Errorf("got %v with %+v", err, result.Usage)
			}
		})
	}
}

func TestATurnIsStoppedWhenThePhasesTimeIsUp(t *testing.T) {
	p := newPhase(t)
	p.Budget.Time, p.Writes = 50*time.Millisecond, srcAlone
	p.Session = agent.SessionFunc(func(ctx context.Context, turn agent.Turn) (agent.Reply, error) {
		write(t, turn.Dir, "docs/guide.md", "new")
		<-ctx.Done()
		return agent.Reply{}, ctx.Err()
	})
	// On a busy machine the time may be up before the turn is sent.
	if result, _ := loop.Run(t.Context(), phases.BuildKind, p); result.Reason != loop.OverBudget || result.Usage.Unknown != (result.Turns == 1) {
		t.Errorf("got %s after %d turns, with %+v", result.Reason, result.Turns, result.Usage)
	}
	wantContent(t, p.Dir, "docs/guide.md", original)
}
