package spec

import (
	"errors"

	"github.com/envgen/envgen/internal/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// fillExamples finds the envelope that each kind's prompt shows.
func (l *loader) fillExamples() {
	for _, kind := range l.spec.Kinds {
		var err error
		if kind.Example, err = sample.Example(kind); err != nil {
			l.reportNoExample(kind, err)
		}
	}
}

func (l *loader) reportNoExample(kind *shape.Kind, err error) {
	cause, _ := errors.AsType[*sample.Error](err)
	switch {
	case cause != nil && cause.Field != nil:
		d := l.report(l.spec.places[cause.Field], "needs_example", "found no valid value of %s for the prompt of the kind %s", jsontree.PathKey(cause.Field.Key), kind.Name).
			hint("give the field an example, or check that any value can fit it")
		if cause.Rule != nil {
			l.relate(d, l.spec.places[cause.Rule], "none kept this rule")
		}
	case cause != nil && cause.Rule != nil:
		l.report(l.spec.places[cause.Rule], "needs_example", "found no envelope of the kind %s that keeps this rule", kind.Name).
			hint("give its fields examples, or check that the rules can all hold")
	default:
		l.report(l.spec.places[kind], "needs_example", "found no valid envelope of the kind %s for its prompt", kind.Name).hint("give its fields examples")
	}
}
