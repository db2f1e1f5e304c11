package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newPromptCommand() *cobra.Command {
	var flags contractFlags
	var system bool
	cmd := &cobra.Command{
		Use:   "prompt",
		Short: "Print the text that tells an agent how to end its turn",
		Example: `  envgen prompt --kind build
  envgen prompt --kind build --field 'ticket:string -- The ticket you worked on.'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			kind, err := flags.loadKind()
			if err != nil {
				return err
			}
			text := kind.Prompt()
			if system {
				text = kind.SystemPrompt()
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	flags.addKind(cmd)
	flags.addFields(cmd)
	cmd.Flags().BoolVar(&system, "system", false, "print the system-prompt snippet, which only a last_json_fence contract has")
	return cmd
}
