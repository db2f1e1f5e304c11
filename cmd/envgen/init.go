package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/scaffold"
	"github.com/envgen/envgen/internal/system/terminal"
)

func newInitCommand() *cobra.Command {
	var flags contractFlags
	var preset string
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a first spec and its go:generate line",
		Example: `  envgen init report
  envgen init --preset phases internal/phases`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			written, err := scaffold.Write(filepath.Join(append(args, flags.spec)...), preset)
			if err != nil {
				return err
			}
			for _, path := range written {
				fmt.Fprintln(cmd.OutOrStdout(), "wrote", terminal.Line(path))
			}
			cmd.PrintErrln("Next: edit the spec, then run go generate ./...")
			return nil
		},
	}
	flags.addSpec(cmd)
	cmd.Flags().StringVar(&preset, "preset", "", "start from the bundled contract of this `name`: "+strings.Join(scaffold.Presets(), ", "))
	completeWith(cmd, "preset", scaffold.Presets())
	return cmd
}
