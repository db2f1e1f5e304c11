package gates

import (
	"context"
	"regexp"
	"slices"

	"github.com/envgen/envgen/internal/source/placeholder"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
)

// lineNumber matches the end of an item such as main.go:12.
var lineNumber = regexp.MustCompile(`:\d+$`)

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
	checks, err := search.Check(ctx, tree.change, slices.Concat(tree.agentsWork(), tree.workOf(change.Unknown)))
	for i, check := range checks {
		checks[i] = tree.excuseUnknown(check, lineNumber.ReplaceAllString(check.Item, ""))
	}
	return checks, err
}
