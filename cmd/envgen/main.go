// Envgen turns one spec into the Go types, validators, JSON Schema and prompt text for the JSON
// that a coding agent ends its turn with, and checks what the agent claims against the worktree.
//
// Given an envgen.yaml,
//
//	envgen: 1
//	contract: report
//	version: 1.0.0
//	kinds:
//	  build:
//	    fields:
//	      status: enum(success, fail)
//	      changed_files: string[] -- A file you added, edited or deleted.
//	    gates: [diff_matches_claims]
//
// and this line in a Go file beside it,
//
//	//go:generate go tool envgen generate
//
// go generate writes a package with the type Build, ParseBuild, DecodeBuild and BuildKind, along
// with schema/build.schema.json and prompt/build.md. "envgen help" lists the other commands.
//
// The exit status is 0 if the thing checked holds, 1 if it does not, and 2 if envgen could not do
// its job.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/spec"
)

// errDoesNotHold ends a command that has printed its negative verdict.
var errDoesNotHold = errors.New("the thing checked does not hold")

func main() { os.Exit(execute()) }

func execute() int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // As nohup does.
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// A closed pipe becomes a write error, so that commands still clean up after themselves.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root := newRootCommand()
	stdout := &checkedWriter{Writer: os.Stdout}
	root.SetOut(stdout)
	cmd, err := root.ExecuteContextC(ctx)
	if stdout.err != nil {
		err = stdout.err
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errDoesNotHold):
		return 1
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	err = withAdvice(err)
	// Diagnostics start with file:line:column, which editors look for at the start of a line.
	if _, isDiagnostics := errors.AsType[spec.Diagnostics](err); !isDiagnostics {
		fmt.Fprint(os.Stderr, "envgen: ")
	}
	fmt.Fprintln(os.Stderr, terminal.Block(err.Error()))
	if cmd.Name() == "hook" {
		return 1 // Agents read 2 from a hook as "block".
	}
	return 2
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "envgen",
		Short: "Typed, checked contracts for what coding agents report",
		Example: `  envgen init
  envgen generate
  envgen parse reply.txt`,
		Version:       programVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		return errors.Join(findSpecInFolder(cmd), guardReleases(cmd))
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newSetupCommand(),

		// Writing a contract.
		newInitCommand(),
		newGenerateCommand(),
		newPromptCommand(),
		newSchemaCommand(),
		newVersionCommand(),

		// Reading replies.
		newParseCommand(),

		// Checking work.
		newSnapshotCommand(),
		newCheckCommand(),

		// Running phases.
		newRunCommand(),
		newPhaseCommand(),
		newHookCommand(),
		newReportCommand(),

		// Importing.
		newImportCommand(),

		// Versions.
		newDiffCommand(),
		newReleaseCommand(),
		newMigrateCommand(),
		newGetCommand(),
	)
	return root
}

func completeWith(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// collectSeldom is for a command that keeps most of what it allocates until it exits, so that
// collecting garbage often would only cost time.
func collectSeldom() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
