package spec

import (
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// demand is something that a passing envelope keeps, beyond being valid.
type demand struct {
	*shape.Rule
	// source is the gate that makes the demand. It is nil for self_report.
	source *shape.Gate
}

func demandsOf(kind *shape.Kind) (demands []demand) {
	if kind.SelfReport != nil {
		demands = append(demands, demand{Rule: &shape.Rule{Require: kind.SelfReport}})
	}
	for i, config := range gatespec.Configs(kind) {
		if config.Definition.Rules != nil {
			for _, rule := range config.Definition.Rules(config) {
				demands = append(demands, demand{rule, &kind.Gates[i]})
			}
		}
	}
	return demands
}

// makeExampleAgree replaces an example that the kind's own self_report or gates would fail, since
// agents copy what they are shown.
func (f *exampleFinder) makeExampleAgree(kind *shape.Kind) {
	demands := demandsOf(kind)
	first := kind.Example
	broken := func(example *jsontree.Value) []demand {
		return slices.DeleteFunc(slices.Clone(demands), func(d demand) bool { return d.Broken(kind.Type, example) == nil })
	}
	failed := broken(first)
	if len(failed) == 0 {
		return
	}
	// The author's examples stay if they can. If no example both claims success and passes the gates, one
	// that passes the gates is still better.
	ofGates := slices.DeleteFunc(slices.Clone(demands), func(d demand) bool { return d.source == nil })
	for _, kept := range [][]demand{slices.Concat(keepingGiven(kind, demands), demands), demands, ofGates} {
		if example, err := sample.Example(withRules(kind, kept)); err == nil && len(broken(example)) < len(failed) {
			kind.Example = example
			break
		}
	}
	for _, d := range failed {
		f.warnOfGivenExample(kind, d, first)
	}
}

// keepingGiven demands that each test of a value that the author gave comes out as in the kind's example.
func keepingGiven(kind *shape.Kind, demands []demand) (kept []demand) {
	for _, d := range demands {
		for _, leaf := range slices.Concat(d.When.Leaves(), d.Require.Leaves()) {
			if givenExampleOn(kind.Type, leaf.Path) != nil {
				same := &shape.Test{Op: shape.And, Not: !leaf.Holds(kind.Type, kind.Example), Tests: []*shape.Test{leaf}}
				kept = append(kept, demand{Rule: &shape.Rule{Require: same}})
			}
		}
	}
	return kept
}

// withRules returns a copy of the kind whose envelopes must keep the demands too.
func withRules(kind *shape.Kind, demands []demand) *shape.Kind {
	stricter := *kind
	root := *kind.Type.Resolve()
	root.Rules = slices.Clip(root.Rules)
	for _, d := range demands {
		root.Rules = append(root.Rules, d.Rule)
	}
	stricter.Type = &root
	return &stricter
}

// warnOfGivenExample speaks up if a value that the author gave had to go, or still breaks the demand.
func (f *exampleFinder) warnOfGivenExample(kind *shape.Kind, d demand, first *jsontree.Value) {
	stillBroken := d.Broken(kind.Type, kind.Example) != nil
	for _, leaf := range slices.Concat(d.When.Leaves(), d.Require.Leaves()) {
		given := givenExampleOn(kind.Type, leaf.Path)
		if given == nil ||
			!stillBroken && slices.EqualFunc(leaf.Path.Select(first), leaf.Path.Select(kind.Example), jsontree.Equal) {
			continue
		}
		message := "with this example, the envelope of the kind " + kind.Name + " would not claim success"
		if d.source != nil {
			message = "with this example, the envelope of the kind " + kind.Name + " would fail " + d.source.Name
		}
		if !stillBroken {
			message += ", so the prompt shows another"
		}
		f.warnings = append(f.warnings, Diagnostic{
			Position: f.spec.Position(given), Code: "example_disagrees", Message: message,
			Hint: "give examples that pass together",
		})
		return
	}
}

// givenExampleOn returns the first field or type along a path for which the author gave an example.
func givenExampleOn(root *shape.Type, path shape.Path) any {
	for i, step := range path {
		types, _ := path[:i].Types(root)
		for _, t := range types {
			if t.Resolve().Example != nil {
				return t.Resolve()
			}
			for _, object := range t.Objects() {
				if f := object.Field(step.Key); f != nil && (f.Example != nil || f.Type.Resolve().Example != nil) {
					return f
				}
			}
		}
	}
	return nil
}
