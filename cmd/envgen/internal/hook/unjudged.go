package hook

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/loop"
)

// This file tells the person of changes that no verdict has seen. It judges nothing, so where it cannot
// look at the worktree it has nothing to say.

// look returns the current phase's snapshot, and the files that have changed since. It leaves the
// session out of the scan, which would otherwise settle their authors.
func (s *session) look(ctx context.Context, status *loop.Status) (tree *worktree.Phase, changed []string) {
	options := s.config.Snapshots
	options.Exclude = append(slices.Clone(options.Exclude), s.Current.Place.Trace)
	tree, err := worktree.Resume(s.Current.Place.Dir, status.Snapshot, options)
	if err != nil {
		return nil, nil
	}
	scan, err := tree.Scan(ctx, worktree.Boundary{})
	if err != nil {
		return nil, nil
	}
	defer scan.Close()
	return tree, scan.Changed()
}

// changedSincePrompt names what anybody has changed in a phase that has no verdict yet.
func (s *session) changedSincePrompt(ctx context.Context, status *loop.Status) []string {
	_, changed := s.look(ctx, status)
	return s.masked(changed)
}

// lateWrites returns a notice of the tests and protected files that changed after the verdict, while
// something that the agent had started may have run. The next snapshot takes them as they are.
func (s *session) lateWrites(ctx context.Context) string {
	stopped, ranOn := s.history.RanOnAfterStop()
	status := s.status(s.Current)
	if !ranOn || status == nil || !status.Done || s.workedUnjudged() {
		return ""
	}
	tree, changed := s.look(ctx, status)
	if len(changed) == 0 {
		return ""
	}
	kind, err := s.pinnedKind(s.Current, tree)
	if err != nil {
		return ""
	}
	isTest := testfiles.OfAny(kind.Shape().Contract.TestSuites, tree.Dir())
	judged := map[string]change.How{}
	for _, file := range status.Last.Changes {
		judged[file.Path] = change.How(file.How)
	}
	var late []string
	for _, path := range changed {
		isLate := judged[path] != change.Deleted
		if info, err := os.Lstat(filepath.Join(tree.Dir(), filepath.FromSlash(path))); err == nil {
			isLate = judged[path] == "" || info.ModTime().After(stopped)
		}
		if isLate && (isTest(path) || !tree.Allows(worktree.Boundary{}, path)) {
			late = append(late, path)
		}
	}
	if len(late) == 0 {
		return ""
	}
	return notice("warning: " + firstNames(s.masked(late), fewNames) + " changed after the last verdict, while something " +
		"that the agent started may have run. If that was not you, look at the change: no gate will.")
}

// masked hides the secrets in the names of files.
func (s *session) masked(paths []string) (masked []string) {
	mask := secret.Default(s.here.Dir, s.config.SecretEnv...)
	for _, path := range paths {
		masked = append(masked, mask.Text(path))
	}
	return masked
}
