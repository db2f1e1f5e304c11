package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/envgen/envgen/cmd/envgen/internal/hook"
	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/gates/gogit"
	"github.com/envgen/envgen/internal/system/environ"
)

type hookFlags struct {
	contractFlags
	sealFlags
	config            hook.Config
	settings, command string
}

func newHookCommand() *cobra.Command {
	var f hookFlags
	cmd := &cobra.Command{
		Use:   "hook [--settings AGENT]",
		Short: "Run the correction loop as an agent's own hook",
		Long: `Run the correction loop with no orchestrator, as a hook of Claude Code, Codex or Gemini CLI.
A prompt takes a snapshot, tool events tell who made each change, and a stop is checked and blocked
with a correction while the budgets last. The prompts "envgen status", "envgen accept", "envgen off"
and "envgen on" are answered by the hook.
envgen setup installs it, and --settings prints what to paste by hand. ENVGEN_HOOK=off turns it off.

An agent carries on when a hook fails, so take the verdict from envgen report --last. The trace
is .git/envgen/trace.jsonl unless --trace names another. In the settings, relative paths start at the
top of the checkout. The exit status is never 2, which agents read as "block".`,
		Example: `  envgen hook --interactive --kind build --settings claude
  envgen hook --kind build --settings codex --command "go tool envgen" --marker "#checked"
  envgen report --last`,
		Args: cobra.NoArgs,
		RunE: withoutStatus2(f.run),
	}
	f.addKind(cmd)
	f.addFields(cmd)
	f.addSeal(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.config.Dir, "dir", "", "the worktree's `folder` (default: the top of the checkout)")
	flags.StringVar(&f.config.Trace, "trace", "", "append the phases' events to this `file`")
	flags.StringVar(&f.config.Marker, "marker", "", "check only the prompts that contain this `text`")
	flags.BoolVar(&f.config.Interactive, "interactive", false, "for a person at the keyboard: revert nothing, and let a turn that changed nothing end without an envelope")
	flags.StringArrayVar(&f.config.Snapshots.Exclude, "exclude", nil, "a `path` in the worktree that never counts as changed, such as a log")
	flags.StringVar(&f.settings, "settings", "", "print the settings for this `agent`: "+strings.Join(hostsettings.Agents(), ", "))
	flags.StringVar(&f.command, "command", "envgen", "the shell `text` with which the settings start envgen")
	completeWith(cmd, "settings", hostsettings.Agents())
	return cmd
}

// withoutStatus2 keeps a crash, for which Go's exit status is 2, from being read as "block".
func withoutStatus2(run func(*cobra.Command) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) (err error) {
		debug.SetTraceback("crash") // What cannot be recovered aborts instead.
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		return run(cmd)
	}
}

func (f *hookFlags) run(cmd *cobra.Command) error {
	f.config.GateEnv = f.sealedGateEnv(cmd)
	if err := errors.Join(environ.CheckNames(f.secrets), environ.CheckNames(f.gateEnv)); err != nil {
		return err
	}
	if cmd.Flags().Changed("settings") {
		return f.printSettings(cmd)
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("an agent runs this command; to set that up, use --settings " + strings.Join(hostsettings.Agents(), "|"))
	}
	input, err := readInput(cmd, nil, hook.MaxEventBytes)
	if err != nil {
		return err
	}
	event, err := hook.ParseEvent(input)
	isOff := os.Getenv("ENVGEN_HOOK") == "off"
	switch {
	case isOff && event.IsOfTool():
		return nil
	case isOff:
		return printJSON(cmd, hook.Response{})
	case event.IsOfTool():
		// An event that is lost leaves an author unknown, which is better than an error at every tool call.
		_, _ = hook.Handle(cmd.Context(), f.hookConfig(), event)
		return nil
	case err != nil:
		return err
	}
	config := f.hookConfig()
	config.Snapshots.Backend = gogit.Fallback()
	config.Snapshots.Logs = []*os.File{os.Stdout, os.Stderr}
	collectSeldom()
	response, err := hook.Handle(cmd.Context(), config, event)
	if err != nil {
		return err
	}
	return printJSON(cmd, response)
}

func (f *hookFlags) hookConfig() hook.Config {
	config := f.config
	config.ID = fmt.Sprintf("%q", f.arguments())
	config.Spec = f.spec
	config.Kind = f.kindOf
	config.SecretEnv = f.secrets
	return config
}

func (f *hookFlags) printSettings(cmd *cobra.Command) error {
	host, err := hostsettings.Named(f.settings)
	if err != nil {
		return err
	}
	kind, err := f.loadKind()
	if err != nil {
		return err
	}
	f.kind = kind.Name() // The settings outlast the day when the spec has only one.
	for _, path := range []*string{&f.spec, &f.config.Dir, &f.config.Trace} {
		if *path, err = hook.Portable(*path); err != nil {
			return err
		}
	}
	advice := "merge this into " + host.File
	if host.Trust != "" {
		advice += ", then " + host.Trust
	}
	cmd.PrintErrln("envgen:", advice)
	if _, err := exec.LookPath(f.command); err != nil && !cmd.Flags().Changed("command") {
		cmd.PrintErrln(`envgen: the agent will not find envgen on PATH; say how to start it, as in --command "go tool envgen"`)
	}
	return printJSON(cmd, host.Settings(hostsettings.NewHook(f.command, f.arguments()), kind.Shape()))
}

// arguments is the command line with which an agent runs this hook.
func (f *hookFlags) arguments() []string {
	args := []string{"hook"}
	if f.config.Interactive {
		args = append(args, "--interactive")
	}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, flag, value)
			}
		}
	}
	add("--spec", f.spec)
	add("--kind", f.kind)
	add("--field", f.fields...)
	add("--choices", f.choices...)
	add("--dir", f.config.Dir)
	add("--exclude", f.config.Snapshots.Exclude...)
	add("--trace", f.config.Trace)
	add("--marker", f.config.Marker)
	add("--secret", f.secrets...)
	if f.config.GateEnv != nil {
		args = append(args, "--gate-env="+strings.Join(f.config.GateEnv, ","))
	}
	return args
}
