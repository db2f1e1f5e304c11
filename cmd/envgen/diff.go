package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/diffinput"
	"github.com/envgen/envgen/cmd/envgen/internal/github"
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/spec"
	"github.com/envgen/envgen/spec/diff"
)

func newDiffCommand() *cobra.Command {
	var flags contractFlags
	var against string
	var asJSON, annotate bool
	cmd := &cobra.Command{
		Use:   "diff [OLD NEW | --against REF [FILE]]",
		Short: "Say how a contract changed, and which version that calls for",
		Long: `Diff compares two specs, or two JSON Schemas, by meaning. Each break comes with a small
envelope that shows it. With no arguments, it compares the spec with its newest release.

It exits 1 if the new version number does not cover the changes, or for schemas, on a major change.`,
		Example: `  envgen diff
  envgen diff --against origin/main --github
  envgen diff old.schema.json new.schema.json --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			atRevision, path := cmd.Flags().Changed("against"), flags.spec
			switch {
			case atRevision && against == "":
				return errors.New("--against needs a branch, a tag or a commit")
			case atRevision && len(args) > 1, !atRevision && len(args) != 0 && len(args) != 2:
				return errors.New("give diff two files, or --against REF, or nothing to compare with the newest release; see envgen diff --help")
			case len(args) > 0 && cmd.Flags().Changed("spec"):
				return errors.New("name the files either as arguments or with --spec, not both")
			case len(args) > 0:
				path = args[len(args)-1]
			}
			after, err := diffinput.Load(path)
			if err != nil {
				return err
			}
			var before *diffinput.Version
			switch {
			case atRevision:
				before, err = diffinput.AtRevision(cmd.Context(), after.Path, against)
				if !errors.Is(err, diffinput.ErrNew) {
					break
				}
				if !diffinput.HasRelease(after) {
					return reportNew(cmd, after, against, asJSON)
				}
				// A spec that has moved takes its releases along, and they still say what it was.
				cmd.PrintErrf("%s has no such spec, so it is compared with its newest release.\n", terminal.Line(against))
				before, err = diffinput.NewestRelease(after)
			case len(args) == 2:
				before, err = diffinput.Load(args[0])
			default:
				before, err = diffinput.NewestRelease(after)
			}
			if err != nil {
				return err
			}
			report, err := diffinput.Compare(before, after)
			if err != nil {
				return err
			}
			if asJSON {
				if err := printJSON(cmd, report); err != nil {
					return err
				}
				return verdict(report.Covered)
			}
			printChanges(cmd.OutOrStdout(), stdoutPalette(), report.Changes)
			printCoverage(cmd.OutOrStdout(), report)
			if annotate {
				printAnnotations(cmd.OutOrStdout(), report, after)
			}
			return verdict(report.Covered)
		},
	}
	flags.addSpec(cmd)
	cmd.Flags().StringVar(&against, "against", "", "compare with the same file at this git `ref`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&annotate, "github", false, "also print GitHub Actions annotations on the spec's lines")
	cmd.MarkFlagsMutuallyExclusive("json", "github")
	return cmd
}

// reportNew passes a contract that the revision does not have, as in the pull request that adds it.
func reportNew(cmd *cobra.Command, after *diffinput.Version, revision string, asJSON bool) error {
	if asJSON {
		report := diff.Report{Covered: true, Changes: []diff.Change{}}
		if !after.Imported {
			report.NewVersion = after.Version
		}
		return printJSON(cmd, report)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s is new since %s, so it breaks nothing. If it has moved, give diff the old and the new file.\n",
		terminal.Line(after.Path), terminal.Line(revision))
	return nil
}

func printChanges(w io.Writer, palette terminal.Palette, changes []diff.Change) {
	paint := map[diff.Bump]func(string) string{diff.Major: palette.Bad, diff.Minor: palette.Warn, diff.Patch: palette.Faint}
	for _, change := range changes {
		fmt.Fprintf(w, "%s  %s\n", paint[change.Bump](change.Bump.String()), terminal.Line(changeSentence(change)))
		if change.Bump == diff.Major && change.Witness != nil {
			fmt.Fprintf(w, "       %s\n", palette.Faint(terminal.Line(witnessSentence(change))))
		}
	}
	if len(changes) > 0 {
		fmt.Fprintln(w)
	}
}

// changeSentence names the kind, where the message does not.
func changeSentence(change diff.Change) string {
	if change.Path == "" || strings.HasPrefix(change.Path, "(") {
		return change.Message
	}
	return change.Kind + ": " + change.Message
}

// maxShownWitness keeps a witness of a huge bound from flooding a terminal. --json has all of it.
const maxShownWitness = 2000

func witnessSentence(change diff.Change) string {
	return map[diff.Shows]string{
		diff.NewRejects:       "Valid before, refused now: ",
		diff.OldRejects:       "Valid now, refused before: ",
		diff.ReadsDifferently: "Valid in both, read differently: ",
	}[change.Shows] + jsontree.Clip(change.Witness.String(), maxShownWitness)
}

func printCoverage(w io.Writer, report *diff.Report) {
	paint := stdoutPalette().Bad
	if report.Covered {
		paint = stdoutPalette().Good
	}
	fmt.Fprintln(w, paint(coverageSentence(report)))
}

func coverageSentence(r *diff.Report) string {
	switch {
	case r.Bump == diff.None && r.Covered:
		return "Nothing has changed in meaning."
	case r.Bump == diff.None:
		return fmt.Sprintf("Nothing has changed in meaning, but the version goes back from %s to %s.", r.OldVersion, r.NewVersion)
	case r.NewVersion == "":
		return fmt.Sprintf("This is a %s change.", r.Bump)
	case r.Covered:
		return fmt.Sprintf("This is a %s change from %s, and version %s covers it.", r.Bump, r.OldVersion, r.NewVersion)
	}
	return fmt.Sprintf("This is a %s change from %s, and version %s does not cover it. Set the version to %s.",
		r.Bump, r.OldVersion, r.NewVersion, r.LeastVersion)
}

// printAnnotations writes GitHub Actions workflow commands.
func printAnnotations(w io.Writer, report *diff.Report, after *diffinput.Version) {
	annotate := func(level string, at spec.Position, title, message string) {
		if _, relative, err := gitrepo.Locate(at.File); err == nil {
			at.File = relative
		}
		github.Annotation{Level: level, File: at.File, Line: at.Line, Title: title, Message: message}.Print(w)
	}
	// GitHub shows only the first few of each level, so the verdict goes first.
	if !report.Covered {
		annotate("error", after.VersionPlace(), "Contract version", coverageSentence(report))
	}
	for _, change := range report.Changes {
		level, message := "notice", terminal.Line(changeSentence(change))
		if change.Bump == diff.Major {
			level = "warning"
		}
		if after.Imported && change.Bump == diff.Major || !after.Imported && !diff.Covers(report.OldVersion, report.NewVersion, change.Bump) {
			level = "error"
		}
		if change.Witness != nil {
			message += "\n" + terminal.Line(witnessSentence(change))
		}
		annotate(level, after.Place(change), change.Bump.String()+" change", message)
	}
}
