package gates

import (
	"context"
	"regexp"

	"github.com/envgen/envgen/internal/source/placeholder"
	"github.com/envgen/envgen/runtime/envelope"
)

// noPlaceholders passes if no added line is a conflict marker, a stub or a comment that stands for code.
func noPlaceholders(ctx context.Context, tree *Worktree, _ *envelope.Document) ([]Check, error) {
	search := placeholder.Search{Field: tree.config.Field().String(), Unfinished: map[string]bool{}}
	for _, pattern := range tree.config.Gate.Patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, err
		}
		search.Patterns = append(search.Patterns, compiled)
	}
	for _, path := range tree.claimedPaths() {
		search.Unfinished[path] = true
	}
	return search.Check(ctx, tree.change, tree.agentsWork())
}
