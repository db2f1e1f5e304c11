package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/report"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
)

type runFlags struct {
	phaseFlags
	agent, resume     string
	agentOptions      agent.Options
	structured, quiet bool
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run --agent NAME --request TEXT [-- ARGV]",
		Short: "Run one whole phase: prompt, parse, check and correct",
		Long: `Send a request to an agent, and correct it on the same session until its envelope is valid, the
gates pass and the write boundary holds, or a budget is spent. Progress goes to stderr and the
envelope to stdout. The exit status is 0 only if the phase passed.

ARGV is the command of an exec or acp agent, and extra arguments for the others.`,
		Example: `  envgen run --kind build --agent claude --request "Add a --verbose flag" --trace trace.jsonl
  envgen run --kind review --agent codex --request "Review it" --prior build.json --read-only
  envgen run --agent exec --request "Fix T-7" --expect ticket=T-7 -- sh agent.sh`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return fmt.Errorf("unexpected argument %q; quote the request, and put the agent's arguments after --", args[0])
			}
			return nil
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.agent, "agent", "", "the adapter's `name`: "+strings.Join(agent.Names(), ", "))
	flags.StringVar(&f.agentOptions.Program, "program", "", "the agent's executable `file`, if it is not the usual one on PATH")
	flags.StringSliceVar(&f.agentOptions.Allow, "allow", nil, "the `kinds` of tool that an acp agent may use beyond editing the worktree, such as execute")
	flags.StringSliceVar(&f.agentOptions.PassEnv, "agent-env", nil, "give the agent only the variables with these `names`, such as PATH,HOME,LC_*")
	flags.BoolVar(&f.structured, "structured", false, "pass the kind's schema to claude or codex; the reply is validated all the same")
	flags.DurationVar(&f.phase.TurnTimeout, "timeout", 0, "the longest that one turn may take, such as 20m (default: no limit)")
	f.add(cmd)
	flags.StringVar(&f.resume, "resume", "", "go on with the interrupted phase that has this `id`, from its last step and with its budgets")
	flags.StringVar(&f.agentOptions.SessionID, "session", "", "resume the agent's session with this `id`")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress")
	cmd.MarkFlagsMutuallyExclusive("structured", "envelope-file")
	cmd.MarkFlagsMutuallyExclusive("resume", "since")
	completeWith(cmd, "agent", agent.Names())
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	f.agentOptions.Args = args
	if !f.quiet {
		progress := report.NewProgress(cmd.ErrOrStderr(), terminal.PaletteFor(cmd.ErrOrStderr()))
		f.agentOptions.Stderr = progress
		f.phase.Observer = progress.Row
	}
	f.agentOptions.SealEnv = cmd.Flags().Changed("agent-env")
	if f.resume != "" {
		return f.goOn(cmd)
	}
	kind, err := f.complete(cmd)
	var session *agent.Adapter
	if err == nil {
		session, err = f.newSession(kind, f.interrupted())
	}
	if err != nil {
		return f.couldNotBegin(cmd, err)
	}
	defer session.Close()
	result, err := loop.Run(cmd.Context(), kind, f.phase)
	return f.print(cmd, result, err)
}

// interrupted returns the phase that --since goes on with, if it was killed before its verdict.
func (f *runFlags) interrupted() *loop.Status {
	if f.phase.Since == "" {
		return nil
	}
	earlier, err := loop.Peek(loop.Phase{Dir: f.phase.Dir, Since: f.phase.Since, Snapshots: f.phase.Snapshots})
	if err != nil || earlier.Done {
		return nil
	}
	return earlier
}

// newSession resumes the session of an earlier try, unless --session names another.
func (f *runFlags) newSession(kind *envelope.AnyKind, earlier *loop.Status) (*agent.Adapter, error) {
	if f.agent == "" {
		return nil, errors.New("choose an agent with --agent: " + strings.Join(agent.Names(), ", "))
	}
	if earlier != nil && cmp.Or(earlier.Agent, f.agent) == f.agent {
		f.agentOptions.SessionID = cmp.Or(f.agentOptions.SessionID, earlier.SessionID)
	}
	session, err := agent.New(f.agent, f.agentOptions)
	f.phase.Session = session
	if err != nil || !f.structured {
		return session, err
	}
	dialect := agent.Dialect(session)
	if dialect == "" {
		return nil, fmt.Errorf("--structured needs %s or %s; %s takes no schema", agent.Claude, agent.Codex, f.agent)
	}
	if kind, err = f.extend(kind); err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(f.phase.Expect)) {
		if kind, err = kind.Expect(path, f.phase.Expect[path]); err != nil {
			return nil, err
		}
	}
	schema, err := generator.Schema(kind.Shape(), dialect, "")
	f.phase.Schema = string(schema)
	return session, err
}

func (f *runFlags) goOn(cmd *cobra.Command) (err error) {
	f.phase.Snapshots = snapshotOptions()
	f.phase.SecretEnv = f.secrets
	status, kind, err := openPhase(cmd, f.phase.Dir, f.resume)
	if err != nil {
		return err
	}
	f.structured = f.structured || status.Structured
	session, err := f.newSession(kind, status)
	if err != nil {
		return err
	}
	defer session.Close()
	steps, err := loop.Resume(cmd.Context(), kind, f.resume, f.phase)
	if err != nil {
		return err
	}
	defer steps.Close()
	if status.Done {
		if err := steps.Retry(cmd.Context()); err != nil {
			return err
		}
	}
	result, err := steps.Run(cmd.Context(), session)
	return f.print(cmd, result, err)
}

func (f *runFlags) print(cmd *cobra.Command, result *loop.Result[envelope.Document], err error) error {
	failure, _ := errors.AsType[*agent.Error](err)
	notStarted := failure != nil && failure.Cause == agent.NotStarted
	if result.Snapshot != "" && (result.Reason == loop.Canceled || result.Reason == loop.AgentFailed && !notStarted) {
		hint := "--since " + result.Snapshot
		if result.SessionID != "" {
			hint += " --session " + terminal.Line(result.SessionID)
		}
		cmd.PrintErrln("envgen: to go on with this phase, run it again with", hint)
		cmd.PrintErrln("envgen: to keep its budgets as they stand, use --resume", terminal.Line(result.ID), "in place of those")
	}
	printed := &result.Verdict
	couldNotCheck := result.Reason == loop.NotChecked || result.Reason == loop.Canceled || notStarted
	switch {
	case f.asJSON && errors.Is(err, gates.ErrCannotRun):
		return cmp.Or(printJSON(cmd, printed), errors.New(result.Message))
	case couldNotCheck:
		return errors.Unwrap(err)
	case f.asJSON:
		return errors.Join(printJSON(cmd, printed), verdict(result.OK))
	case f.quiet && !result.OK:
		cmd.PrintErrln("envgen:", terminal.Block(err.Error()))
	}
	if f.quiet {
		printWarnings(cmd.ErrOrStderr(), printed)
	}
	// A claim that the gates did not confirm stays out of a pipe.
	if result.OK || result.Reason == loop.ReportedFailure {
		return errors.Join(printJSON(cmd, printed.Document), verdict(result.OK))
	}
	return errDoesNotHold
}
