package main

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/envgen/envgen/examples/internal/scratch"
	"github.com/envgen/envgen/runtime/agent"
)

func TestUnitsRunAtOnceAndOnlyThoseThatPassAreMerged(t *testing.T) {
	units := scriptedUnits()
	var allBegun sync.WaitGroup
	allBegun.Add(len(units))
	for i, u := range units {
		units[i].session = agent.SessionFunc(func(ctx context.Context, turn agent.Turn) (agent.Reply, error) {
			if turn.Number == 1 {
				allBegun.Done()
				allBegun.Wait()
			}
			return u.session.Send(ctx, turn)
		})
	}
	root := t.TempDir()
	var out strings.Builder
	if err := conduct(t.Context(), &out, root, units); err != nil {
		t.Fatal(err)
	}
	merged, err := scratch.Git(filepath.Join(root, "repo"), "grep", "^package")
	want := "src/cache/cache.go:package cache\nsrc/greet.go:package greet\nsrc/search/search.go:package search"
	if err != nil || merged != want {
		t.Errorf("main has (%v):\n%s", err, merged)
	}
	if got := out.String(); !strings.Contains(got, "payment API") || !strings.Contains(got, "export   held back") || strings.Contains(got, "Reading the code") {
		t.Errorf("the conductor saw:\n%s", got)
	}
}
