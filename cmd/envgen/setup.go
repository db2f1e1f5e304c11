package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/cmd/envgen/internal/setup"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

func newSetupCommand() *cobra.Command {
	var contract contractFlags
	options := setup.Options{Dir: "."}
	options.Kind = func(s *spec.Spec) (*shape.Kind, error) {
		kind, err := contract.kindOf(s)
		if err != nil {
			return nil, err
		}
		return kind.Shape(), nil
	}
	cmd := &cobra.Command{
		Use:   "setup --agent " + strings.Join(hostsettings.Agents(), "|"),
		Short: "Have a coding agent's turns checked in this repository",
		Long: `Setup finds the project's test suite and runs it once, writes an envgen.yaml, and merges an
interactive hook into the agent's project settings. It keeps a spec and settings that are there,
and a second run changes nothing.

It exits 1 if a suite gives no report, and says what the suite needs.`,
		Example: `  envgen setup --agent claude
  envgen setup --agent codex --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if options.Agent == "" {
				return errors.New("choose an agent with --agent: " + strings.Join(hostsettings.Agents(), ", "))
			}
			if options.Executable, err = os.Executable(); err != nil {
				return err
			}
			complete, err := setup.Run(cmd.Context(), cmd.OutOrStdout(), options)
			if err != nil {
				return err
			}
			return verdict(complete)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Agent, "agent", "", "the `agent` to check: "+strings.Join(hostsettings.Agents(), ", "))
	flags.BoolVar(&options.DryRun, "dry-run", false, "show what would be written, and run no tests")
	flags.StringVar(&options.Command, "command", "", "the shell `text` with which the hook starts envgen (default: the way it was installed)")
	flags.StringVar(&contract.kind, "kind", "", "the kind's `name`, if the repository has a spec with several")
	completeWith(cmd, "agent", hostsettings.Agents())
	return cmd
}
