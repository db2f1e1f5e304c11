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
	"github.com/envgen/envgen/gates/gogit"
	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/runtime/trace"
	"github.com/envgen/envgen/spec"
)

type runFlags struct {
	contractFlags
	phase        loop.Phase
	agent        string
	agentOptions agent.Options

	requestFile, template, trace        string
	prior, expect, gates                []string
	envelopeRetries, gateRetries        int
	readOnly, structured, asJSON, quiet bool
}

func (f *runFlags) add(cmd *cobra.Command) {
	f.addKind(cmd)
	f.addFields(cmd)
	addDirFlag(cmd, &f.phase.Dir)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.agent, "agent", "", "the adapter's `name`: "+strings.Join(agent.Names(), ", "))
	flags.StringVar(&f.agentOptions.Program, "program", "", "the agent's executable `file`, if it is not the usual one on PATH")
	flags.StringSliceVar(&f.agentOptions.Allow, "allow", nil, "the `kinds` of tool that an acp agent may use beyond editing the worktree, such as execute")
	flags.BoolVar(&f.structured, "structured", false, "pass the kind's schema to claude or codex; the reply is validated all the same")
	flags.DurationVar(&f.phase.TurnTimeout, "timeout", 0, "the longest that one turn may take, such as 20m (default: no limit)")

	flags.StringVar(&f.phase.Request, "request", "", "the `text` of what the agent is to do")
	flags.StringVar(&f.requestFile, "request-file", "", "read the request from a `file`, or from stdin for -")
	flags.StringArrayVar(&f.prior, "prior", nil, "show the earlier envelope in this `file` in the prompt; may be repeated")
	flags.StringArrayVar(&f.expect, "expect", nil, "demand a value in the envelope, as `path=value`; may be repeated")
	flags.StringVar(&f.template, "template", "", "a `file` with a Go text/template for the first prompt")
	flags.StringVar(&f.phase.EnvelopeFile, "envelope-file", "", "read the envelope from this `file`, relative to the worktree, in place of the reply")

	flags.IntVar(&f.envelopeRetries, "envelope-retries", 0, "correct a refused reply up to `n` times in a row (default: the spec's)")
	flags.IntVar(&f.gateRetries, "gate-retries", 0, "correct failed gates and violations up to `n` times (default: the spec's)")
	flags.StringSliceVar(&f.gates, "gates", nil, "run the gates with these `names`, or none, in place of the kind's")
	flags.StringArrayVar(&f.phase.Writes, "writes", nil, "a `glob` that the agent may write, in place of the kind's; may be repeated")
	flags.BoolVar(&f.readOnly, "read-only", false, "let the agent write nothing")
	flags.StringArrayVar(&f.phase.Snapshots.Exclude, "exclude", nil, "a `path` in the worktree that never counts as changed, such as a log")

	flags.StringVar(&f.phase.Since, "since", "", "judge against the snapshot with this `token`, to go on with an interrupted phase")
	flags.StringVar(&f.agentOptions.SessionID, "session", "", "resume the agent's session with this `id`")
	flags.StringVar(&f.trace, "trace", "", "append the phase's events to this `file`, for envgen report")
	flags.StringVar(&f.phase.Name, "name", "", "the phase's `label` in the trace (default: the kind's name)")
	flags.BoolVar(&f.asJSON, "json", false, "print the result as one JSON object")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress")

	cmd.MarkFlagsMutuallyExclusive("request", "request-file")
	cmd.MarkFlagsMutuallyExclusive("writes", "read-only")
	cmd.MarkFlagsMutuallyExclusive("structured", "envelope-file")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(agent.Names(), cobra.ShellCompDirectiveNoFileComp))
}

// complete fills in the parts of the phase that no flag holds as it is, and returns its kind.
func (f *runFlags) complete(cmd *cobra.Command) (*envelope.AnyKind, error) {
	s, err := f.loadSpec(cmd)
	if err != nil {
		return nil, err
	}
	kind, err := f.kindOf(s)
	if err != nil {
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
	if err := errors.Join(f.readPrompt(cmd), f.readPrior(), f.setExpected(kind), f.setGates(cmd, kind), f.setSchema(kind)); err != nil {
		return nil, err
	}
	return kind, f.openTrace(kind)
}

// loadSpec pins the spec to a new snapshot, or takes the one that an earlier snapshot pinned.
func (f *runFlags) loadSpec(cmd *cobra.Command) (*spec.Spec, error) {
	options := &f.phase.Snapshots
	options.Backend = gogit.Fallback()
	if cmd.Flags().Changed("since") {
		earlier, err := gates.Resume(f.phase.Dir, f.phase.Since, *options)
		if err != nil {
			return nil, err
		}
		return f.loadPinned(cmd, earlier)
	}
	s, err := f.load()
	if err != nil {
		return nil, err
	}
	options.Spec.Source = s.Source
	options.Spec.Path, err = filepath.Abs(f.spec)
	return s, err
}

func (f *runFlags) readPrompt(cmd *cobra.Command) (err error) {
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

func (f *runFlags) readPrior() error {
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

func (f *runFlags) setExpected(kind *envelope.AnyKind) error {
	f.phase.Expect = map[string]any{}
	for _, flag := range f.expect {
		path, text, ok := strings.Cut(flag, "=")
		if path = strings.TrimSpace(path); !ok {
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
func (f *runFlags) setGates(cmd *cobra.Command, kind *envelope.AnyKind) error {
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
		listed := slices.DeleteFunc(slices.Clone(kind.Shape().Gates), func(gate gates.Gate) bool { return gate.Name != name })
		if len(listed) == 0 {
			listed = []gates.Gate{{Name: name}}
		}
		f.phase.Gates = append(f.phase.Gates, listed...)
	}
	return nil
}

func (f *runFlags) setSchema(kind *envelope.AnyKind) error {
	if !f.structured {
		return nil
	}
	dialect := agent.Dialect(f.phase.Session)
	if dialect == "" {
		return fmt.Errorf("--structured needs %s or %s; %s takes no schema", agent.Claude, agent.Codex, f.agent)
	}
	schema, err := generator.Schema(kind.Shape(), dialect, "")
	f.phase.Schema = string(schema)
	return err
}

// openTrace also finds the phase that --since goes on with, if the trace has it.
func (f *runFlags) openTrace(kind *envelope.AnyKind) (err error) {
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
		f.phase.ID, f.phase.Name = earlier.ID, cmp.Or(f.phase.Name, earlier.Start.Name)
	}
	return nil
}
