package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/get"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

type getFlags struct {
	get.Request
	asJSON bool
}

func newGetCommand() *cobra.Command {
	var flags getFlags
	cmd := &cobra.Command{
		Use:   "get [SOURCE --out DIR]",
		Short: "Pin a release of another repository's contract",
		Long: `Get copies a release of a contract into a folder, with the earlier releases that its migrations
need, and pins it in envgen.lock. In a Go module it adds a go:generate line. Commit all of it. In that
folder, every other command takes the pinned release for its spec, and needs no network.

SOURCE is the owner's folder of releases: a path, an https:// URL, or git+URL#folder. Without it, get
fetches what the lock names. A contract's gates run commands, so get lists them. If it fails, the
folder is as it was.`,
		Example: `  envgen get https://example.com/audit/releases --out audit
  envgen get 'git+https://example.com/team/audit.git#releases' --out audit --version 2
  envgen get --update`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.Dir, "out", "", "the `folder` of the lock (default: the current one, if it has a lock)")
	cmd.Flags().StringVar(&flags.Version, "version", "", "pin the newest release that starts with this `version`, such as 2, 2.1 or 2.1.0")
	cmd.Flags().BoolVar(&flags.Update, "update", false, "pin the newest release of the same major version")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as one JSON object")
	cmd.MarkFlagsMutuallyExclusive("version", "update")
	_ = cmd.MarkFlagDirname("out")
	return cmd
}

func (f *getFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		f.Source = args[0]
		if _, err := os.Stat(frozen.LockFile); err != nil && f.Dir == "" {
			return errors.New("name a folder for the contract, with --out")
		}
	}
	if cmd.Flags().Changed("version") && f.Version == "" {
		return errors.New("--version needs a version, such as 2, 2.1 or 2.1.0")
	}
	f.Dir = filepath.Clean(cmp.Or(f.Dir, "."))
	f.Waiting = func() { cmd.PrintErrf("Another envgen get is running in %s. Waiting for it.\n", terminal.Line(f.Dir)) }
	result, err := get.Run(cmd.Context(), f.Request)
	if err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(cmd, struct {
			OK bool `json:"ok"`
			*get.Result
		}{true, result})
	}
	printPin(cmd.OutOrStdout(), result, f.Dir)
	return nil
}

func printPin(w io.Writer, r *get.Result, dir string) {
	say := func(format string, args ...any) { fmt.Fprintln(w, terminal.Line(fmt.Sprintf(format, args...))) }
	printChanges(w, stdoutPalette(), r.Changes)
	switch {
	case r.Previous == "":
		say("Pinned %s %s in %s.", r.Contract, r.Version, filepath.Join(dir, frozen.LockFile))
	case r.Previous != r.Version:
		say("Moved %s from %s to %s.", r.Contract, r.Previous, r.Version)
	case r.Compared:
		say("%s stays at %s.", r.Contract, r.Version)
	default:
		say("Restored %s %s.", r.Contract, r.Version)
	}
	for _, name := range r.Removed {
		say("Removed %s, which is no longer needed.", name)
	}
	list := func(heading string, commands []string) {
		if len(commands) > 0 {
			say("%s", heading)
		}
		for _, command := range commands {
			say("  %s", command)
		}
	}
	if !r.Compared || r.Previous == r.Version {
		list("Its gates run these commands:", r.Commands.All)
	}
	list("Its gates now run these commands too:", r.Commands.Added)
	list("Its gates no longer run:", r.Commands.Removed)
	if r.NewerMajor != "" {
		say("%s is a newer major version. Move to it with: envgen get --version %s", r.NewerMajor, shape.Series(r.NewerMajor))
	}
	if r.Previous != r.Version {
		say("Run go generate, or envgen generate in the folder, and commit all of it.")
	}
}
