package worktree

import (
	"context"

	"github.com/envgen/envgen/internal/worktree/scan"
)

// excludedRecord is a worktree's list of the paths that its newest verdict in a session left out.
const excludedRecord = "excluded"

// Content sums up the files that git tracks or would track, as Inspection.Content does. Staging or
// committing them does not alter it. It leaves out what the newest such inspection did, so that the two can
// be compared. For a plain folder the error is ErrNoRepository.
func Content(ctx context.Context, dir string, options Options) (string, error) {
	plan, err := options.plan(dir)
	if err != nil {
		return "", err
	}
	var excluded []string
	if plan.Folder.Worktree(plan.Header.Dir).Read(excludedRecord, &excluded) == nil {
		plan.Header.Exclude = excluded
	}
	return scan.Content(ctx, plan)
}

// contentAsJudged is Content at the time of a comparison.
func contentAsJudged(ctx context.Context, diff *scan.Diff) (string, error) {
	if err := diff.Snapshot.Shared().Write(excludedRecord, diff.Snapshot.Exclude); err != nil {
		return "", err
	}
	return diff.Content(ctx)
}
