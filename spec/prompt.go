package spec

import (
	"errors"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Limits on all the examples of a spec together. One short type can demand a huge value of every kind.
const (
	maxExampleValues = 2_000_000
	maxExampleBytes  = 64 << 20
	// maxFailedSearches is low, since a search that fails has often used up its whole budget.
	maxFailedSearches = 10
)

// exampleFinder is the last stage, and runs only on a contract without mistakes.
type exampleFinder struct{ *draft }

// fillExamples finds the envelope that each kind's prompt shows, and what the prompt says of its gates.
func (f *exampleFinder) fillExamples() {
	var size exampleSize
	failures := 0
	for _, kind := range f.spec.Kinds {
		example, err := sample.Example(kind)
		if err != nil {
			f.reportNoExample(kind, err)
			failures++
			if failures == maxFailedSearches {
				return
			}
			continue
		}
		size.add(example)
		if size.values > maxExampleValues || size.bytes > maxExampleBytes {
			f.report(f.spec.places[kind], "limit",
				"with this kind, the prompts' examples come to more than %d values or %d MiB",
				maxExampleValues, maxExampleBytes>>20).
				hint("lower the least lengths of lists and strings, or split the contract")
			return
		}
		kind.Example = example
		f.makeExampleAgree(kind)
		kind.Checks = gatespec.PromptLines(gatespec.Configs(kind))
	}
}

type exampleSize struct{ values, bytes int }

func (s *exampleSize) add(v *jsontree.Value) {
	s.values = s.values + 1
	s.bytes = s.bytes + len(v.Text)
	for _, item := range v.Items {
		s.add(item)
	}
	for _, m := range v.Members {
		s.bytes += len(m.Key)
		s.add(m.Value)
	}
}

func (f *exampleFinder) reportNoExample(kind *shape.Kind, err error) {
	cause, _ := errors.AsType[*sample.Error](err)
	switch {
	case cause != nil && cause.Field != nil:
		d := f.report(f.spec.places[cause.Field], "needs_example",
			"found no valid value of %s for the prompt of the kind %s", jsontree.PathKey(cause.Field.Key), kind.Name).
			hint("give the field an example, or check that any value can fit it")
		if cause.Rule != nil {
			f.relate(d, f.spec.places[cause.Rule], "none kept this rule")
		}
	case cause != nil && cause.Rule != nil:
		f.report(f.spec.places[cause.Rule], "needs_example",
			"found no envelope of the kind %s that keeps this rule", kind.Name).
			hint("give its fields examples, or check that the rules can all hold")
	default:
		f.report(f.spec.places[kind], "needs_example", "found no valid envelope of the kind %s for its prompt", kind.Name).
			hint("give its fields examples")
	}
}
