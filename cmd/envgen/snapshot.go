package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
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
	flags.addKind(cmd)
	cmd.Flags().Lookup("kind").Usage = "pin the kind with this `name` too"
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
	collectSeldom()
	options := snapshotOptions(f.exclude...)
	if cmd.Flags().Changed("release") {
		tree, err := worktree.Resume(f.dir, f.release, options)
		if err != nil {
			return err
		}
		return tree.Release()
	}
	kinds, err := f.pinSpec(cmd, &options)
	if err != nil {
		return err
	}
	if len(kinds) == 1 {
		options.Writes = kinds[0].Writes // This tells a phase that overlaps which paths are not its own.
	}
	tree, err := worktree.Begin(cmd.Context(), f.dir, options)
	if err != nil {
		return err
	}
	if !tree.SeesChanges() {
		cmd.PrintErrf("envgen: %v; diff_matches_claims, writes and protected will fail\n", gates.ErrNoRepository)
	}
	if f.kind != "" {
		err = tree.Pin(worktree.KindPin, []byte(f.kind))
	}
	for _, kind := range kinds {
		err = errors.Join(err, gates.For(envelope.FromShape(kind, "")).Prepare(cmd.Context(), (*gates.Phase)(tree)))
	}
	switch {
	case err != nil:
	case f.asJSON:
		err = printJSON(cmd, map[string]string{"token": tree.Token()})
	default:
		_, err = fmt.Fprintln(cmd.OutOrStdout(), tree.Token())
	}
	if err != nil {
		return errors.Join(err, tree.Release()) // Nobody has the token.
	}
	return nil
}

// pinSpec returns the kinds that the snapshot may be checked by. There are none without a spec.
func (f *snapshotFlags) pinSpec(cmd *cobra.Command, options *gates.Options) ([]*shape.Kind, error) {
	choice := f.choice(cmd)
	s, err := choice.Load(options)
	if errors.Is(err, fs.ErrNotExist) && !choice.Named && f.kind == "" {
		cmd.PrintErrf("envgen: there is no %s here, so the snapshot pins no spec; --spec names one\n", f.spec)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	options.Protected = s.Protected
	if f.kind == "" {
		return s.Kinds, nil
	}
	kind, err := choice.KindOf(s)
	if err != nil {
		return nil, err
	}
	return []*shape.Kind{kind.Shape()}, nil
}
