package gates

import (
	"context"

	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/runtime/envelope"
)

// testsPass passes if the suites pass, by their own reports.
func testsPass(ctx context.Context, tree *Worktree, document *envelope.Document) ([]Check, error) {
	return runTestsGate(ctx, tree, document, testgates.Pass)
}

// beginTestsPass tells the agent which tests are known to fail. It runs a suite only in a plain folder.
func beginTestsPass(ctx context.Context, tree *Worktree) (instructions []string, err error) {
	in := testsInput(tree, nil)
	if !tree.phase.SeesChanges() {
		err = testgates.RecordBaselines(ctx, in)
	}
	return testgates.Instructions(in), err
}
