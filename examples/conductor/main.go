// Conductor fans units of work out to agents that run at once, each in a git worktree of its own.
// It reads back their envelopes and nothing else, so what it has to hold does not grow with their
// transcripts. Its agents are scripted, so it needs no account.
//
//	go run ./examples/conductor
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/envgen/envgen/examples/internal/scratch"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

// unit is a piece of work that may change only src/<name>/.
type unit struct {
	name, request string
	session       agent.Session
}

func main() {
	root, err := os.MkdirTemp("", "envgen-conductor-")
	if err != nil {
		log.Fatal(err)
	}
	err = conduct(context.Background(), os.Stdout, root, scriptedUnits())
	os.RemoveAll(root)
	if err != nil {
		log.Fatal(err)
	}
}

// conduct makes root/repo, and merges into it the units that pass.
func conduct(ctx context.Context, out io.Writer, root string, units []unit) error {
	repo := filepath.Join(root, "repo")
	if err := scratch.Repo(repo); err != nil {
		return err
	}
	journal, err := trace.Open(filepath.Join(root, "trace.jsonl"))
	if err != nil {
		return err
	}
	worktree := func(u unit) string { return filepath.Join(root, "units", u.name) }
	for _, u := range units {
		if _, err := scratch.Git(repo, "worktree", "add", "-q", "-b", u.name, worktree(u)); err != nil {
			return err
		}
	}

	results := make([]*loop.Result[phases.Build], len(units))
	var group sync.WaitGroup
	for i, u := range units {
		group.Go(func() {
			// One unit's failure does not stop the rest, and its result says all that the error does.
			results[i], _ = loop.Run(ctx, phases.BuildKind, loop.Phase{
				Name: u.name, Session: u.session, Dir: worktree(u), Request: u.request,
				Writes: []string{"src/" + u.name + "/"}, TurnTimeout: 10 * time.Minute, Trace: journal,
			})
		})
	}
	group.Wait()

	for i, u := range units {
		result := results[i]
		switch {
		case result.OK:
			if err := scratch.Commit(worktree(u), result.Envelope.Summary); err != nil {
				return err
			}
			if _, err := scratch.Git(repo, "merge", "-q", "--no-edit", u.name); err != nil {
				return err
			}
			fmt.Fprintf(out, "%-8s merged     %q %q\n", u.name, result.Envelope.Summary, result.Envelope.ChangedFiles)
		case result.Reason == loop.ReportedFailure:
			fmt.Fprintf(out, "%-8s gave up    %q\n", u.name, result.Envelope.Summary)
		default:
			fmt.Fprintf(out, "%-8s held back  %s\n", u.name, result.Message)
		}
	}
	return nil
}
