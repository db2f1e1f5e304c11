package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gates/gogit"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// checkResult is the JSON of check, and the start of that of run.
type checkResult struct {
	parseResult
	Gates    []gates.Result    `json:"gates"`
	Boundary []gates.Violation `json:"boundary"`
	// ClaimsSuccess is false if there is no envelope, or it fails self_report.
	ClaimsSuccess bool `json:"claims_success"`
}

type checkFlags struct {
	contractFlags
	dir, since                 string
	revert, asJSON, correction bool
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check --since TOKEN [FILE]",
		Short: "Check an agent's reply against the worktree",
		Long: `Parse an agent's reply, run the kind's gates and enforce the write boundary, by the spec that
the snapshot pinned. The exit status is 0 only if the envelope reports success and all of that holds.`,
		Example: `  envgen check --kind build --since "$token" reply.txt
  envgen check --dir ../tree --since "$token" --revert --json < reply.txt`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	flags.addKind(cmd)
	flags.addFields(cmd)
	addDirFlag(cmd, &flags.dir)
	cmd.Flags().StringVar(&flags.since, "since", "", "the `token` that envgen snapshot printed")
	cmd.Flags().BoolVar(&flags.revert, "revert", false, "put back what was written outside the boundary, and keep a copy of it")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as one JSON object")
	cmd.Flags().BoolVar(&flags.correction, "correction", false, "print the correction for the agent in place of the evidence")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	if f.since == "" {
		return errors.New("--since needs the token that envgen snapshot printed before the work began")
	}
	options := gates.Options{Backend: gogit.Fallback()}
	if len(args) > 0 && args[0] != "-" {
		// A reply that was saved in the worktree is no change that it could have claimed.
		reply, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		options.Exclude = []string{reply}
	}
	phase, err := gates.Resume(f.dir, f.since, options)
	if err != nil {
		return err
	}
	s, err := f.loadPinned(cmd, phase)
	if err != nil {
		return err
	}
	kind, err := f.kindOf(s)
	if err != nil {
		return err
	}
	reply, err := readInput(cmd, args, envelope.DefaultMaxBytes)
	if err != nil {
		return err
	}
	result, err := f.check(cmd.Context(), phase, kind, reply)
	if err != nil {
		printBoundary(cmd.ErrOrStderr(), terminal.Palette{}, result.Boundary) // Some may have been reverted.
		return err
	}
	switch {
	case f.asJSON:
		return errors.Join(printJSON(cmd, result), verdict(result.OK))
	case f.correction:
		fmt.Fprint(cmd.OutOrStdout(), terminal.Block(result.Correction))
	default:
		result.printNotes(cmd)
		result.print(cmd.OutOrStdout(), stdoutPalette())
	}
	return verdict(result.OK)
}

// loadPinned returns the spec as it was when the phase began, or today's if none was pinned.
func (f *contractFlags) loadPinned(cmd *cobra.Command, phase *gates.Phase) (*spec.Spec, error) {
	pinned, ok := phase.Spec()
	if !ok {
		return f.load()
	}
	name := pinned.Path
	if cmd.Flags().Changed("spec") {
		name = f.spec
	}
	if now, err := spec.Load(name); err == nil && bytes.Equal(now.Source, pinned.Source) {
		return now, nil
	}
	cmd.PrintErrln("envgen:", terminal.Line(name), "is not the spec that the snapshot pinned; the pinned one decides")
	return spec.Parse(pinned.Path, pinned.Source)
}

func (f *checkFlags) check(ctx context.Context, phase *gates.Phase, kind *envelope.AnyKind, reply string) (result checkResult, err error) {
	reading, err := kind.Read(reply)
	if result.parseResult, err = newParseResult(kind, reading, err); err != nil {
		return result, err
	}
	checker := gates.For(kind)
	checker.Boundary.Revert = f.revert
	report := &gates.Report{Gates: []gates.Result{}}
	if result.OK {
		result.ClaimsSuccess = kind.ClaimsSuccess(reading.Value)
		report, err = checker.RunReading(ctx, phase, reading)
	} else {
		report.Boundary, err = phase.Enforce(ctx, checker.Boundary)
	}
	result.Gates, result.Boundary = report.Gates, report.Boundary
	// An honest failure is not argued with.
	if correction := report.Correction(); correction != "" && (result.ClaimsSuccess || !result.OK) {
		result.Correction = strings.TrimSuffix(correction+"\n"+result.Correction, "\n")
	}
	result.OK = result.ClaimsSuccess && report.Passed()
	return result, err
}

// print shows people each gate with its verdict and one line a check.
func (r checkResult) print(w io.Writer, palette terminal.Palette) {
	var failures []string
	for _, gate := range r.Gates {
		if gate.Passed {
			fmt.Fprintln(w, palette.Good("PASS"), terminal.Line(gate.Gate))
		} else {
			fmt.Fprintln(w, palette.Bad("FAIL"), terminal.Line(gate.Gate))
			failures = append(failures, terminal.Line(gate.Gate)+" failed")
		}
		for _, check := range gate.Checks {
			printCheck(w, palette, check)
		}
	}
	if printBoundary(w, palette, r.Boundary); len(r.Boundary) > 0 {
		failures = append(failures, "the write boundary did not hold")
	}
	if r.Envelope == nil {
		failures = append(failures, "the reply was refused")
	} else if !r.ClaimsSuccess {
		failures = append(failures, "the envelope does not report success")
	}
	if r.OK {
		fmt.Fprintln(w, palette.Good("ok"))
	} else {
		fmt.Fprintln(w, palette.Bad("not ok:"), strings.Join(failures, "; "))
	}
}

func printBoundary(w io.Writer, palette terminal.Palette, violations []gates.Violation) {
	if len(violations) > 0 {
		fmt.Fprintln(w, palette.Bad("FAIL"), "write boundary")
	}
	for _, violation := range violations {
		printCheck(w, palette, gates.Check{Item: violation.Path, Note: violation.Note})
	}
}

func printCheck(w io.Writer, palette terminal.Palette, check gates.Check) {
	mark := palette.Good("✓")
	if !check.OK {
		mark = palette.Bad("✗")
	}
	item := terminal.Line(check.Item)
	if item == "" {
		item = `""`
	}
	note, output, _ := strings.Cut(terminal.Block(check.Note), "\n")
	fmt.Fprintf(w, "  %s %s: %s\n", mark, item, note)
	for line := range strings.Lines(output) {
		fmt.Fprintln(w, palette.Faint("      | "+strings.TrimSuffix(line, "\n")))
	}
}
