package loop_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

// scratchPhase returns a phase in an empty folder. In a git repository, Dir is all that it takes.
func scratchPhase() (phase loop.Phase, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	snapshots := gates.Options{Backend: gates.CopyAll(), StateDir: filepath.Join(dir, ".state")}
	return loop.Phase{Dir: dir, Snapshots: snapshots}, func() { os.RemoveAll(dir) }
}

// The agent claims a file that it has not written, and is corrected on the same session.
func ExampleRun() {
	phase, remove := scratchPhase()
	defer remove()
	const reply = `{"status": "success", "summary": "Added it.", "changed_files": ["hello.go"]}`
	phase.Request = "Add hello.go."
	phase.Session = agent.Script(
		agent.Step{Text: reply},
		agent.Step{Write: map[string]string{"hello.go": "package hello\n"}, Text: reply},
	)
	phase.Observer = func(row trace.Row) {
		if row.Type == trace.Correction {
			fmt.Println("corrected:", row.Message)
		}
	}

	result, err := loop.Run(context.Background(), phases.BuildKind, phase)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(result.Reason, "in", result.Turns, "turns:", result.Envelope.ChangedFiles)
	// Output:
	// corrected: diff_matches_claims did not pass
	// passed in 2 turns: [hello.go]
}

// After a rate limit the phase goes on from its snapshot, so the work from before still has to be claimed.
func ExampleRun_rateLimit() {
	phase, remove := scratchPhase()
	defer remove()
	phase.Request = "Add hello.go."
	phase.Session = agent.Script(
		agent.Step{Write: map[string]string{"hello.go": "package hello\n"}, Err: &agent.Error{Cause: agent.RateLimited}},
		agent.Step{Text: `{"status": "success", "summary": "Added it.", "changed_files": ["hello.go"]}`},
	)

	result, err := loop.Run(context.Background(), phases.BuildKind, phase)
	fmt.Println(err)
	if failure, ok := errors.AsType[*agent.Error](err); ok && failure.Retryable() {
		time.Sleep(time.Until(failure.RetryAt))
		phase.ID, phase.Since = result.ID, result.Snapshot
		result, err = loop.Run(context.Background(), phases.BuildKind, phase)
	}
	fmt.Println(result.Reason, err)
	// Output:
	// phase failed: rate limited
	// passed <nil>
}

func ExampleGate() {
	phase, remove := scratchPhase()
	defer remove()
	phase.Request, phase.GateRetries = "Fix T-7.", new(0)
	phase.Session = agent.Script(agent.Step{Text: `{"status": "success", "summary": "Fixed.", "commit_message": "Fix it"}`})
	namesTicket := loop.Gate("names_ticket", func(_ context.Context, _ *gates.Worktree, build *phases.Build) ([]gates.Check, error) {
		return []gates.Check{{Item: "commit_message", OK: strings.Contains(build.CommitMessage, "T-7"), Note: "has to name T-7"}}, nil
	})

	_, err := loop.Run(context.Background(), phases.BuildKind, phase, namesTicket)
	fmt.Println(err)
	// Output: phase failed: names_ticket did not pass
}
