package loop_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
)

// The steps leave the agent to the caller. Between any two of them, another process can take over with Resume.
func ExampleBegin() {
	ctx := context.Background()
	root, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root)

	steps, err := loop.Begin(ctx, phases.BuildKind, loop.Phase{
		Dir: root, Request: "Add a greeting.",
		// A git worktree needs no options.
		Snapshots: gates.Options{Backend: gates.CopyAll(), StateDir: filepath.Join(root, ".state")},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer steps.Close()

	// This agent claims the file at once, and writes it only when it is corrected.
	myAgent := func(turn agent.Turn) string {
		if turn.Number > 1 {
			_ = os.WriteFile(filepath.Join(turn.Dir, "hello.txt"), []byte("Hello.\n"), 0o666)
		}
		return `{"status": "success", "summary": "Added it.", "changed_files": ["hello.txt"]}`
	}
	for !steps.Done() {
		result, err := steps.Turn(ctx, agent.Reply{Text: myAgent(steps.Next())})
		fmt.Println(result.Turns, result.OK, err)
	}
	// Output:
	// 1 false <nil>
	// 2 true <nil>
}
