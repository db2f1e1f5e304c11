package gates_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "worktree")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	// A git worktree needs no options.
	phase, err := gates.Begin(ctx, dir, gates.Options{Backend: gates.CopyAll()})
	if err != nil {
		log.Fatal(err)
	}

	// The agent writes one file, and claims another.
	if err := os.WriteFile(filepath.Join(dir, "a.go"), []byte("package a\n"), 0o666); err != nil {
		log.Fatal(err)
	}
	build := &phases.Build{Status: phases.StatusSuccess, ChangedFiles: []string{"b.go"}}

	report, err := gates.For(phases.BuildKind).Run(ctx, phase, build)
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range report.Gates {
		for _, check := range result.Checks {
			fmt.Printf("%v %s: %s\n", check.OK, check.Item, check.Note)
		}
	}
	fmt.Println(report.Passed(), phase.Release())
	// Output:
	// true artifacts_exist: nothing to verify
	// false b.go: claimed, but no change to it was found, and the path is missing
	// false a.go: added, but not in changed_files
	// false <nil>
}

// A gate of your own is a function of the worktree and the typed envelope.
func ExampleChecker_Add() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "worktree")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	phase, err := gates.Begin(ctx, dir, gates.Options{Backend: gates.CopyAll()})
	if err != nil {
		log.Fatal(err)
	}

	hasMessage := func(_ context.Context, _ *gates.Worktree, build *phases.Build) ([]gates.Check, error) {
		return []gates.Check{{Item: "commit_message", OK: build.CommitMessage != "", Note: "must not be empty"}}, nil
	}
	checker := gates.For(phases.BuildKind).Add("has_message", hasMessage)
	report, err := checker.Run(ctx, phase, &phases.Build{Status: phases.StatusSuccess})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range report.Gates {
		fmt.Println(result.Gate, result.Passed)
	}
	fmt.Println(phase.Release())
	// Output:
	// artifacts_exist true
	// diff_matches_claims true
	// has_message false
	// <nil>
}
