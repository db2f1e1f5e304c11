// Temporal runs a plan, a build and a review as a Temporal workflow, with one activity for each of
// the agent's turns. Temporal remembers which turn comes next, and envgen keeps each phase on disk
// beside the worktree. So a worker can be killed at any moment, and the next one finishes the phase.
//
//	temporal server start-dev
//	go run . worker -agent claude
//	go run . start -dir ~/src/project -request "Add a Hello function." -- go test ./...
//
// The words after "--" are the worker's arguments for its agent, or the command that a build must
// pass. Every worker on the task queue must see the worktree at the same path. Run "make
// test-temporal" at the top of the repository to see a worker killed and replaced, with a scripted agent.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/envgen/envgen/runtime/agent"
)

const taskQueue = "envgen"

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) == 0 || args[0] != "worker" && args[0] != "start" {
		return errors.New("usage: temporal worker|start [flags] [-- words]")
	}
	var job Job
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	address := flags.String("address", client.DefaultHostPort, "the Temporal server")
	adapter := flags.String("agent", agent.Claude, "worker: the agent's adapter")
	flags.StringVar(&job.Dir, "dir", ".", "start: the worktree")
	flags.StringVar(&job.Request, "request", "", "start: what to build")
	flags.StringVar(&job.Trace, "trace", "", "start: keep a trace in this `file`")
	_ = flags.Parse(args[1:]) // It exits on an error.

	temporal, err := client.Dial(client.Options{HostPort: *address, Logger: slog.Default()})
	if err != nil {
		return err
	}
	defer temporal.Close()
	if args[0] == "worker" {
		w := worker.New(temporal, taskQueue, worker.Options{})
		w.RegisterWorkflow(Deliver)
		w.RegisterActivity(&Activities{Adapter: *adapter, Args: flags.Args()})
		return w.Run(worker.InterruptCh())
	}
	job.Check = flags.Args()
	return start(context.Background(), temporal, job)
}

// start runs the workflow and waits for it.
func start(ctx context.Context, temporal client.Client, job Job) (err error) {
	if job.Dir, err = filepath.Abs(job.Dir); err == nil && job.Trace != "" {
		job.Trace, err = filepath.Abs(job.Trace)
	}
	if err != nil {
		return err
	}
	// Temporal runs one workflow with an id at a time, which keeps two jobs out of one worktree.
	options := client.StartWorkflowOptions{ID: "envgen:" + job.Dir, TaskQueue: taskQueue, WorkflowExecutionErrorWhenAlreadyStarted: true}
	execution, err := temporal.ExecuteWorkflow(ctx, options, Deliver, job)
	if err != nil {
		return err
	}
	var subject string
	if err := execution.Get(ctx, &subject); err != nil {
		return err
	}
	_, err = fmt.Printf("Ready to commit %q\n", subject)
	return err
}
