package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/spec/importer"
	"github.com/envgen/envgen/spec/importer/fromgo"
)

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Print a spec for a JSON Schema or for Go types",
		Example: `  envgen import schema report.schema.json > envgen.yaml
  envgen import go ./agent BuildReport ReviewReport > envgen.yaml`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to import: envgen import schema FILE, or envgen import go PKG TYPE")
		},
	}
	cmd.AddCommand(newImportSchemaCommand(), newImportGoCommand())
	return cmd
}

func newImportSchemaCommand() *cobra.Command {
	var opts importer.Options
	cmd := &cobra.Command{
		Use:   "schema [FILE]",
		Short: "Print a spec that accepts what a JSON Schema accepts",
		Long: `Print a spec that accepts what a JSON Schema accepts, read from FILE or stdin.

Whatever a spec cannot say exactly is listed with its JSON pointer, and the exit status is then 2.
A $ref to another file is never fetched.`,
		Example: "  envgen import schema --kind report report.schema.json > envgen.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var source []byte
			var err error
			if len(args) == 0 || args[0] == "-" {
				source, err = textfile.Read(cmd.InOrStdin(), importer.MaxBytes)
			} else {
				opts.Filename = args[0]
				source, err = textfile.ReadFile(args[0], importer.MaxBytes)
			}
			if err != nil {
				return err
			}
			yaml, err := importer.Schema(source, opts)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(yaml)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&opts.Kind, "kind", "", "name of the kind (default: from the schema's title, or the file's name)")
	return cmd
}

func newImportGoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "go PKG TYPE...",
		Short: "Print a spec with a kind for each of some Go structs",
		Long: `Print a spec with a kind for each of some Go structs.

PKG is an import path or a folder such as ./agent, and need not compile. The spec follows json and
jsonschema tags, doc comments and typed constants. Whatever it cannot say exactly is listed with its
file and line, and the exit status is then 2.`,
		Example: "  envgen import go ./agent BuildReport ReviewReport > envgen.yaml",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			yaml, err := fromgo.Types(cmd.Context(), ".", args[0], args[1:]...)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(yaml)
			}
			return err
		},
	}
}
