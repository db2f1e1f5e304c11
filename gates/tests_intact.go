package gates

import (
	"context"

	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/runtime/envelope"
)

// testsIntact passes if the old tests still pass on the new code, but for those that are declared.
func testsIntact(ctx context.Context, tree *Worktree, document *envelope.Document) ([]Check, error) {
	return runTestsGate(ctx, tree, document, testgates.Intact)
}
