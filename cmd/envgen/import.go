package main

import (
	"errors"
	"slices"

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
		Use:   "schema [FILE...]",
		Short: "Print a spec that accepts what some JSON Schemas accept",
		Long: `Print a spec that accepts what some JSON Schemas accept, read from the files or from stdin.

Each file becomes a kind, and a definition that several files have becomes one type. A $ref may lead
to another of the files, and nothing else is fetched. Whatever a spec cannot say exactly is listed
with its JSON pointer, and the exit status is then 2.`,
		Example: `  envgen import schema --kind report report.schema.json > envgen.yaml
  envgen import schema scout.schema.json review.schema.json > envgen.yaml
  envgen import schema --def CallToolResult schema.json > envgen.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			files, err := readSchemas(cmd, args)
			if err != nil {
				return err
			}
			yaml, err := importer.Schemas(files, opts)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(yaml)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&opts.Kind, "kind", "",
		"the `name` of the contract, and of its kind if it has only one (default: from the schema's title, or the file's name)")
	cmd.Flags().StringSliceVar(&opts.Definitions, "def", nil, "import the definition of this `name` in place of the whole file; may be repeated")
	return cmd
}

func readSchemas(cmd *cobra.Command, names []string) (files []importer.File, err error) {
	if len(names) == 0 {
		names = []string{"-"}
	}
	for i, name := range names {
		var file importer.File
		switch {
		case slices.Contains(names[:i], name):
			continue
		case name == "-":
			file.Source, err = textfile.Read(cmd.InOrStdin(), importer.MaxBytes)
		default:
			file.Name = name
			file.Source, err = textfile.ReadFile(name, importer.MaxBytes)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func newImportGoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "go PKG TYPE...",
		Short: "Print a spec with a kind for each of some Go structs",
		Long: `Print a spec with a kind for each of some Go structs.

PKG is an import path or a folder such as ./agent, and need not compile. The spec follows json and
jsonschema tags, doc comments and typed constants, and each field keeps its Go type and its tags.
Whatever it cannot say exactly is listed with its file and line, and the exit status is then 2.`,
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
