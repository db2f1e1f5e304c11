package gates

import (
	"context"

	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/runtime/envelope"
)

// testsProveChange passes if a test that passes now fails on the old code.
func testsProveChange(ctx context.Context, tree *Worktree, document *envelope.Document) ([]Check, error) {
	in := testsInput(tree, document)
	checks, err := testgates.Prove(ctx, in)
	tree.suites = in.Evidence
	return checks, err
}
