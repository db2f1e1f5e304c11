package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/report"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
)

type runResult struct {
	checkResult
	Reason   loop.Reason `json:"reason"`
	Message  string      `json:"message"`
	Turns    int         `json:"turns"`
	Usage    agent.Usage `json:"usage"`
	Phase    string      `json:"phase"`
	Snapshot string      `json:"snapshot,omitempty"`
	Session  string      `json:"session,omitempty"`
	// AgentError is set if that is the reason.
	AgentError *agentErrorResult `json:"agent_error,omitempty"`
}

type agentErrorResult struct {
	Cause     agent.Cause `json:"cause"`
	Retryable bool        `json:"retryable"`
	RetryAt   time.Time   `json:"retry_at,omitzero"`
}

func newRunCommand() *cobra.Command {
	var flags runFlags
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
		RunE: flags.run,
	}
	flags.add(cmd)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	if f.agent == "" {
		return errors.New("choose an agent with --agent: " + strings.Join(agent.Names(), ", "))
	}
	if f.agentOptions.Args = args; !f.quiet {
		progress := report.NewProgress(cmd.ErrOrStderr(), terminal.PaletteFor(cmd.ErrOrStderr()))
		f.agentOptions.Stderr, f.phase.Observer = progress, progress.Row
	}
	session, err := agent.New(f.agent, f.agentOptions)
	if err != nil {
		return err
	}
	defer session.Close()
	f.phase.Session = session
	kind, err := f.complete(cmd)
	if err != nil {
		return err
	}

	result, err := loop.Run(cmd.Context(), kind, f.phase)
	failure, _ := errors.AsType[*agent.Error](err)
	notStarted := failure != nil && failure.Cause == agent.NotStarted
	if result.Snapshot != "" && (result.Reason == loop.Canceled || result.Reason == loop.AgentFailed && !notStarted) {
		hint := "--since " + result.Snapshot
		if result.SessionID != "" {
			hint += " --session " + terminal.Line(result.SessionID)
		}
		cmd.PrintErrln("envgen: to go on with this phase, run it again with", hint)
	}
	if result.Reason == loop.NotChecked || result.Reason == loop.Canceled || notStarted {
		return errors.Unwrap(err)
	}
	switch {
	case f.asJSON:
		return errors.Join(printJSON(cmd, newRunResult(result, failure)), verdict(result.OK))
	case f.quiet && !result.OK:
		cmd.PrintErrln("envgen:", terminal.Block(err.Error()))
	}
	// A claim that the gates did not confirm stays out of a pipe.
	if result.OK || result.Reason == loop.ReportedFailure {
		return errors.Join(printJSON(cmd, result.Envelope), verdict(result.OK))
	}
	return errDoesNotHold
}

func newRunResult(r *loop.Result[envelope.Document], failure *agent.Error) runResult {
	result := runResult{
		Reason: r.Reason, Message: r.Message, Turns: r.Turns, Usage: r.Usage, Phase: r.ID, Snapshot: r.Snapshot, Session: r.SessionID,
	}
	result.parseResult = parseResult{
		OK: r.OK, Envelope: r.Envelope, Correction: r.Correction,
		Repairs: []envelope.Repair{}, Problems: append([]envelope.Problem{}, r.Problems...),
	}
	result.Gates, result.Boundary = append([]gates.Result{}, r.Gates...), append([]gates.Violation{}, r.Boundary...)
	if r.Reading != nil {
		result.Repairs = append(result.Repairs, r.Reading.Repairs...)
		result.ClaimsSuccess = r.Reason != loop.ReportedFailure
	}
	if failure != nil {
		result.AgentError = &agentErrorResult{failure.Cause, failure.Retryable(), failure.RetryAt}
	}
	return result
}
