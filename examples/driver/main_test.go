package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/envgen/envgen/examples/internal/scratch"
	"github.com/envgen/envgen/gen/workflow"
	"github.com/envgen/envgen/runtime/trace"
)

func TestDemo(t *testing.T) {
	var out strings.Builder
	if err := demo(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	want := []string{"work    strong", "work    cheap", "restarting", "review  strong  NEEDS_FIXES",
		"work    cheap", "review  strong", "audit   strong", "merge"}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	for i, start := range want {
		if len(lines) != len(want) || !strings.HasPrefix(lines[i], start) {
			t.Fatalf("step %d should be %q:\n%s", i+1, start, out.String())
		}
	}
}

func TestWhatIsNotMerged(t *testing.T) {
	built := scene{state: workflow.StateReadyForReview, summary: "Built.", commit: "a.go"}
	reviewed, audited := scene{state: workflow.StateReadyForAudit}, scene{state: workflow.StateMergeReady}
	with := func(s scene, edit func(*workflow.Turn)) scene { s.edit = edit; return s }
	otherHead := with(audited, func(turn *workflow.Turn) { turn.PR.HeadSHA = new("0123abc") })
	halts := func(turn *workflow.Turn) {
		turn.Blockers = []workflow.Blocker{{Kind: workflow.BlockerKindSubstrate, Scope: workflow.BlockerScopeRun}}
	}
	for name, c := range map[string]struct {
		script []scene
		steps  string
		err    string
	}{
		"a halt":                   {[]scene{{state: workflow.StateHalt}, built}, "work", "halted"},
		"a blocker of the run":     {[]scene{built, reviewed, with(audited, halts)}, "work review audit", "halted"},
		"a question":               {[]scene{{state: workflow.StateNeedsInput}, built}, "work", "NEEDS_INPUT"},
		"a reviewer that audits":   {[]scene{built, audited}, "work review review", "script has ended"},
		"an audit of another head": {[]scene{built, reviewed, otherHead, otherHead}, "work review audit", "script has ended"},
		"a pending review": {
			[]scene{built, reviewed, with(audited, func(turn *workflow.Turn) { turn.Gates.ReviewPending = new(true) })},
			"work review audit review", "script has ended",
		},
		"a pending audit": {
			[]scene{built, reviewed, with(audited, func(turn *workflow.Turn) { turn.Gates.AuditPending = new(true) })},
			"work review audit audit", "script has ended",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := newDriver(t.TempDir(), io.Discard, c.script...)
			if err != nil {
				t.Fatal(err)
			}
			if d.run(t.Context()) == nil {
				t.Fatal("the driver merged")
			}
			if err := d.run(t.Context()); err == nil || !strings.Contains(err.Error(), c.err) {
				t.Errorf("after a restart, got %v, want %q", err, c.err)
			}
			if got := steps(t, d); got != c.steps {
				t.Errorf("the steps were %q, want %q", got, c.steps)
			}
			if commits, _ := scratch.Git(d.dir, "rev-list", "--count", "main"); commits != "1" {
				t.Errorf("main has %s commits", commits)
			}
		})
	}
}

func TestACommitAfterTheAuditStartsTheChecksAgain(t *testing.T) {
	reviewed, audited := scene{state: workflow.StateReadyForAudit}, scene{state: workflow.StateMergeReady}
	d, err := newDriver(t.TempDir(), io.Discard, scene{state: workflow.StateReadyForReview}, reviewed, audited, reviewed, audited)
	if err != nil {
		t.Fatal(err)
	}
	firstRun := d.run(t.Context())
	_, late := scratch.Git(d.dir, "commit", "--allow-empty", "-m", "Late")
	if err := errors.Join(firstRun, late, d.run(t.Context())); err != nil {
		t.Fatal(err)
	}
	if got := steps(t, d); got != "work review audit review audit" {
		t.Errorf("the steps were %q", got)
	}
	if subject, _ := scratch.Git(d.dir, "log", "-1", "--format=%s", "main"); subject != "Late" {
		t.Errorf("main is at %q", subject)
	}
}

func steps(t *testing.T, d *driver) string {
	t.Helper()
	journal, err := trace.ReadFile(d.tracePath)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, phase := range journal.Phases {
		names = append(names, phase.Start.Name)
	}
	return strings.Join(names, " ")
}
