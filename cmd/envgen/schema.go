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
	var ofSpec bool
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print a kind's JSON Schema",
		Example: `  envgen schema --kind build
  envgen schema --kind build --dialect openai
  envgen schema --spec-format > envgen.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if ofSpec {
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
	cmd.Flags().BoolVar(&ofSpec, "spec-format", false, "print the schema of the spec format itself, for editors")
	completeWith(cmd, "dialect", generator.Dialects())
	return cmd
}
