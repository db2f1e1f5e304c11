package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/github"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gates/gogit"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

type checkFlags struct {
	contractFlags
	sealFlags
	dir, since, base, trace            string
	revert, asJSON, correction, github bool
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check (--since TOKEN | --base REF) [FILE]",
		Short: "Check an agent's reply against the worktree",
		Long: `Parse an agent's reply, run the kind's gates and enforce the write boundary, by the spec that
the snapshot pinned or the base had. The exit status is 0 only if the envelope reports success and
all of that holds.`,
		Example: `  envgen check --kind build --since "$token" reply.txt
  envgen check --dir ../tree --since "$token" --revert --json < reply.txt
  envgen check --base origin/main --github body.md`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	flags.addKind(cmd)
	flags.addFields(cmd)
	flags.addSeal(cmd)
	addDirFlag(cmd, &flags.dir)
	cmd.Flags().StringVar(&flags.since, "since", "", "the `token` that envgen snapshot printed")
	cmd.Flags().StringVar(&flags.base, "base", "", "compare with the merge base of this `ref` and HEAD, as for a pull request")
	cmd.Flags().BoolVar(&flags.revert, "revert", false, "put back what was written outside the boundary, and keep a copy of it")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as one JSON object")
	cmd.Flags().BoolVar(&flags.correction, "correction", false, "print the correction for the agent in place of the evidence")
	cmd.Flags().BoolVar(&flags.github, "github", false, "add annotations and a job summary for GitHub Actions")
	cmd.Flags().StringVar(&flags.trace, "trace", "", "append the check to this `file`, for envgen report")
	cmd.MarkFlagsMutuallyExclusive("since", "base")
	// A commit cannot tell the agent's work from a person's, so nothing is reverted against one.
	cmd.MarkFlagsMutuallyExclusive("revert", "base")
	return cmd
}

// snapshotOptions are those of every command that looks at a worktree.
func snapshotOptions(exclude ...string) gates.Options {
	return gates.Options{Backend: gogit.Fallback(), Exclude: exclude, Logs: []*os.File{os.Stdout, os.Stderr}}
}

// replyFile returns the path of a reply that was saved, which is no change that it could have claimed.
func replyFile(args []string) []string {
	if len(args) == 0 || args[0] == "-" {
		return nil
	}
	path, _ := filepath.Abs(args[0]) // Reading the file reports what is wrong with its name.
	return []string{path}
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) (err error) {
	collectSeldom()
	if f.since == "" && f.base == "" {
		return errors.New("--since needs the token that envgen snapshot printed before the work began; for a pull request, use --base REF")
	}
	phase := loop.Phase{
		Dir:       f.dir,
		Snapshots: snapshotOptions(replyFile(args)...),
		GateEnv:   f.sealedGateEnv(cmd),
		SecretEnv: f.secrets,
		Revert:    f.revert,
	}
	if f.trace != "" {
		if phase.Trace, err = trace.Open(f.trace); err != nil {
			return err
		}
		phase.Snapshots.Exclude = append(phase.Snapshots.Exclude, phase.Trace.Path())
	}
	tree, kind, err := f.open(cmd, &phase)
	if f.base != "" && tree != nil {
		defer tree.Release() //nolint:errcheck // One that stays expires by itself.
	}
	var reply string
	if err == nil {
		reply, err = readInput(cmd, args, envelope.DefaultMaxBytes)
	}
	if err != nil {
		return loop.NotBegun(cmd.Context(), phase, err)
	}
	result, err := loop.Check(cmd.Context(), kind, (*gates.Phase)(tree), reply, phase)
	couldNotCheck := result.Reason == loop.NotChecked || result.Reason == loop.Canceled
	if couldNotCheck && !errors.Is(err, gates.ErrCannotRun) {
		printFindings(cmd.ErrOrStderr(), terminal.Palette{}, &result.Verdict) // Some files may have been reverted.
		return errors.Unwrap(err)
	}
	return errors.Join(f.print(cmd, tree.Dir(), &result.Verdict), verdict(result.OK))
}

// open returns the worktree with its "before", and the kind that is to judge it.
func (f *checkFlags) open(cmd *cobra.Command, phase *loop.Phase) (tree *worktree.Phase, kind *envelope.AnyKind, err error) {
	if err = f.setExtensions(phase); err != nil {
		return nil, nil, err
	}
	if f.base == "" {
		if tree, err = worktree.Resume(f.dir, f.since, phase.Snapshots); err != nil {
			return nil, nil, err
		}
		kind, err = f.choice(cmd).PinnedKind(tree)
		return tree, kind, err
	}
	return f.choice(cmd).BeginAtBase(cmd.Context(), f.dir, f.base, phase.Snapshots)
}

// checkJSON is a verdict without the keys that only a phase of several turns has. Its own fields
// hide those of the same names, and are always left out.
type checkJSON struct {
	*loop.Verdict
	Done  *struct{} `json:"done,omitempty"`
	Turns *struct{} `json:"turns,omitempty"`
	Usage *struct{} `json:"usage,omitempty"`
	Phase *struct{} `json:"phase,omitempty"`
}

func (f *checkFlags) print(cmd *cobra.Command, dir string, result *loop.Verdict) (err error) {
	// The runner reads annotations from both streams, so stdout can stay one JSON object.
	annotations := cmd.ErrOrStderr()
	switch {
	case f.asJSON:
		err = printJSON(cmd, checkJSON{Verdict: result})
	case f.correction:
		fmt.Fprint(cmd.OutOrStdout(), terminal.Block(result.Correction))
	case f.github:
		var log bytes.Buffer
		printVerdict(&log, terminal.Palette{}, result)
		annotations = cmd.OutOrStdout()
		_, err = annotations.Write(github.Inert(log.Bytes()))
	default:
		parseResult{Repairs: result.Repairs, Problems: result.Problems}.printNotes(cmd)
		printVerdict(cmd.OutOrStdout(), stdoutPalette(), result)
	}
	if f.github {
		github.Annotate(annotations, dir, result)
		err = errors.Join(err, github.Summarize(result))
	}
	if err != nil {
		return fmt.Errorf("print the verdict: %w", err)
	}
	return nil
}
