// Driver takes one unit from first work to merge on the workflow contract. It routes on each
// envelope's state and tier, and keeps nothing but the trace, so it can be killed and started again.
// Its agents are scripted, so it needs no account. One hits a rate limit, to show a restart.
//
//	go run ./examples/driver
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/envgen/envgen/examples/internal/scratch"
	"github.com/envgen/envgen/gen/workflow"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

const maxSteps = 20

type driver struct {
	dir, tracePath string
	// session starts a fresh context on a model of the given tier.
	session func(workflow.TurnNextTier) agent.Session
	out     io.Writer
}

func main() {
	if err := demo(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func demo(ctx context.Context, out io.Writer) error {
	root, err := os.MkdirTemp("", "envgen-driver-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	d, err := newDriver(root, out, demoScript()...)
	if err != nil {
		return err
	}
	err = d.run(ctx)
	if failure, ok := errors.AsType[*agent.Error](err); ok && failure.Retryable() {
		fmt.Fprintln(out, "restarting from the trace after:", failure)
		err = d.run(ctx)
	}
	return err
}

// newDriver makes a repository below root, on a branch for the unit.
func newDriver(root string, out io.Writer, script ...scene) (*driver, error) {
	d := &driver{dir: filepath.Join(root, "repo"), tracePath: filepath.Join(root, "trace.jsonl"), session: play(script), out: out}
	if err := scratch.Repo(d.dir); err != nil {
		return nil, err
	}
	_, err := scratch.Git(d.dir, "switch", "-q", "-c", "unit")
	return d, err
}

// run returns nil once the unit is merged.
func (d *driver) run(ctx context.Context) error {
	journal, err := trace.Open(d.tracePath)
	if err != nil {
		return err
	}
	for range maxSteps {
		history, interrupted, err := d.recall()
		if err != nil {
			return err
		}
		head, err := scratch.Git(d.dir, "rev-parse", "HEAD")
		if err != nil {
			return err
		}
		next := route(history, head)
		switch next.step {
		case stop:
			return errors.New(next.request)
		case merge:
			fmt.Fprintf(d.out, "merge   %.7s\n", head)
			_, err := scratch.Git(d.dir, "push", "-q", ".", head+":refs/heads/main")
			return err
		}

		phase := loop.Phase{Name: next.step, Session: d.session(next.tier), Dir: d.dir, Request: next.request, Trace: journal}
		if len(history) > 0 {
			last := history[len(history)-1]
			phase.Prior = []loop.Prior{{Name: last.step, Envelope: last.Turn}}
		}
		if next.step != work {
			// A verdict is about one commit, and whoever gives it changes nothing.
			phase.Expect, phase.Writes = map[string]any{"pr.head_sha": head}, []string{}
		}
		if interrupted != nil && interrupted.Start.Name == next.step {
			phase.ID, phase.Since = interrupted.ID, interrupted.Start.Snapshot
		}
		result, err := loop.Run(ctx, workflow.TurnKind, phase)
		if err != nil && result.Reason != loop.ReportedFailure {
			return err
		}
		fmt.Fprintf(d.out, "%-7s %-7s %-17s %q\n", next.step, next.tier, result.Envelope.State, result.Envelope.Summary)
	}
	return fmt.Errorf("not merged after %d steps", maxSteps)
}

// recall reads the history from the trace, and the last phase if that has to be taken up again.
func (d *driver) recall() (history []done, interrupted *trace.Phase, err error) {
	journal, err := trace.ReadFile(d.tracePath)
	if err != nil {
		return nil, nil, err
	}
	for _, phase := range journal.Phases {
		interrupted = phase
		if phase.Envelope == nil {
			continue
		}
		turn, err := workflow.DecodeTurn(phase.Envelope)
		if err != nil {
			return nil, nil, err
		}
		// Progress counts only from a phase that passed. A reason to stop counts from any.
		if phase.OK() || turn.IsRunHalt() || !turn.State.IsProceeding() {
			history, interrupted = append(history, done{phase.Start.Name, turn}), nil
		}
	}
	return history, interrupted, nil
}
