package worktree_test

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/git/gogit"
	"github.com/envgen/envgen/internal/testing/repotest"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
)

func TestMain(m *testing.M) {
	if job := os.Getenv(childVariable); job != "" {
		if err := childMain(job); err != nil {
			log.Fatal(err)
		}
		return
	}
	repotest.Main(m)
}

var (
	eachBackend = repotest.EachBackend
	must        = repotest.Must
	newRepo     = repotest.New
	picture     = repotest.Picture
	shell       = repotest.Shell
	want        = repotest.Want

	goGit gitrepo.Backend = gogit.Backend{}
)

func begin(t *testing.T, dir string, options worktree.Options) *worktree.Phase {
	t.Helper()
	phase, err := worktree.Begin(t.Context(), dir, options)
	must(t, err)
	return phase
}

// inspect scans the worktree and inspects it, with a function in the place of the gates.
func inspect(
	ctx context.Context, phase *worktree.Phase, boundary worktree.Boundary, mayWrite bool, runGates func(change.Set),
) (worktree.Inspection, error) {
	scanned, err := phase.Scan(ctx, boundary)
	if err != nil {
		return worktree.Inspection{}, err
	}
	defer scanned.Close()
	return scanned.Inspect(ctx, mayWrite, runGates)
}

// settle holds the worktree to a boundary, and reverts what breaks it.
func settle(t *testing.T, phase *worktree.Phase, boundary worktree.Boundary) ([]worktree.Violation, []worktree.Warning) {
	t.Helper()
	boundary.Revert = true
	found, err := inspect(t.Context(), phase, boundary, false, nil)
	must(t, err)
	return found.Violations, found.Warnings
}

func scanOf(t *testing.T, phase *worktree.Phase) *worktree.Scan {
	t.Helper()
	scanned, err := phase.Scan(t.Context(), worktree.Boundary{})
	must(t, err)
	t.Cleanup(scanned.Close)
	return scanned
}

// gitState is all of a repository's own folder but envgen's.
func gitState(t *testing.T, repo string) map[string]string {
	t.Helper()
	all := map[string]string{}
	entries, err := os.ReadDir(filepath.Join(repo, ".git"))
	must(t, err)
	for _, entry := range entries {
		for below, content := range picture(t, filepath.Join(repo, ".git", entry.Name())) {
			if path := entry.Name() + "/" + below; !strings.Contains(path, "envgen/") {
				all[path] = content
			}
		}
	}
	return all
}
