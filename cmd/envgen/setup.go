package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/cmd/envgen/internal/setup"
	"github.com/envgen/envgen/gates/gogit"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

func newSetupCommand() *cobra.Command {
	options := setup.Options{Dir: ".", Kind: kindNamed}
	var remove bool
	agents := hostsettings.Agents()
	cmd := &cobra.Command{
		Use:   "setup --agent " + strings.Join(agents, "|"),
		Short: "Have a coding agent's turns checked in this repository",
		Long: `Setup finds the project's test suites and tries them, writes an envgen.yaml, and merges an
interactive hook into the agent's project settings. It keeps a spec and settings that are there,
and brings an earlier hook up to date.

It exits 1 if a suite does not work, and says why.`,
		Example: `  envgen setup --agent claude
  envgen setup --agent codex --local
  envgen setup --remove`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			options.Git = gogit.Fallback()
			if remove {
				return setup.Remove(cmd.Context(), cmd.OutOrStdout(), options)
			}
			if options.Agent == "" {
				return errors.New("choose an agent with --agent: " + strings.Join(agents, ", "))
			}
			options.Executable, err = os.Executable()
			if err != nil {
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
	flags.StringVar(&options.Agent, "agent", "", "the `agent` to check: "+strings.Join(agents, ", "))
	flags.BoolVar(&options.Local, "local", false, "set up for yourself only, and change nothing that git sees")
	flags.BoolVar(&remove, "remove", false, "take the hook out of the agent's settings, or with no --agent out of all")
	flags.BoolVar(&options.DryRun, "dry-run", false, "show what would be written, and run no tests")
	flags.StringVar(&options.Command, "command", "",
		"the shell `text` with which the hook starts envgen (default: the way it was installed)")
	flags.StringVar(&options.KindName, "kind", "", "the kind's `name`, if the repository has a spec with several")
	completeWith(cmd, "agent", agents)
	return cmd
}

func kindNamed(s *spec.Spec, name string) (*shape.Kind, error) {
	contract := contractFlags{kind: name}
	kind, err := contract.kindOf(s)
	if err != nil {
		return nil, err
	}
	return kind.Shape(), nil
}
