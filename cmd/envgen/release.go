package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/cut"
	"github.com/envgen/envgen/cmd/envgen/internal/transaction"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec"
)

type releaseFlags struct {
	contractFlags
	cut.Options
	dryRun, tag, asJSON bool
}

func newReleaseCommand() *cobra.Command {
	var flags releaseFlags
	cmd := &cobra.Command{
		Use:   "release",
		Short: "Freeze the contract's version in releases/",
		Long: `Release checks that the spec's version covers its changes since the newest release. It then writes
releases/VERSION/ with the spec, the schemas, the docs and their checksums, and adds to the index
and the changelog. A major release also gets a migration memo.

It exits 1 if the version is too low, if a break has no migration, or if an earlier release was
changed. It never commits: commit the release, and then run it again with --tag.`,
		Example: `  envgen release
  envgen release --bump --dry-run
  envgen release --tag`,
		Args: cobra.NoArgs,
		RunE: flags.run,
	}
	flags.addSpec(cmd)
	cmd.Flags().BoolVar(&flags.Bump, "bump", false, "set the spec's version to the lowest that covers the changes")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show what would be done, and do none of it")
	cmd.Flags().BoolVar(&flags.tag, "tag", false, "tag the commit that holds the release")
	cmd.Flags().StringVar(&flags.Package, "package", "", "the `folder` of the generated Go package, if generate --out put it elsewhere")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as one JSON object")
	_ = cmd.MarkFlagDirname("package")
	return cmd
}

func (f *releaseFlags) run(cmd *cobra.Command, _ []string) error {
	if f.tag && f.Bump {
		return errors.New("--tag tags a release that is committed: run envgen release --bump, commit, and then run envgen release --tag")
	}
	s, err := f.load()
	if err != nil {
		return err
	}
	if release.IsFrozen(s) {
		return fmt.Errorf("%s is released already, and frozen; envgen release takes the owner's own spec", s.Path)
	}
	if err := frozen.Guard(release.Dir(s)); err != nil {
		return err
	}
	if f.tag {
		err = f.tagRelease(cmd, s)
	} else {
		err = f.cutRelease(cmd, s)
	}
	refusal, refused := errors.AsType[*cut.Refusal](err)
	switch {
	case !refused:
		return err
	case f.asJSON:
		return errors.Join(errDoesNotHold, printJSON(cmd, struct {
			OK      bool         `json:"ok"`
			Refusal *cut.Refusal `json:"refusal"`
		}{false, refusal}))
	}
	printRefusal(cmd.ErrOrStderr(), refusal)
	return errDoesNotHold
}

func (f *releaseFlags) cutRelease(cmd *cobra.Command, s *spec.Spec) error {
	f.Date = time.Now().UTC()
	plan, err := f.makeRelease(cmd, s)
	if err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(cmd, struct {
			OK     bool `json:"ok"`
			DryRun bool `json:"dry_run"`
			*cut.Plan
		}{true, f.dryRun, plan})
	}
	for _, warning := range plan.Warnings {
		cmd.PrintErrln(terminal.Block(warning))
	}
	w, name := cmd.OutOrStdout(), terminal.Line(plan.Contract+" "+plan.Version)
	switch {
	case plan.Exists:
		fmt.Fprintf(w, "%s is released already, and nothing has changed in meaning.\n", name)
	case f.dryRun:
		printDryRun(w, name, plan)
	default:
		printChanges(w, stdoutPalette(), plan.Changes)
		if plan.Declared != "" {
			fmt.Fprintf(w, "Set the version from %s to %s.\n", plan.Declared, plan.Version)
		}
		fmt.Fprintf(w, "Released %s in %s.\n", name, terminal.Line(plan.Dir))
		if plan.Regenerate {
			fmt.Fprintln(w, "Run go generate, or envgen generate, before you commit.")
		}
	}
	return nil
}

// makeRelease plans the release and, unless this is a dry run, writes it under the folder's lock.
func (f *releaseFlags) makeRelease(cmd *cobra.Command, s *spec.Spec) (*cut.Plan, error) {
	ctx := cmd.Context()
	if f.dryRun {
		return cut.Prepare(ctx, s, f.Options)
	}
	unlock, errLock := lockReleases(cmd, s)
	if errLock != nil {
		// A read-only folder takes no lock, but can still say that there is nothing to write.
		plan, err := cut.Prepare(ctx, s, f.Options)
		if err == nil && !plan.Exists {
			err = errLock
		}
		return plan, cmp.Or(ctx.Err(), err)
	}
	defer unlock()
	// A run that had the lock first may have set the spec's version.
	s, err := f.reload(s)
	if err != nil {
		return nil, err
	}
	plan, err := cut.Prepare(ctx, s, f.Options)
	if err != nil {
		return nil, err
	}
	return plan, plan.Write(ctx)
}

// lockReleases waits for any other release in the spec's folder, and says how that one left it.
func lockReleases(cmd *cobra.Command, s *spec.Spec) (unlock func(), err error) {
	newest := func() string {
		if folder, err := release.Open(s); err == nil {
			return folder.Newest()
		}
		return "" // The release reports a damaged index.
	}
	dir, before, waited := release.Dir(s), newest(), false
	unlock, err = transaction.Lock(cmd.Context(), dir, func() {
		waited = true
		cmd.PrintErrf("Another envgen release is running in %s. Waiting for it.\n", terminal.Line(dir))
	})
	if after := newest(); err == nil && after != "" && (waited || after != before) {
		cmd.PrintErrf("Another run has just ended, and the newest release is %s.\n", terminal.Line(s.Name+" "+after))
	}
	return unlock, err
}

// reload reads the spec again, unless it is one file that has not changed.
func (f *releaseFlags) reload(s *spec.Spec) (*spec.Spec, error) {
	if source, err := textfile.ReadFile(s.Path, len(s.Source)); err == nil && bytes.Equal(source, s.Bundle()) {
		return s, nil
	}
	return f.load()
}

func printDryRun(w io.Writer, name string, plan *cut.Plan) {
	if plan.Declared != "" {
		fmt.Fprintf(w, "Would set the version from %s to %s.\n", plan.Declared, plan.Version)
	}
	fmt.Fprintf(w, "Would release %s, and write:\n\n", name)
	for _, file := range plan.Files {
		fmt.Fprintf(w, "  %s\n", terminal.Line(file))
	}
	fmt.Fprintf(w, "\nThe changelog would gain:\n\n%s", terminal.Block(plan.Changelog))
	if plan.Memo != "" {
		fmt.Fprintf(w, "\nThe memo would be:\n\n%s", terminal.Block(plan.Memo))
	}
}

func (f *releaseFlags) tagRelease(cmd *cobra.Command, s *spec.Spec) error {
	tag, err := cut.TagRelease(cmd.Context(), s, f.dryRun)
	if err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(cmd, struct {
			OK     bool `json:"ok"`
			DryRun bool `json:"dry_run"`
			cut.Tag
		}{true, f.dryRun, tag})
	}
	format := "Tagged %.12s as %s.\n"
	if tag.Exists {
		format = "%.12s has the tag %s already.\n"
	} else if f.dryRun {
		format = "Would tag %.12s as %s.\n"
	}
	fmt.Fprintf(cmd.OutOrStdout(), format, tag.Commit, terminal.Line(tag.Name))
	return nil
}

func printRefusal(w io.Writer, refusal *cut.Refusal) {
	printChanges(w, terminal.Palette{}, refusal.Changes)
	printFaults(w, refusal.Faults)
	for _, b := range refusal.Unanswered {
		fmt.Fprintln(w, terminal.Line(b.String()))
		if b.Document != nil {
			fmt.Fprintf(w, "  %s\n", terminal.Line(jsontree.Clip(b.Document.String(), maxShownWitness)))
		}
	}
	if len(refusal.Faults)+len(refusal.Unanswered) > 0 {
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, terminal.Line(refusal.Reason))
	if refusal.Outline != "" {
		fmt.Fprintf(w, "\n%s", terminal.Block(refusal.Outline))
	}
}
