package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// parseResult is the JSON of parse, and the start of that of check and run.
type parseResult struct {
	OK         bool               `json:"ok"`
	Envelope   *envelope.Document `json:"envelope"`
	Repairs    []envelope.Repair  `json:"repairs"`
	Problems   []envelope.Problem `json:"problems"`
	Correction string             `json:"correction"`
}

// newParseResult takes what Read returned. An error that is no refusal comes back as an error.
func newParseResult(kind *envelope.AnyKind, reading *envelope.Reading[envelope.Document], err error) (parseResult, error) {
	result := parseResult{OK: err == nil, Repairs: []envelope.Repair{}, Problems: []envelope.Problem{}}
	if refusal, refused := errors.AsType[*envelope.Error](err); refused {
		result.Problems, result.Correction = refusal.Problems, kind.Correction(err)
		return result, nil
	}
	if err == nil {
		result.Envelope, result.Repairs = reading.Value, append(result.Repairs, reading.Repairs...)
	}
	return result, err
}

// printNotes tells people of the repairs and the problems, on stderr.
func (r parseResult) printNotes(cmd *cobra.Command) {
	palette := terminal.PaletteFor(cmd.ErrOrStderr())
	for _, repair := range r.Repairs {
		cmd.PrintErrln(palette.Warn("repaired:"), terminal.Line(envelope.Problem(repair).String()))
	}
	for _, problem := range r.Problems {
		cmd.PrintErrln(palette.Bad("refused:"), terminal.Line(problem.String()))
	}
}

type parseFlags struct {
	contractFlags
	strict, asJSON, noRepair, cutShort, correction bool
	maxBytes, maxDepth                             int
	oldestRead                                     string
}

func newParseCommand() *cobra.Command {
	var flags parseFlags
	cmd := &cobra.Command{
		Use:   "parse [FILE]",
		Short: "Read the envelope out of an agent's reply",
		Long: `Read the envelope out of an agent's reply and print it, with its defaults filled in.
Repairs and problems go to stderr. The exit status is 1 if the reply is refused.`,
		Example: `  envgen parse --kind build reply.txt
  envgen parse --strict --json < envelope.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	flags.addKind(cmd)
	flags.addFields(cmd)
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "take one JSON document, exactly as the schema says")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as one JSON object")
	cmd.Flags().BoolVar(&flags.correction, "correction", false, "on a refusal, print the correction for the agent")
	cmd.Flags().BoolVar(&flags.noRepair, "no-repair", false, "refuse a reply that needs a repair")
	cmd.Flags().BoolVar(&flags.cutShort, "cut-short", false, "the turn ended early, so refuse the reply")
	cmd.Flags().IntVar(&flags.maxBytes, "max-bytes", envelope.DefaultMaxBytes, "refuse longer input")
	cmd.Flags().IntVar(&flags.maxDepth, "max-depth", envelope.DefaultMaxDepth, "refuse deeper nesting")
	// A generated Python package knows this from the releases, and hands over a spec that has none beside it.
	cmd.Flags().StringVar(&flags.oldestRead, "oldest-read", "", "the oldest `major` version whose envelopes need no migration")
	_ = cmd.Flags().MarkHidden("oldest-read")
	return cmd
}

func (f *parseFlags) run(cmd *cobra.Command, args []string) error {
	if f.maxBytes < 1 || f.maxDepth < 1 {
		return errors.New("--max-bytes and --max-depth must be at least 1")
	}
	s, err := f.load()
	if err != nil {
		return err
	}
	if f.oldestRead != "" {
		s.Outdated = []shape.Outdated{{Before: f.oldestRead}}
	}
	kind, err := f.kindOf(s)
	if err != nil {
		return err
	}
	text, err := readInput(cmd, args, f.maxBytes)
	if err != nil {
		return err
	}
	reading, err := f.read(kind, text)
	result, err := newParseResult(kind, reading, err)
	if err != nil {
		return err
	}
	if f.asJSON {
		return errors.Join(printJSON(cmd, result), verdict(result.OK))
	}
	result.printNotes(cmd)
	if result.OK {
		return printJSON(cmd, result.Envelope)
	}
	if f.correction {
		fmt.Fprint(cmd.OutOrStdout(), result.Correction)
	}
	return errDoesNotHold
}

func (f *parseFlags) read(kind *envelope.AnyKind, text string) (*envelope.Reading[envelope.Document], error) {
	options := []envelope.Option{envelope.MaxBytes(f.maxBytes), envelope.MaxDepth(f.maxDepth)}
	if f.noRepair {
		options = append(options, envelope.WithoutRepair())
	}
	if f.cutShort {
		options = append(options, envelope.CutShort())
	}
	if !f.strict {
		return kind.Read(text, options...)
	}
	document, err := kind.Decode([]byte(text), options...)
	return &envelope.Reading[envelope.Document]{Value: document}, err
}
