package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	git "github.com/go-git/go-git/v5"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gates/gogit"
	"github.com/envgen/envgen/gen/phases"
)

const (
	trackedFiles   = 50_000
	ignoredFiles   = 30_000
	editedFiles    = 10
	filesPerFolder = 25
)

// BenchmarkWorktree times a snapshot, and a check with diff_matches_claims and a write boundary
// against that snapshot and against a base commit.
func BenchmarkWorktree(b *testing.B) {
	dir := largeRepository(b)
	before, err := gates.Begin(b.Context(), dir, gates.Options{})
	if err != nil {
		b.Fatal(err)
	}
	claim := &phases.Build{Status: "success"}
	for i := range editedFiles {
		path := fileName("src", i*trackedFiles/editedFiles)
		writeFile(b, dir, path, "edited\n")
		claim.ChangedFiles = append(claim.ChangedFiles, path)
	}
	checker := gates.For(phases.BuildKind)
	checker.Boundary = gates.Boundary{Writes: []string{"src/"}, Protected: []string{".env"}}

	judge := func(phase *gates.Phase, err error) error {
		if err != nil {
			return err
		}
		report, err := checker.Run(b.Context(), phase, claim)
		if err == nil && !report.Passed() {
			err = fmt.Errorf("the true claim failed: %s", report.Correction())
		}
		return err
	}
	ours := func(backend gates.Backend) (snapshot, check contender) {
		options := gates.Options{Backend: backend, Protected: checker.Boundary.Protected}
		snapshot = contender{"snapshot", func() error {
			phase, err := gates.Begin(b.Context(), dir, options)
			if err != nil {
				return err
			}
			return phase.Release()
		}}
		// Each check reads the snapshot from disk, as envgen check does.
		check = contender{"check --since", func() error { return judge(gates.Resume(dir, before.Token(), options)) }}
		return snapshot, check
	}
	b.Run("git", func(b *testing.B) {
		snapshot, check := ours(nil)
		compare(b, contender{"git status --porcelain -uall", func() error {
			out, err := gitIn(dir, "status", "--porcelain", "-uall")
			return sawEdits(strings.Count(out, "\n"), err)
		}}, snapshot, check)
	})
	b.Run("go-git", func(b *testing.B) {
		snapshot, check := ours(gogit.Backend())
		compare(b, contender{"go-git Worktree.Status", func() error { return sawEdits(goGitStatus(dir)) }}, snapshot, check)
	})
	b.Run("pull request", func(b *testing.B) {
		runGit(b, dir, "checkout -qB work", asAuthor+"commit -qam work --allow-empty")
		options := gates.Options{Protected: checker.Boundary.Protected}
		compare(b, contender{"git diff --name-status, then git status", func() error {
			committed, err := gitIn(dir, "diff", "--name-status", "main...HEAD")
			uncommitted, failed := gitIn(dir, "status", "--porcelain", "-uall")
			return sawEdits(strings.Count(committed+uncommitted, "\n"), errors.Join(err, failed))
		}}, contender{"check --base", func() error { return judge(gates.BeginAt(b.Context(), dir, "main", options)) }})
	})
}

func goGitStatus(dir string) (changed int, err error) {
	repository, err := git.PlainOpen(dir)
	if err != nil {
		return 0, err
	}
	worktree, err := repository.Worktree()
	if err != nil {
		return 0, err
	}
	status, err := worktree.Status()
	return len(status), err
}

func sawEdits(count int, err error) error {
	if err == nil && count != editedFiles {
		return fmt.Errorf("it saw %d changes, not %d", count, editedFiles)
	}
	return err
}

func largeRepository(b *testing.B) string {
	b.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	b.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := b.TempDir()
	writeFile(b, dir, ".gitignore", "node_modules/\n.env\n")
	writeFile(b, dir, ".env", "SECRET=1\n")
	for i := range trackedFiles - 1 {
		writeFile(b, dir, fileName("src", i), strings.Repeat(fmt.Sprintln("a line of file", i), 20))
	}
	for i := range ignoredFiles {
		writeFile(b, dir, fileName("node_modules", i), "ignored\n")
	}
	// Git and envgen both read again any file that is no older than the index or the snapshot.
	time.Sleep(3 * time.Second)
	// The threshold puts the files into one pack, as in a clone.
	runGit(b, dir, "init -q -b main", "-c core.bigFileThreshold=1 add -A", asAuthor+"commit -qm start")
	return dir
}

const asAuthor = "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 "

func runGit(b *testing.B, dir string, commands ...string) {
	for _, command := range commands {
		if out, err := gitIn(dir, strings.Fields(command)...); err != nil {
			b.Fatalf("git %s: %v\n%s", command, err, out)
		}
	}
}

func fileName(top string, i int) string {
	folder := i / filesPerFolder
	return fmt.Sprintf("%s/area%02d/package%04d/file%05d.txt", top, folder/40, folder, i)
}

func writeFile(b *testing.B, dir, path, content string) {
	name := filepath.Join(dir, path)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		b.Fatal(err)
	}
}

func gitIn(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}
