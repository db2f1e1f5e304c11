package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
)

func newPhaseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "phase",
		Short: "Take the loop a step at a time, with an agent that you drive",
		Long: `Begin a phase, send its prompt to an agent of your own, and hand each reply to turn until the
phase is done. The state is on disk, so each step may be another process.`,
		Example: `  envgen phase begin --request "Add a --verbose flag" --json
  envgen phase turn --phase "$id" --json reply.txt
  envgen phase abort --phase "$id"`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("choose a step: begin, turn or abort") },
	}
	cmd.AddCommand(newBeginCommand(), newTurnCommand(), newAbortCommand())
	return cmd
}

func newBeginCommand() *cobra.Command {
	var flags phaseFlags
	cmd := &cobra.Command{
		Use:     "begin --request TEXT",
		Short:   "Take a snapshot, and print the phase's id and first prompt",
		Long:    "Take a snapshot, and print the first prompt. The phase's id goes to stderr, or with --json into\n{\"phase\", \"prompt\", \"system\"}.",
		Example: `  envgen phase begin --kind build --request "Add a --verbose flag" --json`,
		Args:    cobra.NoArgs,
		RunE:    flags.begin,
	}
	flags.add(cmd)
	return cmd
}

func (f *phaseFlags) begin(cmd *cobra.Command, _ []string) error {
	kind, err := f.complete(cmd)
	if err != nil {
		return f.couldNotBegin(cmd, err)
	}
	steps, err := loop.Begin(cmd.Context(), kind, f.phase)
	if err != nil {
		return err
	}
	defer steps.Close()
	next := steps.Next()
	if f.asJSON {
		return printJSON(cmd, map[string]string{"phase": steps.ID(), "prompt": next.Prompt, "system": next.System})
	}
	cmd.PrintErrln("envgen: the phase is", terminal.Line(steps.ID()))
	if next.System != "" {
		fmt.Fprintln(cmd.OutOrStdout(), terminal.Block(next.System))
	}
	fmt.Fprint(cmd.OutOrStdout(), terminal.Block(next.Prompt))
	return nil
}

// stepFlags are those of a step on a phase that has begun.
type stepFlags struct {
	dir, id string
	asJSON  bool

	number int
	reply  agent.Reply
	why    string
}

func (f *stepFlags) add(cmd *cobra.Command) {
	addDirFlag(cmd, &f.dir)
	cmd.Flags().StringVar(&f.id, "phase", "", "the `id` that phase begin printed")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print the result as one JSON object")
	_ = cmd.MarkFlagRequired("phase")
}

func newTurnCommand() *cobra.Command {
	var f stepFlags
	cmd := &cobra.Command{
		Use:   "turn --phase ID [FILE]",
		Short: "Judge an agent's reply",
		Long: `Judge an agent's reply, as run does. While the phase goes on, the output is the correction to send,
and done is false in the JSON. The exit status is 0 only if the phase passed.`,
		Example: `  envgen phase turn --phase "$id" --json reply.txt`,
		Args:    cobra.MaximumNArgs(1),
		RunE:    f.turn,
	}
	f.add(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.number, "turn", 0, "the turn's `number`, from 1; a repeat of the newest turn prints its result again")
	flags.StringVar(&f.reply.SessionID, "session", "", "the `id` of the agent's session, for the trace")
	flags.Int64Var(&f.reply.Usage.InputTokens, "input-tokens", 0, "the `count` of tokens that the turn read")
	flags.Int64Var(&f.reply.Usage.OutputTokens, "output-tokens", 0, "the `count` of tokens that the turn wrote")
	flags.Float64Var(&f.reply.Usage.CostUSD, "cost", 0, "what the turn cost, in US `dollars`")
	return cmd
}

func (f *stepFlags) turn(cmd *cobra.Command, args []string) (err error) {
	usage := &f.reply.Usage
	if usage.InputTokens < 0 || usage.OutputTokens < 0 || !(usage.CostUSD >= 0) {
		return errors.New("a turn's tokens and cost cannot be negative")
	}
	usage.Unknown = *usage == agent.Usage{}
	if f.reply.Text, err = readInput(cmd, args, envelope.DefaultMaxBytes); err != nil {
		return err
	}
	status, err := loop.Peek(loop.Phase{Dir: f.dir, ID: f.id})
	if err != nil {
		return err
	}
	isRepeat := status.Done && status.Last.Turns == f.number && f.number > 0
	if isRepeat {
		return f.print(cmd, status.Last, status.Last.OK)
	}
	steps, err := f.resume(cmd, replyFile(args))
	if err != nil {
		return err
	}
	defer steps.Close()
	switch next := steps.Next().Number; cmp.Or(f.number, next) {
	case next:
		if result, err := steps.Turn(cmd.Context(), f.reply); result == nil {
			return err
		}
	case next - 1:
	default:
		return fmt.Errorf("--turn is %d, but the phase is at turn %d", f.number, next)
	}
	return f.printLast(cmd, steps, false)
}

func newAbortCommand() *cobra.Command {
	var f stepFlags
	cmd := &cobra.Command{
		Use:     "abort --phase ID",
		Short:   "End a phase as canceled, and enforce its boundary",
		Long:    "End a phase as canceled, and enforce its boundary. The exit status is 0 if that was done.",
		Example: `  envgen phase abort --phase "$id" --message "the worker is shutting down"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			steps, err := f.resume(cmd, nil)
			if err != nil {
				return err
			}
			defer steps.Close()
			if result, err := steps.Abort(cmd.Context(), errors.New(f.why)); result == nil || result.Reason == loop.NotChecked {
				return err
			}
			return f.printLast(cmd, steps, true)
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&f.why, "message", "the phase was aborted", "the `text` that says why, for the trace")
	return cmd
}

func (f *stepFlags) resume(cmd *cobra.Command, exclude []string) (*loop.Steps[envelope.Document], error) {
	_, kind, err := openPhase(cmd, f.dir, f.id)
	if err != nil {
		return nil, err
	}
	return loop.Resume(cmd.Context(), kind, f.id, loop.Phase{Dir: f.dir, Snapshots: snapshotOptions(exclude...)})
}

// openPhase returns a phase's status, and the kind that its snapshot pinned.
func openPhase(cmd *cobra.Command, dir, id string) (*loop.Status, *envelope.AnyKind, error) {
	status, err := loop.Peek(loop.Phase{Dir: dir, ID: id})
	if err != nil {
		return nil, nil, err
	}
	tree, err := worktree.Resume(dir, status.Snapshot, snapshotOptions())
	if err != nil && status.Done {
		err = fmt.Errorf("%w: %s is %s", loop.ErrEnded, id, status.Last.Reason)
	}
	if err != nil {
		return nil, nil, err
	}
	choice := (&contractFlags{spec: "envgen.yaml"}).choice(cmd)
	choice.Named = false
	choice.Kind = status.Kind
	s, err := choice.PinnedSpec(tree)
	if err != nil {
		return nil, nil, err
	}
	kind, err := choice.KindOf(s)
	return status, kind, err
}

// printLast prints the step that was just taken.
func (f *stepFlags) printLast(cmd *cobra.Command, steps *loop.Steps[envelope.Document], anyVerdictWillDo bool) error {
	result, _ := steps.Result() // Its error says no more than the result does.
	return f.print(cmd, &result.Verdict, anyVerdictWillDo || result.OK)
}

func (f *stepFlags) print(cmd *cobra.Command, result *loop.Verdict, holds bool) error {
	switch out := cmd.OutOrStdout(); {
	case f.asJSON:
		return errors.Join(printJSON(cmd, result), verdict(holds))
	case !result.Done:
		fmt.Fprint(out, terminal.Block(result.Correction))
	case len(result.Gates) == 0 && !result.OK:
		printFindings(out, stdoutPalette(), result)
		fmt.Fprintln(out, string(result.Reason)+":", terminal.Block(result.Message))
	default:
		printVerdict(out, stdoutPalette(), result)
	}
	return verdict(holds)
}
