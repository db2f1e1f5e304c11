package main

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// releaseVersion is set by make dist. In other builds the Go command records the version.
var releaseVersion string

func programVersion() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		if built = info.Main.Version; info.Main.Replace != nil {
			built = info.Main.Replace.Version
		}
	}
	return cmp.Or(releaseVersion, built, "(devel)")
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print envgen's version",
		Example: "  envgen version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "envgen", programVersion())
		},
	}
}
