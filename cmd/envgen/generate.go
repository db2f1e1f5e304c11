package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/system/terminal"
)

type generateFlags struct {
	contractFlags
	generator.Options
	check, asJSON, verbose bool
}

func newGenerateCommand() *cobra.Command {
	var flags generateFlags
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Write the Go package, schemas and prompts of a spec",
		Long: `Write the Go package of a spec, with schema/KIND.schema.json and prompt/KIND.md beside it.
Files that are current stay untouched, stale ones are removed, and a file that envgen did not
write is never replaced.`,
		Example: `  envgen generate
  envgen generate --target go,ts,docs
  envgen generate --check`,
		Args: cobra.NoArgs,
		RunE: flags.run,
	}
	flags.addSpec(cmd)
	cmd.Flags().StringVar(&flags.Out, "out", "", "the output `folder` (default: the spec's)")
	cmd.Flags().StringSliceVar(&flags.Targets, "target", nil,
		"what to write, in place of the spec's targets: a `list` of "+strings.Join(generator.Targets(), ", ")+"; go brings schema and prompt")
	cmd.Flags().BoolVar(&flags.check, "check", false, "write nothing, and exit 1 if the files are not current")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as one JSON object")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "list the files that were missing, outdated or stale")
	_ = cmd.MarkFlagDirname("out")
	completeWith(cmd, "target", generator.Targets())
	return cmd
}

func (f *generateFlags) run(cmd *cobra.Command, _ []string) error {
	// Most of what is allocated lives until the exit, so collecting it often only costs time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	s, err := f.load()
	if err != nil {
		return err
	}
	if f.check {
		if err := checkReleases(cmd, s, f.asJSON); err != nil {
			return err
		}
	}
	output, err := generator.Generate(s, f.Options)
	if err != nil {
		return err
	}
	var changes []generator.Change
	if f.check {
		changes, err = output.Check()
	} else {
		changes, err = output.Write(cmd.Context())
	}
	if err != nil {
		return err
	}
	current := !f.check || len(changes) == 0
	if f.asJSON {
		return errors.Join(verdict(current), printJSON(cmd, struct {
			OK      bool               `json:"ok"`
			Changes []generator.Change `json:"changes"`
		}{current, append([]generator.Change{}, changes...)}))
	}
	if f.check || f.verbose {
		for _, change := range changes {
			fmt.Fprintf(cmd.OutOrStdout(), "%-8s %s\n", change.State, terminal.Line(filepath.Join(output.Dir, change.Path)))
		}
	}
	if !current {
		cmd.PrintErrln("The generated files are not current. Run go generate, or envgen generate.")
	}
	return verdict(current)
}
