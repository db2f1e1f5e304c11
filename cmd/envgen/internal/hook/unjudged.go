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
)

// This file tells the person of changes that no verdict has seen. It judges nothing, so where it cannot
// look at the worktree it has nothing to say.

// tree returns the current phase's snapshot, or nil.
func (s *session) tree() *worktree.Phase {
	status := s.status(s.Current)
	if status == nil {
		return nil
	}
	options := s.snapshots(s.Current)
	options.Exclude = append(slices.Clone(options.Exclude), s.Current.Place.Trace)
	tree, _ := worktree.Resume(s.Current.Place.Dir, status.Snapshot, options)
	return tree
}

// peek returns the changes since the current phase began that are or may be the agent's.
func (s *session) peek(ctx context.Context) []change.File {
	tree := s.tree()
	if tree == nil {
		return nil
	}
	files, _ := tree.Peek(ctx)
	return files
}

// guardedAmong returns the tests and the protected files among the paths, masked.
func (s *session) guardedAmong(paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	tree := s.tree()
	if tree == nil {
		return nil
	}
	kind, err := s.pinnedKind(s.Current, tree)
	if err != nil {
		return nil
	}
	isTest := testfiles.OfAny(kind.Shape().Contract.TestSuites, tree.Dir())
	isPlain := func(path string) bool { return !isTest(path) && tree.Allows(worktree.Boundary{}, path) }
	return s.masked(slices.DeleteFunc(slices.Clone(paths), isPlain))
}

// lateWrites returns a notice of the tests and protected files that changed after the verdict, while
// something that the agent had started may have run. The next snapshot takes them as they are.
func (s *session) lateWrites(ctx context.Context) string {
	stopped, ranOn := s.history.RanOnAfterStop()
	status := s.status(s.Current)
	if !ranOn || status == nil || !status.Done || s.workedUnjudged() {
		return ""
	}
	judged := map[string]change.How{}
	for _, file := range status.Last.Changes {
		judged[file.Path] = change.How(file.How)
	}
	var late []string
	for _, file := range s.peek(ctx) {
		info, err := os.Lstat(filepath.Join(s.Current.Place.Dir, filepath.FromSlash(file.Path)))
		if judged[file.Path] != file.How || err == nil && info.ModTime().After(stopped) {
			late = append(late, file.Path)
		}
	}
	late = s.guardedAmong(late)
	if len(late) == 0 {
		return ""
	}
	return notice("warning: " + firstNames(late, fewNames) + " changed after the last verdict, while something " +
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

func pathsOf(files []change.File) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}
