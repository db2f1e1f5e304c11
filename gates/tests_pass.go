package gates

import (
	"context"

	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/runtime/envelope"
)

// testsPass passes if the suites pass, by their own reports.
func testsPass(ctx context.Context, tree *Worktree, document *envelope.Document) ([]Check, error) {
	in := testsInput(tree, document)
	checks, err := testgates.Pass(ctx, in)
	tree.suites = in.Evidence
	return checks, err
}
