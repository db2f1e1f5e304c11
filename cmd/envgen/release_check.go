package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/spec"
)

// checkReleases is the first part of generate --check, since what is generated depends on the releases.
func checkReleases(cmd *cobra.Command, s *spec.Spec, asJSON bool) error {
	faults, err := release.Verify(s)
	if err != nil || faults == nil {
		return err
	}
	if asJSON {
		return errors.Join(errDoesNotHold, printJSON(cmd, map[string]any{"ok": false, "changes": []string{}, "releases": faults}))
	}
	printFaults(cmd.OutOrStdout(), faults)
	cmd.PrintErrln(release.Advice)
	return errDoesNotHold
}

func printFaults(w io.Writer, faults []frozen.Fault) {
	for _, fault := range faults {
		fmt.Fprintln(w, terminal.Line(fault.String()))
	}
}
