package gates

import (
	"context"

	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
)

// Inspection and Inspect let the tests of authorship play the gates themselves.
type Inspection = worktree.Inspection

func (p *Phase) Inspect(ctx context.Context, boundary Boundary, mayWrite bool, runGates func(change.Set)) (Inspection, error) {
	return p.inspect(ctx, boundary, mayWrite, runGates)
}
