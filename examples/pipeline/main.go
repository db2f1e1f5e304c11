// Pipeline runs a plan, a build and a review, and then a bug fix, each checked against the worktree.
// Its agents are scripted, so it needs no account. The planner strays into src/, the builder claims a
// test that it never wrote, and the fixer skips the test that fails. All three are caught.
//
//	go run ./examples/pipeline -trace trace.jsonl
//	go run ./cmd/envgen report --html report.html trace.jsonl
//
// For real agents, fill the team with sessions from agent.New.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/envgen/envgen/examples/internal/scratch"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

type team struct{ planner, builder, reviewer, fixer agent.Session }

func main() {
	tracePath := flag.String("trace", "", "keep the trace in this `file`")
	flag.Parse()
	if err := demo(os.Stdout, scriptedTeam(), *tracePath); err != nil {
		log.Fatal(err)
	}
}

func demo(out io.Writer, agents team, tracePath string) error {
	root, err := os.MkdirTemp("", "envgen-pipeline-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	dir := filepath.Join(root, "repo")
	if err := scratch.Repo(dir); err != nil {
		return err
	}
	journal, err := trace.Open(cmp.Or(tracePath, filepath.Join(root, "trace.jsonl")))
	if err != nil {
		return err
	}
	ctx, phase := context.Background(), loop.Phase{Dir: dir, Trace: journal, Observer: narrate(out)}
	build, err := pipeline(ctx, agents, phase)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Committing %q: %v\n\n", build.CommitMessage, build.ChangedFiles)
	if err := scratch.Commit(dir, build.CommitMessage); err != nil {
		return err
	}
	return fixBug(ctx, agents.fixer, phase)
}

// pipeline returns the build once it has been checked and approved.
func pipeline(ctx context.Context, agents team, phase loop.Phase) (*phases.Build, error) {
	phase.Session, phase.Writes = agents.planner, []string{"plans/"}
	phase.Request = "Plan a Hello function with a test."
	plan, err := loop.Run(ctx, phases.PlanKind, phase)
	if err != nil {
		return nil, err
	}

	phase.Session, phase.Writes = agents.builder, []string{"src/"}
	phase.Request = "Carry out the plan."
	phase.Prior = append(phase.Prior, loop.Prior{Name: "plan", Envelope: plan.Envelope})
	build, err := loop.Run(ctx, phases.BuildKind, phase)
	if err != nil {
		return nil, err
	}

	phase.Session, phase.Writes = agents.reviewer, []string{} // Read-only.
	phase.Request = "Review the change against the plan."
	phase.Prior = append(phase.Prior, loop.Prior{Name: "build", Envelope: build.Envelope})
	review, err := loop.Run(ctx, phases.ReviewKind, phase)
	if err != nil {
		return nil, err
	}
	// A review that passed its gates is a sound review. It may still be a rejection.
	if !review.Envelope.Approved {
		return nil, fmt.Errorf("the review rejected the change: %q", review.Envelope.Blocking)
	}
	return build.Envelope, nil
}

func narrate(out io.Writer) func(trace.Row) {
	marks := map[bool]string{true: "✓", false: "✗"}
	return func(row trace.Row) {
		switch row.Type {
		case trace.PhaseStart:
			fmt.Fprintf(out, "%s: %s\n", row.Name, row.Request)
		case trace.Reply:
			fmt.Fprintf(out, "  turn %d\n", row.Turn)
		case trace.Refusal:
			fmt.Fprintf(out, "    ✗ reply refused: %s\n", row.Problems[0].Message)
		case trace.GateResult:
			for _, check := range row.Checks {
				note := strings.ReplaceAll(check.Note, "\n", "\n        ")
				fmt.Fprintf(out, "    %s %-20s %s: %s\n", marks[check.OK], row.Gate, check.Item, note)
			}
		case trace.BoundaryViolation:
			for _, violation := range row.Violations {
				fmt.Fprintf(out, "    ⊘ %s is outside the boundary; reverted: %v\n", violation.Path, violation.Reverted)
			}
		case trace.Correction:
			fmt.Fprintf(out, "  ↻ correction %d of %d from the %s budget, on the same session\n", row.Spent, row.Limit, row.Budget)
		case trace.PhaseEnd:
			fmt.Fprintf(out, "  %s %s\n\n", marks[row.OK], row.Reason)
		}
	}
}
