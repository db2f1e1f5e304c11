package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/report"
	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/loop"
)

// printVerdict shows people each gate with its verdict and one line a check.
func printVerdict(w io.Writer, palette terminal.Palette, r *loop.Verdict) {
	var failures []string
	for _, gate := range r.Gates {
		switch name := terminal.Line(gate.Gate); {
		case gate.Passed:
			fmt.Fprintln(w, palette.Good("PASS"), name)
		case gate.NotChecked:
			fmt.Fprintln(w, palette.Bad("FAIL"), name)
			failures = append(failures, name+" could not run")
		default:
			fmt.Fprintln(w, palette.Bad("FAIL"), name)
			failures = append(failures, name+" failed")
		}
		for _, check := range gate.Checks {
			check.Note = report.NoteBeside(gate.Suites, check.Item, check.Note)
			printCheck(w, palette, check)
		}
		report.Suites(w, palette, gate.Suites)
	}
	printFindings(w, palette, r)
	if len(r.Boundary) > 0 {
		failures = append(failures, "the write boundary did not hold")
	}
	if !r.HasEnvelope() {
		failures = append(failures, "the reply was refused")
	} else if !r.ClaimsSuccess {
		failures = append(failures, "the envelope does not report success")
	}
	if r.OK {
		fmt.Fprintln(w, palette.Good("ok")+r.WarningsNote())
	} else {
		fmt.Fprintln(w, palette.Bad("not ok:"), strings.Join(failures, "; ")+r.WarningsNote())
	}
}

// printFindings shows the violations of the boundary, and the warnings about paths.
func printFindings(w io.Writer, palette terminal.Palette, r *loop.Verdict) {
	if len(r.Boundary) > 0 {
		fmt.Fprintln(w, palette.Bad("FAIL"), "write boundary")
	}
	for _, violation := range r.Boundary {
		printCheck(w, palette, gates.Check{Item: violation.Path, Note: violation.Note})
	}
	if len(r.Warnings) > 0 {
		fmt.Fprintln(w, palette.Warn("WARN"), "worktree")
	}
	for _, warning := range r.Warnings {
		printCheck(w, palette, gates.Check{Item: warning.Path, OK: true, Note: warning.Note, Warning: true})
	}
}

func printCheck(w io.Writer, palette terminal.Palette, check gates.Check) {
	mark := palette.Good("✓")
	if !check.OK {
		mark = palette.Bad("✗")
	} else if check.Warning {
		mark = palette.Warn("!")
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

// printWarnings is for a command that prints no other evidence.
func printWarnings(w io.Writer, r *loop.Verdict) {
	for _, gate := range r.Gates {
		for _, check := range gate.Checks {
			if check.Warning {
				summary, _, _ := strings.Cut(check.Note, "\n")
				fmt.Fprintln(w, "envgen: warning:", terminal.Line(gate.Gate+": "+check.Item+": "+summary))
			}
		}
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(w, "envgen: warning:", terminal.Line(warning.Path+": "+warning.Note))
	}
}
