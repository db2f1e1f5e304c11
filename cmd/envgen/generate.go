package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/contract/pkgname"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/spec"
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
Files that are current stay untouched, stale ones are removed and named, and a file that envgen did
not write is never replaced. In a folder that envgen get has filled, the spec is the pinned release.`,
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
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "list the files that were written, too")
	_ = cmd.MarkFlagDirname("out")
	completeWith(cmd, "target", generator.Targets())
	return cmd
}

func (f *generateFlags) run(cmd *cobra.Command, _ []string) error {
	collectSeldom()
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
	f.warn(cmd, s)
	for _, warning := range output.Warnings {
		cmd.PrintErrln("envgen: warning:", terminal.Line(warning))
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
	for _, change := range changes {
		if f.check || f.verbose || change.State == generator.Stale {
			name := terminal.Line(filepath.Join(output.Dir, change.Path))
			fmt.Fprintf(cmd.OutOrStdout(), "%-8s %s\n", f.word(change.State), name)
		}
	}
	if !current {
		cmd.PrintErrln("The generated files are not current. Run go generate, or envgen generate.")
	}
	return verdict(current)
}

// word says what --check found of a file, or else what was done about it.
func (f *generateFlags) word(state generator.State) string {
	switch {
	case f.check:
		return string(state)
	case state == generator.Stale:
		return "removed"
	}
	return "wrote"
}

// warn prints the spec's warnings, and one for each package that is written but could not be imported.
func (f *generateFlags) warn(cmd *cobra.Command, s *spec.Spec) {
	const prefix = "envgen: warning:"
	for _, warning := range s.Warnings {
		cmd.PrintErrln(prefix, warning.String())
	}
	for _, target := range generator.Targets() {
		chosen, written := "", slices.Contains(f.Targets, target)
		if i := slices.IndexFunc(s.Targets, func(t spec.Target) bool { return t.Name == target }); i >= 0 {
			chosen, written = s.Targets[i].Package, written || len(f.Targets) == 0
		}
		if warning := pkgname.Warning(target, s.Name, chosen); written && warning != "" {
			cmd.PrintErrln(prefix, warning)
		}
	}
}
