package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/generator"
)

func newSchemaCommand() *cobra.Command {
	var flags contractFlags
	var dialect string
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print a kind's JSON Schema",
		Example: `  envgen schema --kind build
  envgen schema --kind build --dialect openai`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			kind, err := flags.loadKind()
			if err != nil {
				return err
			}
			schema, err := generator.Schema(kind.Shape(), dialect, "")
			if err == nil {
				_, err = cmd.OutOrStdout().Write(schema)
			}
			return err
		},
	}
	flags.addKind(cmd)
	flags.addFields(cmd)
	cmd.Flags().StringVar(&dialect, "dialect", "2020-12", "the dialect's `name`: "+strings.Join(generator.Dialects(), ", "))
	completeWith(cmd, "dialect", generator.Dialects())
	return cmd
}
