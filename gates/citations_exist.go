package gates

import (
	"context"

	"github.com/envgen/envgen/gates/internal/citation"
	"github.com/envgen/envgen/runtime/envelope"
)

// citationsExist passes if each cited file exists, and has the cited line and the quote.
func citationsExist(ctx context.Context, tree *Worktree, document *envelope.Document) ([]Check, error) {
	citations := citation.Select(tree.config.CitedFields(), tree.config.Kind.Type, document)
	return citation.Check(ctx, tree.paths(), tree.change, citations)
}
