package main

import (
	"slices"

	"github.com/envgen/envgen/gen/workflow"
)

// The steps that a driver takes. The first three are phases, and go into the trace by these names.
const (
	work   = "work"
	review = "review"
	audit  = "audit"
	merge  = "merge"
	stop   = "stop"
)

// done is a step whose envelope the driver may route on.
type done struct {
	step string
	*workflow.Turn
}

// move is what to do next. For a stop, the request is the reason.
type move struct {
	step, request string
	tier          workflow.TurnNextTier
}

// route decides from the history and the branch's head alone, so a restarted driver decides the same.
func route(history []done, head string) move {
	if len(history) == 0 {
		return move{work, "Take the next unit.", workflow.TurnNextTierStrong}
	}
	last := history[len(history)-1]
	recommended := move{work, last.Next.Recommended, last.Next.Tier}
	switch {
	case last.IsRunHalt():
		return move{step: stop, request: "halted: " + last.Summary}
	case last.State == workflow.StateMerged:
		return move{step: stop, request: "an agent merged, which this driver does not permit"}
	case !last.State.IsProceeding():
		return move{step: stop, request: string(last.State) + ": " + last.State.Action()}
	case last.State == workflow.StateContinue, last.State == workflow.StateNeedsFixes,
		last.State == workflow.StateOK && !last.IsGatePending():
		return recommended

	// An agent can say that a check is pending, but only the driver's own record says that it is not.
	case last.State == workflow.StateReadyForReview, isTrue(last.Gates.ReviewPending),
		!cleared(history, review, workflow.StateReadyForAudit, head):
		return move{review, "Review the branch at " + head + ".", workflow.TurnNextTierStrong}
	case last.step != audit, isTrue(last.Gates.AuditPending), !isTrue(last.PR.MergeReady),
		!cleared(history, audit, workflow.StateMergeReady, head):
		return move{audit, "Audit the branch at " + head + " for merging.", workflow.TurnNextTierStrong}
	}
	return move{step: merge}
}

// cleared reports whether the latest step of that name ended in state, for this head.
func cleared(history []done, step string, state workflow.State, head string) bool {
	for _, d := range slices.Backward(history) {
		if d.step == step {
			return d.State == state && d.PR.HeadSHA != nil && *d.PR.HeadSHA == head
		}
	}
	return false
}

func isTrue(b *bool) bool { return b != nil && *b }
