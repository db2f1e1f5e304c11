package main

import (
	"encoding/json"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/envgen/envgen/gen/phases"
)

// Job is the workflow's input.
type Job struct {
	Dir, Request, Trace string
	// Check, if set, is a command that the build must pass.
	Check []string
}

// Turn names one turn of one phase, and has all that it takes to begin that phase.
type Turn struct {
	Job
	PhaseID string
	Number  int
	// Earlier holds the envelopes of the phases before this one.
	Earlier []Envelope
}

// Envelope is what a phase that passed hands on.
type Envelope struct {
	Kind     string
	Document json.RawMessage
}

// Progress is where a phase stands after a turn.
type Progress struct {
	Done, OK        bool
	Reason, Message string
	// Turns is how many turns the phase has had.
	Turns    int
	Document json.RawMessage
}

// Deliver returns the build's commit message once the build has been checked and approved.
func Deliver(ctx workflow.Context, job Job) (string, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 2 * time.Hour,
		// A worker that has been silent for this long is taken for dead, and another gets its turn.
		HeartbeatTimeout: 10 * heartbeat,
		RetryPolicy:      &temporal.RetryPolicy{MaximumInterval: 10 * time.Minute, MaximumAttempts: 20},
	})
	var (
		activities *Activities
		build      phases.Build
		review     phases.Review
	)
	turn := Turn{Job: job}
	for _, stage := range []struct {
		kind           string
		activity, into any
	}{
		{"plan", activities.Plan, new(phases.Plan)}, {"build", activities.Build, &build}, {"review", activities.Review, &review},
	} {
		// The id follows from the workflow's, so an activity that is run again finds the same phase.
		turn.PhaseID = workflow.GetInfo(ctx).OriginalRunID + "-" + stage.kind
		var progress Progress
		for !progress.Done {
			turn.Number = progress.Turns + 1
			if err := workflow.ExecuteActivity(ctx, stage.activity, turn).Get(ctx, &progress); err != nil {
				return "", err
			}
		}
		if !progress.OK {
			return "", temporal.NewNonRetryableApplicationError(stage.kind+": "+progress.Message, progress.Reason, nil)
		}
		if err := json.Unmarshal(progress.Document, stage.into); err != nil {
			return "", err
		}
		turn.Earlier = append(turn.Earlier, Envelope{stage.kind, progress.Document})
	}
	// A review that passed its gates is a sound review. It may still be a rejection.
	if !review.Approved {
		return "", temporal.NewNonRetryableApplicationError(fmt.Sprintf("the review rejected the change: %q", review.Blocking), "rejected", nil)
	}
	return build.CommitMessage, nil
}
