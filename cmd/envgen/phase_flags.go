package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
)

// sealFlags keep the caller's environment from the gates' commands, and its secrets from all output.
type sealFlags struct{ gateEnv, secrets []string }

func (f *sealFlags) addSeal(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.gateEnv, "gate-env", nil, "give the gates' commands only the variables with these `names`, such as PATH,HOME,LC_*")
	cmd.Flags().StringSliceVar(&f.secrets, "secret", nil, "mask the values of the variables with these `names` too, whatever they are called")
}

// sealedGateEnv is nil unless the flag was given, and empty if it names nothing.
func (f *sealFlags) sealedGateEnv(cmd *cobra.Command) []string {
	if !cmd.Flags().Changed("gate-env") {
		return nil
	}
	return append([]string{}, f.gateEnv...)
}

// phaseFlags describe a phase, for run and for phase begin.
type phaseFlags struct {
	contractFlags
	sealFlags
	phase loop.Phase

	requestFile, template, trace  string
	prior, expect, gates, exclude []string
	envelopeRetries, gateRetries  int
	readOnly, asJSON              bool
}

func (f *phaseFlags) add(cmd *cobra.Command) {
	f.addKind(cmd)
	f.addFields(cmd)
	addDirFlag(cmd, &f.phase.Dir)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.phase.Request, "request", "", "the `text` of what the agent is to do")
	flags.StringVar(&f.requestFile, "request-file", "", "read the request from a `file`, or from stdin for -")
	flags.StringArrayVar(&f.prior, "prior", nil, "show the earlier envelope in this `file` in the prompt; may be repeated")
	flags.StringArrayVar(&f.expect, "expect", nil, "demand a value in the envelope, as `path=value`; may be repeated")
	flags.StringVar(&f.template, "template", "", "a `file` with a Go text/template for the first prompt")
	flags.StringVar(&f.phase.EnvelopeFile, "envelope-file", "", "read the envelope from this `file`, relative to the worktree, in place of the reply")

	flags.IntVar(&f.envelopeRetries, "envelope-retries", 0, "correct a refused reply up to `n` times in a row (default: the spec's)")
	flags.IntVar(&f.gateRetries, "gate-retries", 0, "correct failed gates and violations up to `n` times (default: the spec's)")
	flags.Int64Var(&f.phase.Budget.Tokens, "max-tokens", 0, "end the phase once it has used `n` tokens (default: no limit)")
	flags.Float64Var(&f.phase.Budget.CostUSD, "max-cost", 0, "end the phase once it has cost this many US `dollars` (default: no limit)")
	flags.DurationVar(&f.phase.Budget.Time, "max-time", 0, "the longest that the whole phase may take, such as 1h (default: no limit)")
	flags.StringSliceVar(&f.gates, "gates", nil, "run the gates with these `names`, or none, in place of the kind's")
	flags.StringArrayVar(&f.phase.Writes, "writes", nil, "a `glob` that the agent may write, in place of the kind's; may be repeated")
	flags.BoolVar(&f.readOnly, "read-only", false, "let the agent write nothing")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "a `path` in the worktree that never counts as changed, such as a log")
	f.addSeal(cmd)

	flags.StringVar(&f.phase.Since, "since", "", "judge against the snapshot with this `token`, to go on with an interrupted phase")
	flags.StringVar(&f.trace, "trace", "", "append the phase's events to this `file`, for envgen report")
	flags.StringVar(&f.phase.Name, "name", "", "the phase's `label` in the trace (default: the kind's name)")
	flags.BoolVar(&f.asJSON, "json", false, "print the result as one JSON object")

	cmd.MarkFlagsMutuallyExclusive("request", "request-file")
	cmd.MarkFlagsMutuallyExclusive("writes", "read-only")
}

// complete fills in the parts of the phase that no flag holds as it is, and returns its kind.
func (f *phaseFlags) complete(cmd *cobra.Command) (*envelope.AnyKind, error) {
	f.phase.Snapshots = snapshotOptions(f.exclude...)
	f.phase.GateEnv = f.sealedGateEnv(cmd)
	f.phase.SecretEnv = f.secrets
	kind, err := f.chooseKind(cmd)
	if err != nil {
		return nil, err
	}
	if err := f.setExtensions(&f.phase); err != nil {
		return nil, err
	}
	if cmd.Flags().Changed("envelope-retries") {
		f.phase.EnvelopeRetries = &f.envelopeRetries
	}
	if cmd.Flags().Changed("gate-retries") {
		f.phase.GateRetries = &f.gateRetries
	}
	if f.readOnly {
		f.phase.Writes = []string{}
	}
	if err := errors.Join(f.readPrompt(cmd), f.readPrior(), f.setExpected(kind), f.setGates(cmd, kind)); err != nil {
		return nil, err
	}
	return kind, f.openTrace(kind)
}

// chooseKind pins the spec to a new snapshot, or goes by what an earlier snapshot pinned.
func (f *phaseFlags) chooseKind(cmd *cobra.Command) (*envelope.AnyKind, error) {
	choice := f.choice(cmd)
	if !cmd.Flags().Changed("since") {
		s, err := choice.Load(&f.phase.Snapshots)
		if err != nil {
			return nil, err
		}
		return choice.KindOf(s)
	}
	earlier, err := worktree.Resume(f.phase.Dir, f.phase.Since, f.phase.Snapshots)
	if err != nil {
		return nil, err
	}
	if f.kind == "" {
		return choice.PinnedKind(earlier)
	}
	// Another kind than the pinned one is a new phase on the same snapshot, with terms of its own.
	s, err := choice.PinnedSpec(earlier)
	if err != nil {
		return nil, err
	}
	return choice.KindOf(s)
}

// couldNotBegin records a mistake in the flags or the spec as a failed phase, if there is a trace.
func (f *phaseFlags) couldNotBegin(cmd *cobra.Command, cause error) error {
	if f.trace == "" {
		return cause
	}
	journal, err := trace.Open(f.trace)
	if err != nil {
		return cause
	}
	return loop.NotBegun(cmd.Context(), loop.Phase{
		Dir:       f.phase.Dir,
		Name:      cmp.Or(f.phase.Name, f.kind, cmd.Name()),
		Request:   f.phase.Request,
		SecretEnv: f.secrets,
		Trace:     journal,
	}, cause)
}

func (f *phaseFlags) readPrompt(cmd *cobra.Command) (err error) {
	switch {
	case f.requestFile != "":
		if f.phase.Request, err = readInput(cmd, []string{f.requestFile}, envelope.DefaultMaxBytes); err != nil {
			return err
		}
		if len(f.phase.Request) > envelope.DefaultMaxBytes {
			return fmt.Errorf("the request is longer than the limit of %d bytes", envelope.DefaultMaxBytes)
		}
		f.phase.Request = strings.TrimSpace(strings.ReplaceAll(f.phase.Request, "\r\n", "\n"))
	case f.phase.Request == "" && f.template == "":
		return errors.New("say what the agent is to do with --request or --request-file")
	}
	if f.template == "" {
		return nil
	}
	text, err := textfile.ReadFile(f.template, envelope.DefaultMaxBytes)
	if err == nil {
		f.phase.Template, err = template.New(f.template).Parse(strings.ReplaceAll(string(text), "\r\n", "\n"))
	}
	return err
}

func (f *phaseFlags) readPrior() error {
	for _, name := range f.prior {
		text, err := textfile.ReadFile(name, envelope.DefaultMaxBytes)
		if err != nil {
			return fmt.Errorf("--prior: %w", err)
		}
		document, err := jsontree.Parse(string(text))
		if err != nil {
			return fmt.Errorf("--prior %s is not one JSON object: %w", name, err)
		}
		// The --json result of a phase that passed stands for its envelope.
		if inner := document.Get("envelope"); inner != nil && document.Get("repairs") != nil && jsontree.Equal(document.Get("ok"), jsontree.NewBool(true)) {
			document = inner
		}
		f.phase.Prior = append(f.phase.Prior, loop.Prior{Name: filepath.Base(name), Envelope: document})
	}
	return nil
}

func (f *phaseFlags) setExpected(kind *envelope.AnyKind) error {
	kind, err := f.extend(kind)
	if err != nil {
		return err
	}
	f.phase.Expect = map[string]any{}
	for _, flag := range f.expect {
		path, text, ok := strings.Cut(flag, "=")
		path = strings.TrimSpace(path)
		if !ok {
			return fmt.Errorf("--expect %q is not path=value, as in unit.id=07-search", flag)
		}
		if f.phase.Expect[path] != nil {
			return fmt.Errorf("--expect names %s twice", path)
		}
		// The value is text where the field takes that, and otherwise JSON, such as null.
		f.phase.Expect[path] = text
		if _, err := kind.Expect(path, text); err != nil && json.Valid([]byte(text)) {
			f.phase.Expect[path] = json.RawMessage(text)
		}
	}
	return nil
}

// setGates keeps the options that the spec gives a gate.
func (f *phaseFlags) setGates(cmd *cobra.Command, kind *envelope.AnyKind) error {
	switch {
	case !cmd.Flags().Changed("gates"):
		return nil
	case len(f.gates) == 0:
		return errors.New("--gates is empty; to run no gate, say --gates none")
	case slices.Equal(f.gates, []string{"none"}):
		f.phase.Gates = []gates.Gate{}
		return nil
	}
	for _, name := range f.gates {
		name = strings.TrimSpace(name)
		var listed []gates.Gate
		for _, config := range gatespec.Configs(kind.Shape()) {
			if config.Gate.Name == name || config.Label() == name {
				listed = append(listed, config.Gate)
			}
		}
		if len(listed) == 0 {
			listed = []gates.Gate{{Name: name}}
		}
		f.phase.Gates = append(f.phase.Gates, listed...)
	}
	return nil
}

// openTrace also finds the phase that --since goes on with, if the trace has it.
func (f *phaseFlags) openTrace(kind *envelope.AnyKind) (err error) {
	if f.trace == "" {
		return nil
	}
	if f.phase.Trace, err = trace.Open(f.trace); err != nil || f.phase.Since == "" {
		return err
	}
	log, err := trace.ReadFile(f.trace)
	if err != nil {
		return err
	}
	if earlier := log.Interrupted(f.phase.Since); earlier != nil && earlier.Start.Kind == kind.Name() {
		f.phase.ID = earlier.ID
		f.phase.Name = cmp.Or(f.phase.Name, earlier.Start.Name)
	}
	return nil
}
