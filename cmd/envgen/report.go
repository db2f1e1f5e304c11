package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/report"
	"github.com/envgen/envgen/runtime/trace"
)

func newReportCommand() *cobra.Command {
	var (
		page         string
		full, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "report [--html FILE] TRACE",
		Short: "Show a trace's timeline and evidence",
		Long: `Report shows each phase of a trace: its timeline, and every check of every gate.

It exits 0 only if the trace has phases and all of them passed. A phase without an end is failed.`,
		Example: `  envgen report trace.jsonl
  envgen report --html report.html trace.jsonl`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if sameFile(page, args[0]) {
				return errors.New("--html would write over the trace")
			}
			log, err := trace.ReadFile(args[0])
			if err != nil {
				return err
			}
			if page != "" {
				if err := report.WriteHTML(page, log); err != nil {
					return err
				}
			}
			if asJSON {
				err = printJSON(cmd, report.Summarize(log))
			} else {
				err = report.Text(cmd.OutOrStdout(), log, stdoutPalette(), full)
			}
			if err != nil {
				return err
			}
			return verdict(log.OK())
		},
	}
	cmd.Flags().StringVar(&page, "html", "", "also write the report to `FILE`, as one self-contained page")
	cmd.Flags().BoolVar(&full, "full", false, "print the prompts, replies, envelopes and corrections too")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each phase's verdict and envelope as one JSON object")
	return cmd
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
