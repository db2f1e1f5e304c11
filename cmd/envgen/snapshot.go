package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gates/gogit"
)

type snapshotFlags struct {
	contractFlags
	dir, release string
	exclude      []string
	asJSON       bool
}

func newSnapshotCommand() *cobra.Command {
	var flags snapshotFlags
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "Record a worktree before an agent works in it",
		Long: `Record a worktree before an agent works in it, and print the token that check takes.
The snapshot pins the spec, so that editing it during the phase changes nothing.
A snapshot that is not released expires 30 days after its last use.`,
		Example: `  token=$(envgen snapshot --dir .)
  envgen check --dir . --since "$token" reply.txt
  envgen snapshot --dir . --release "$token"`,
		Args: cobra.NoArgs,
		RunE: flags.run,
	}
	flags.addSpec(cmd)
	addDirFlag(cmd, &flags.dir)
	cmd.Flags().StringVar(&flags.release, "release", "", "remove the snapshot with this `token`, and take none")
	cmd.Flags().StringArrayVar(&flags.exclude, "exclude", nil, "a `path` in the worktree that never counts as changed, such as a log")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the token in a JSON object")
	cmd.MarkFlagsMutuallyExclusive("release", "exclude")
	cmd.MarkFlagsMutuallyExclusive("release", "json")
	return cmd
}

func addDirFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "dir", ".", "the worktree's `folder`")
	_ = cmd.MarkFlagDirname("dir")
}

func (f *snapshotFlags) run(cmd *cobra.Command, _ []string) error {
	options := gates.Options{Backend: gogit.Fallback(), Exclude: f.exclude}
	if cmd.Flags().Changed("release") {
		phase, err := gates.Resume(f.dir, f.release, options)
		if err != nil {
			return err
		}
		return phase.Release()
	}

	if _, err := os.Stat(f.spec); errors.Is(err, fs.ErrNotExist) && !cmd.Flags().Changed("spec") {
		cmd.PrintErrf("envgen: there is no %s here, so the snapshot pins no spec; --spec names one\n", f.spec)
	} else {
		s, err := f.load()
		if err != nil {
			return err
		}
		options.Protected, options.Spec.Source = s.Protected, s.Source
		if options.Spec.Path, err = filepath.Abs(f.spec); err != nil {
			return err
		}
	}
	phase, err := gates.Begin(cmd.Context(), f.dir, options)
	if err != nil {
		return err
	}
	if !phase.SeesChanges() {
		cmd.PrintErrf("envgen: %v; diff_matches_claims, writes and protected will fail\n", gates.ErrNoRepository)
	}
	if f.asJSON {
		err = printJSON(cmd, map[string]string{"token": phase.Token()})
	} else {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), phase.Token())
	}
	if err != nil {
		return errors.Join(err, phase.Release()) // Nobody has the token.
	}
	return nil
}
