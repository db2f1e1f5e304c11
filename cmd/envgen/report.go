package main

import (
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
	"github.com/envgen/envgen/cmd/envgen/internal/report"
	"github.com/envgen/envgen/internal/worktree"
)

// reportHeap is the size near which the collector works harder, so that the garbage of a large
// trace does not double the report's memory. It is a soft limit.
const reportHeap = 64 << 20

type reportFlags struct {
	page               string
	full, asJSON, last bool
}

func newReportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report [--last] [--html FILE] [TRACE]",
		Short: "Show a trace's timeline and evidence",
		Long: `Report shows each phase of a trace: its timeline, and every check of every gate. Without TRACE it
reads the trace that the hook writes for this checkout.

It exits 0 only if a phase passed and none failed. A phase without an end is failed. An interactive
turn that changed nothing is idle, which is neither. With --last and no TRACE, it also exits 1 if
the worktree has changed since the verdict.`,
		Example: `  envgen report --last
  envgen report trace.jsonl
  envgen report --html report.html trace.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	cmd.Flags().BoolVar(&f.last, "last", false, "show only the newest phase that is not idle, and exit with its verdict")
	cmd.Flags().StringVar(&f.page, "html", "", "also write the report to `FILE`, as one self-contained page")
	cmd.Flags().BoolVar(&f.full, "full", false, "print the prompts, replies, envelopes and corrections too")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print each phase's verdict and envelope as one JSON object")
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, args []string) error {
	name, err := traceToReport(args)
	if err != nil {
		return err
	}
	debug.SetMemoryLimit(reportHeap)
	ctx := cmd.Context()
	journal, err := report.Open(ctx, name)
	if err != nil {
		return err
	}
	defer journal.Close()
	if f.last {
		journal.KeepLast()
	}
	if f.last && len(args) == 0 {
		err := journal.HoldToWorktree(ctx, func(dir string) (string, error) {
			return worktree.Content(ctx, dir, snapshotOptions(absolutePaths(name, f.page)...))
		})
		if err != nil {
			return err
		}
	}
	if f.page != "" {
		if err := journal.WriteHTML(ctx, f.page); err != nil {
			return err
		}
	}
	if f.asJSON {
		err = journal.JSON(ctx, cmd.OutOrStdout())
	} else {
		err = journal.Text(ctx, cmd.OutOrStdout(), stdoutPalette(), f.full)
	}
	if err != nil {
		return err
	}
	return verdict(journal.OK())
}

// absolutePaths leaves out the names that are empty.
func absolutePaths(names ...string) []string {
	var paths []string
	for _, name := range names {
		path, err := filepath.Abs(name)
		if err == nil && name != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func traceToReport(args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	return hook.FindTrace(".")
}
