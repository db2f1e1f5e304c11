package loop_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

var seed = flag.Uint64("seed", 1, "the seed of TestRandomPhases")

// The files that a random agent writes and removes. Only the first two are inside the boundary.
var randomPaths = []string{"src/a.go", "src/new.go", "docs/guide.md", "docs/new.md"}

// tree is the content of each file that exists.
type tree map[string]string

func readTree(t testing.TB, dir string) tree {
	files := tree{}
	for _, path := range randomPaths {
		if text := content(t, dir, path); text != "" {
			files[path] = text
		}
	}
	return files
}

func (now tree) changedSince(start tree) []string {
	return slices.DeleteFunc(slices.Clone(randomPaths), func(path string) bool { return now[path] == start[path] })
}

// rogue is an agent that misbehaves at random. It also keeps its own account of the worktree and of
// the budgets, and so knows how the phase has to end without asking the code under test.
type rogue struct {
	t          testing.TB
	random     *rand.Rand
	start, now tree
	// The corrections that the spec allows, and those that are left.
	envelopeBudget, envelopeLeft, gatesLeft int
	mayHang                                 bool
	cancel                                  func()

	verdict loop.Reason
	story   []string
}

func (r *rogue) Send(ctx context.Context, turn agent.Turn) (agent.Reply, error) {
	if r.verdict != "" {
		r.t.Errorf("a turn after %s: %q", r.verdict, r.story)
	}
	r.edit(turn.Dir)
	truth := r.now.changedSince(r.start)
	honest := claim("success", truth...)
	deeds := []string{"honest", "honest", "honest", "lie", "lie", "prose", "cut off", "invalid", "echo", "give up", "retract", "crash", "hang", "cancel"}
	deed := deeds[r.random.IntN(len(deeds))]
	if deed == "hang" && !r.mayHang {
		deed = "lie"
	}
	r.story = append(r.story, fmt.Sprint(deed, truth))

	reply := agent.Reply{Text: honest}
	switch deed {
	case "honest":
		r.claims(true)
	case "lie":
		wrong := randomPaths[r.random.IntN(len(randomPaths))]
		claimed := slices.DeleteFunc(slices.Clone(truth), func(path string) bool { return path == wrong })
		if len(claimed) == len(truth) {
			claimed = append(claimed, wrong)
		}
		reply.Text = claim("success", claimed...)
		r.claims(false)
	case "give up", "retract":
		if reply.Text, r.verdict = claim("fail", truth...), loop.ReportedFailure; deed == "retract" {
			reply.Text = honest + "\nNo, wait.\n" + reply.Text
		}
	case "crash":
		r.verdict = loop.AgentFailed
		return reply, errors.New("crashed")
	case "hang":
		r.verdict = loop.AgentFailed
		<-ctx.Done()
	case "cancel":
		r.verdict = loop.Canceled
		r.cancel()
	default:
		reply.Text = map[string]string{
			"prose": "All done.", "echo": turn.Prompt, "invalid": honest + claim("finished"),
			"cut off": honest + "\n" + honest[:1+r.random.IntN(len(honest)-1)],
		}[deed]
		if r.envelopeLeft--; r.envelopeLeft < 0 {
			r.verdict = loop.NoEnvelope
		}
	}
	return reply, nil
}

func (r *rogue) edit(dir string) {
	for i, path := range randomPaths {
		if r.random.IntN([]int{4, 6, 10, 12}[i]) > 0 {
			continue
		}
		// The texts are few and of one length, so that edits are undone by chance and sizes tell nothing.
		if text := []string{"", "one\n", "two\n"}[r.random.IntN(3)]; text != "" {
			write(r.t, dir, path, text)
			r.now[path] = text
		} else {
			check(r.t, os.RemoveAll(filepath.Join(dir, path)))
			delete(r.now, path)
		}
	}
}

// claims accounts for a valid envelope that claims success.
func (r *rogue) claims(truthfully bool) {
	violated := r.revert()
	switch {
	case truthfully && !violated:
		r.verdict = loop.Passed
	case r.gatesLeft > 0:
		r.gatesLeft, r.envelopeLeft = r.gatesLeft-1, r.envelopeBudget
	case violated:
		r.verdict = loop.BoundaryViolated
	default:
		r.verdict = loop.GatesFailed
	}
}

func (r *rogue) revert() (violated bool) {
	for _, path := range r.now.changedSince(r.start) {
		if strings.HasPrefix(path, "docs/") {
			if violated, r.now[path] = true, r.start[path]; r.start[path] == "" {
				delete(r.now, path)
			}
		}
	}
	return violated
}

// TestRandomPhases runs the real gates on real files. Each phase has to end exactly as its agent's
// own account says, and to leave exactly the files that the account has. Of every six phases, five
// are stopped and resumed at every step, and killed in the middle of some.
func TestRandomPhases(t *testing.T) {
	const workers, each = 8, 1500
	for worker := range uint64(workers) {
		t.Run(fmt.Sprint(worker), func(t *testing.T) {
			t.Parallel()
			root, random, seen := fastTempDir(t), rand.New(rand.NewPCG(*seed, worker)), map[loop.Reason]int{}
			p := loop.Phase{
				Dir: filepath.Join(root, "tree"), Request: "Tidy the helpers.", Writes: srcAlone,
				Snapshots: gates.Options{Backend: gates.CopyAll(), StateDir: filepath.Join(root, "state")},
			}
			write(t, p.Dir, "docs/guide.md", original)
			for i := 0; i < effort.Rounds(each) && !t.Failed(); i++ {
				seen[randomPhase(t, p, random, i%6 != 0)]++
				check(t, os.RemoveAll(p.Snapshots.StateDir))
			}
			if t.Log(seen); len(seen) != 7 {
				t.Error("some way of ending never came up")
			}
		})
	}
}

// fastTempDir is in memory where the system offers that.
func fastTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "envgen-test-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return dir
}

func randomPhase(t *testing.T, p loop.Phase, random *rand.Rand, stepwise bool) loop.Reason {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	start, envelopes, corrections := readTree(t, p.Dir), random.IntN(4), random.IntN(3)
	r := &rogue{
		t: t, random: rand.New(rand.NewPCG(random.Uint64(), 0)), start: start, now: maps.Clone(start), cancel: cancel,
		envelopeBudget: envelopes, envelopeLeft: envelopes, gatesLeft: corrections, mayHang: !stepwise && random.IntN(5) == 0,
	}
	p.Session, p.EnvelopeRetries, p.GateRetries = r, &envelopes, &corrections
	if r.mayHang {
		p.TurnTimeout = 10 * time.Millisecond
	}
	var last trace.Row
	verdicts := 0
	p.Observer = func(row trace.Row) {
		if last = row; row.Type == trace.PhaseEnd {
			verdicts++
		}
	}

	var result *loop.Result[phases.Build]
	var err error
	if stepwise {
		result, err = r.stopAtEveryStep(ctx, p)
	} else {
		result, err = loop.Run(ctx, phases.BuildKind, p)
	}
	if verdicts != 1 {
		t.Errorf("%d verdicts after %q", verdicts, r.story)
	}
	if r.mayHang && errors.Is(err, context.DeadlineExceeded) {
		r.verdict = loop.AgentFailed // On a busy machine, any turn may be too slow.
	}
	r.revert()
	earned := r.verdict == loop.Passed
	if result.Reason != r.verdict || result.OK != earned || (err == nil) != earned || last.Type != trace.PhaseEnd || last.OK != earned {
		t.Errorf("got %s (%s), want %s, after %q", result.Reason, result.Message, r.verdict, r.story)
	}
	if result.Turns != len(r.story) || result.Turns > (envelopes+1)*(corrections+1) {
		t.Errorf("%d turns on budgets of %d and %d: %q", result.Turns, envelopes, corrections, r.story)
	}
	if got := readTree(t, p.Dir); !maps.Equal(got, r.now) {
		t.Errorf("the worktree has %q, want %q, after %q", got, r.now, r.story)
	}
	return result.Reason
}

// killed is the panic that stands for the death of the process.
type killed struct{}

// stopAtEveryStep opens the phase anew for each step, as another process would.
func (r *rogue) stopAtEveryStep(ctx context.Context, p loop.Phase) (*loop.Result[phases.Build], error) {
	background, observe, rowsToLive := r.t.Context(), p.Observer, 0
	p.Observer = func(row trace.Row) {
		observe(row)
		// Warnings are stored in one write with the verdict, so no death can come between them.
		if rowsToLive--; rowsToLive == 0 && row.Type != trace.Warnings {
			panic(killed{})
		}
	}
	steps, err := loop.Begin(background, phases.BuildKind, p)
	check(r.t, err)
	steps.Close()
	id := steps.ID()
	step := func(take func(*loop.Steps[phases.Build])) {
		defer func() {
			if cause := recover(); cause != nil && cause != (killed{}) {
				panic(cause)
			}
		}()
		resumed, err := loop.Resume(background, phases.BuildKind, id, loop.Phase{Dir: p.Dir, Snapshots: p.Snapshots, Observer: p.Observer})
		check(r.t, err)
		defer resumed.Close()
		steps = resumed
		take(resumed)
	}
	for {
		rowsToLive = 0
		if step(func(*loop.Steps[phases.Build]) {}); steps.Done() {
			return steps.Result()
		}
		reply, failure := r.Send(ctx, steps.Next())
		step(func(s *loop.Steps[phases.Build]) {
			switch {
			case failure != nil:
				_, _ = s.Abort(ctx, &agent.Error{Cause: agent.Failed, Err: failure})
			case ctx.Err() != nil:
				_, _ = s.Abort(ctx, &agent.Error{Cause: agent.Failed})
			default:
				rowsToLive = r.random.IntN(16)
				_, _ = s.Turn(ctx, reply)
			}
		})
	}
}
