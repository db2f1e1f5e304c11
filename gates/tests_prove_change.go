package gates

import (
	"context"

	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/runtime/envelope"
)

// testsProveChange passes if a test that passes now fails on the old code.
func testsProveChange(ctx context.Context, tree *Worktree, document *envelope.Document) ([]Check, error) {
	return runTestsGate(ctx, tree, document, testgates.Prove)
}
