package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/spec"
)

func newSchemaCommand() *cobra.Command {
	var flags contractFlags
	var dialect string
	var specFormat bool
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print a kind's JSON Schema",
		Example: `  envgen schema --kind build
  envgen schema --kind build --dialect openai
  envgen schema --spec-format > envgen.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if specFormat {
				_, err := cmd.OutOrStdout().Write(spec.JSONSchema())
				return err
			}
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
	cmd.Flags().BoolVar(&specFormat, "spec-format", false, "print the schema of envgen.yaml itself, for editors")
	for _, name := range []string{"spec", "kind", "field", "dialect"} {
		cmd.MarkFlagsMutuallyExclusive("spec-format", name)
	}
	return cmd
}
